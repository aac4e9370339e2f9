// Adding, renaming and removing parts, as edits of the scenario's text.

import type { Part, PartId, Topology } from "../api/types";
import { type Reference, referencesTo, renamed } from "./references";
import { Refusal } from "./yaml/edit";
import type { Edit } from "./yaml/edit";
import type { Path, Source } from "./yaml/source";
import { flowMap, flowOf, quoted } from "./yaml/write";

export const BUILDABLE = ["producer", "exchange", "queue", "consumer"] as const;
export type Buildable = (typeof BUILDABLE)[number];

export function isBuildable(part: Part): part is Part & { kind: Buildable } {
  return BUILDABLE.some((kind) => kind === part.kind);
}

/**
 * Where a part's settings go. A part that comes from definitions is changed by an entry of the same
 * id.
 */
export function pathOf(part: Part): Path {
  return part.yaml ?? [sectionOf(part), part.name];
}

function sectionOf(part: Part): string {
  return part.id.slice(0, part.id.indexOf("."));
}

/**
 * False for what only stands for something else in the text, such as a partition, or a client's own
 * queue.
 */
export function hasOwnEntry(part: Part): boolean {
  return part.yaml?.length === 2 && part.yaml[0] === sectionOf(part) && part.yaml[1] === part.name;
}

/** Its name in the broker, which routing keys and arguments use. */
export function brokerName(source: Source, part: Part): string {
  const suffix = [part.site, part.vhost]
    .map((place) => `@${place ?? ""}`)
    .find((end) => end.length > 1 && part.name.endsWith(end));
  return (
    source.textAt([...pathOf(part), "name"]) ??
    part.name.slice(0, part.name.length - (suffix?.length ?? 0))
  );
}

/**
 * The keys that put something new where this part is, if that is not where things go by default.
 */
export function placeOf(
  source: Source,
  part: Part | undefined,
): Record<string, string | undefined> {
  const isUsual = !part || part.vhost === (source.textAt(["vhost"]) ?? "/");
  return { site: part?.site && quoted(part.site), vhost: isUsual ? undefined : quoted(part.vhost) };
}

export function unusedName(base: string, isTaken: (name: string) => boolean): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? base : `${base}-${number}`;
    if (!isTaken(name)) return name;
  }
}

/**
 * Adds a part with settings that run as they are. A consumer must have a queue: the given one, an
 * unread one, or a new one.
 */
export function addPart(edit: Edit, topology: Topology, kind: Buildable, beside?: PartId): PartId {
  const section = `${kind}s`;
  const name = unusedName(
    kind,
    (id) =>
      edit.source.has([section, id]) ||
      topology.parts.some((part) => part.id === `${section}.${id}`),
  );
  if (!edit.source.has(["duration"])) edit.set(["duration"], "1min");
  let settings =
    kind === "producer" ? { rate: "10/s" } : kind === "exchange" ? { type: "topic" } : {};
  if (kind === "consumer") {
    const queues = topology.parts.filter(
      (part) => part.kind === "queue" && part.type !== "log" && (part.yaml ?? !part.site),
    );
    const isUnread = (part: Part) =>
      !topology.edges.some((edge) => edge.from === part.id && edge.kind === "consume");
    const queue =
      queues.find((part) => part.id === beside) ?? queues.findLast(isUnread) ?? queues.at(-1);
    const id = queue?.name ?? addPart(edit, topology, "queue").slice("queues.".length);
    settings = {
      queue: quoted(id),
      ...placeOf(edit.source, queue),
      prefetch: "10",
      service: "{exponential: 50ms}",
    } as typeof settings;
  }
  edit.set([section, name], flowMap(settings));
  return `${section}.${name}`;
}

/** Whether its name in the broker is another part's too, or is its id without the site. */
function isAmbiguous(source: Source, { parts }: Topology, part: Part): boolean {
  const name = brokerName(source, part);
  if (part.kind !== "queue" && part.kind !== "exchange") return false;
  if (name !== part.name && !source.has([...pathOf(part), "name"])) return true;
  return parts.some(
    (other) =>
      other.id !== part.id && other.kind === part.kind && brokerName(source, other) === name,
  );
}

export function renamePart(edit: Edit, topology: Topology, part: Part, name: string): void {
  const id = `${sectionOf(part)}.${name}`;
  if (name === part.name) return;
  if (name === "") throw new Refusal("A name cannot be empty.");
  if (edit.source.has([sectionOf(part), name]) || topology.parts.some((other) => other.id === id)) {
    throw new Refusal(`Another ${part.kind} has that name.`);
  }
  const inBroker = brokerName(edit.source, part);
  // Where a name can mean several parts, the broker keeps it, and so does whatever uses it.
  const keepsName = isAmbiguous(edit.source, topology, part);
  if (keepsName) edit.set([...pathOf(part), "name"], quoted(inBroker));
  if (keepsName && part.site) edit.set([...pathOf(part), "site"], quoted(part.site));
  const references = referencesTo(edit.source, sectionOf(part), part.name).filter(
    ({ path, at }) =>
      !keepsName || inBroker !== part.name || at > 0 || path.at(-2) === sectionOf(part),
  );
  edit.rewrite(renamed(edit.source, references, part.name, name));
}

/**
 * Removes a part, and whatever would be an error without it. Returns words for those, such as "a
 * binding".
 */
export function removePart(edit: Edit, topology: Topology, part: Part): string[] {
  if (isAmbiguous(edit.source, topology, part)) {
    throw new Refusal(
      "What its name means depends on the site or the virtual host, so remove it in the YAML.",
    );
  }
  return removeEntry(edit, sectionOf(part), part.name).slice(1);
}

const WORDS: Record<string, string | undefined> = {
  bindings: "binding",
  timeline: "timeline entry",
  expect: "expectation",
  variants: "change in a variant",
  sweep: "axis of the sweep",
  ranges: "change in a range",
};

export function removeEntry(edit: Edit, section: string, id: string | number): string[] {
  const removed = [WORDS[section] ?? `${section.slice(0, -1)} ${id}`];
  for (;;) {
    const [path] = referencesTo(edit.source, section, String(id)).flatMap((reference) => {
      const dependant = dependantOf(edit.source, reference);
      return dependant && !(dependant[0] === section && dependant[1] === id) ? [dependant] : [];
    });
    if (!path) break;
    const [other = "", otherId = ""] = path;
    if (path.length === 2 && other !== "sweep") {
      removed.push(...removeEntry(edit, String(other), otherId));
    } else {
      edit.remove(path);
      removed.push(WORDS[other] ?? `setting of ${String(otherId)}`);
    }
  }
  const count = edit.source.items(edit.source.at([section])).length;
  edit.remove([section, id]);
  // Paths count a list's items, so those to the later ones change.
  for (let later = Number(id) + 1; typeof id === "number" && later < count; later++) {
    if (!edit.source.text.includes(`${section}.${later}`)) continue;
    const references = referencesTo(edit.source, section, String(later));
    edit.rewrite(renamed(edit.source, references, String(later), String(later - 1)));
  }
  if (flowOf(edit.source, edit.source.at([section])).length === 2) edit.remove([section]);
  return removed;
}

/**
 * The least that must go with a reference. Nothing for a routing key, which may name a queue that
 * does not exist.
 */
function dependantOf(source: Source, { path, at }: Reference): Path | undefined {
  const isOneOfSeveral = path.length === 4 && source.items(source.at(path.slice(0, -1))).length > 1;
  const binding = path.indexOf("bindings");
  if (at === 0 && path.some((step) => /(^|[.-])routing[_-]key$/.test(String(step))))
    return undefined;
  if (binding >= 0) return path.slice(0, binding + 2);
  switch (path[0]) {
    case "expect":
    case "sweep":
      return path.slice(0, 2);
    case "timeline":
      if (path[2] === "set") return path.slice(0, source.keys(path.slice(0, 3)).length > 1 ? 4 : 2);
      return isOneOfSeveral ? path : path.slice(0, 2);
    case "variants":
      return path.slice(
        0,
        path.length > 3 &&
          ["queues", "exchanges", "producers", "consumers"].includes(String(path[2]))
          ? 4
          : 3,
      );
    case "consumers":
      if (path[2] === "queue") return isOneOfSeveral ? path : path.slice(0, 2);
      return path[2] === "publishes" ? path.slice(0, 4) : path;
    case "shovels":
      return path.slice(0, 2);
    default:
      return path;
  }
}

/** Removes a setting, and the maps inside its part that it leaves empty. */
export function unset(edit: Edit, path: Path): void {
  edit.remove(path);
  const parent = path.slice(0, -1);
  if (parent.length > 2 && ["{}", "[]"].includes(flowOf(edit.source, edit.source.at(parent))))
    unset(edit, parent);
}

/**
 * Where a knob's value goes. A framework's setting may already be there in another spelling, or
 * nested.
 */
export function pathOfKnob(source: Source, dotted: string): Path {
  const path = keysOf(source, dotted);
  const letters = (key: unknown) =>
    String(key)
      .toLowerCase()
      .replaceAll(/^worker|[^a-z]/g, "");
  const search = (at: Path): Path[] =>
    source
      .keys(at)
      .flatMap((key) =>
        letters(key).endsWith(letters(path.at(-1))) ? [[...at, key]] : search([...at, key]),
      );
  return (path[2] === "framework" && search(path.slice(0, 4))[0]) || path;
}

/**
 * The keys that an override's path stands for. Ids may hold dots, so the longest key that exists
 * wins.
 */
export function keysOf(source: Source, dotted: string): Path {
  const path: string[] = [];
  for (let rest = dotted; rest !== "";) {
    const fitting = source.keys(path).filter((key) => rest === key || rest.startsWith(`${key}.`));
    const key = fitting.sort((a, b) => b.length - a.length)[0] ?? rest.split(".")[0] ?? rest;
    path.push(key);
    rest = rest.slice(key.length + 1);
  }
  return path;
}
