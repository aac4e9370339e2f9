// What someone has changed on the what-if page, and how that goes into a run and into the YAML.

import type { Knob, PartId, Topology } from "../api/types";
import { pathOfKnob, unusedName } from "../build/changes";
import type { Edit } from "../build/yaml/edit";
import { flowList, flowMap, flowOf, quoted } from "../build/yaml/write";

/** What each is called in its list, and before its target in the name of a run. */
export const FAULT_ACTIONS = {
  crash: ["Crash", "crash of"],
  stop: ["Stop cleanly", "stop of"],
  freeze: ["Freeze", "freeze of"],
  power_off: ["Cut the power", "power cut of"],
  partition: ["Cut off from the rest", "isolation of"],
  alarm: ["Memory alarm", "alarm on"],
  purge: ["Purge", "purge of"],
  cut: ["Cut off from other sites", "isolation of"],
} as const;

export interface Fault {
  target: PartId;
  action: keyof typeof FAULT_ACTIONS;
  at_s: number;
  for_s: number;
  /** Of a client with several instances. */
  hitsAll: boolean;
}

export interface Change {
  /**
   * The variant that it starts from, if that is not the one that it is compared with. "" is the
   * scenario as written.
   */
  variant?: string;
  /** By path: the dispatch policy, and whatever else a knob needs in order to act. */
  policies: Record<string, string>;
  /** By the knob's path. */
  knobs: Record<string, number>;
  faults: Fault[];
}

export const NO_CHANGE: Change = { policies: {}, knobs: {}, faults: [] };

export interface Target {
  id: PartId;
  label: string;
  actions: Fault["action"][];
  instances: number;
}

/** What a fault can strike. A scenario without a cluster has one node. */
export function targetsOf({ parts, nodes }: Topology): Target[] {
  const of = (kind: string, actions: Fault["action"][]) =>
    parts
      .filter((part) => part.kind === kind && part.type !== "log" && part.type !== "stream")
      .map(({ id, name, count }) => ({
        id,
        label: `${name} (${kind})`,
        actions,
        instances: count ?? 1,
      }));
  const ofNodes: Fault["action"][] = ["crash", "stop", "freeze", "power_off", "alarm"];
  const machines = nodes.map(({ id, name, site }) => {
    const hasPeers = nodes.filter((node) => node.site === site).length > 1;
    return {
      id,
      label: `${name} (node)`,
      actions: hasPeers ? [...ofNodes, "partition" as const] : ofNodes,
      instances: 1,
    };
  });
  const sites = [...new Set(parts.flatMap(({ site }) => site ?? []))].map((site): Target => ({
    id: `sites.${site}`,
    label: `${site} (site)`,
    actions: ["cut", "crash", "stop", "freeze", "power_off"],
    instances: 1,
  }));
  const isAlone = nodes.length + sites.length === 0 && !parts.some(({ type }) => type === "log");
  return [
    ...of("consumer", ["crash", "stop", "freeze"]),
    ...(isAlone
      ? [{ id: "nodes.rabbit", label: "The broker", actions: ofNodes, instances: 1 }]
      : machines),
    ...sites,
    ...of("producer", ["crash", "stop", "freeze"]),
    ...of("shovel", ["crash", "stop"]),
    ...of("queue", ["purge"]),
  ];
}

function durationText(seconds: number): string {
  const [unit, length] = (
    [
      ["h", 3600],
      ["min", 60],
      ["s", 1],
    ] as const
  ).find(([, length]) => seconds % length === 0) ?? ["ms", 0.001];
  return seconds === 0 ? "0s" : `${Number((seconds / length).toPrecision(10))}${unit}`;
}

export function timelineEntry(
  { target, action, at_s, for_s, hitsAll }: Fault,
  topology: Topology,
): string {
  const name = quoted(target.slice(target.indexOf(".") + 1));
  const site = topology.nodes.find(({ id }) => id === target)?.site;
  const others = topology.nodes
    .filter((node) => node.id !== target && node.site === site)
    .map((node) => quoted(node.name));
  const special: Partial<Record<Fault["action"], Record<string, string>>> = {
    alarm: { alarm: "memory", node: name },
    partition: { partition: flowList([flowList([name]), flowList(others)]) },
    cut: { cut: name },
  };
  const hasSeveral = (topology.parts.find(({ id }) => id === target)?.count ?? 1) > 1;
  return flowMap({
    at: durationText(at_s),
    ...(special[action] ?? { [action]: quoted(target) }),
    count: hasSeveral && !hitsAll ? "1" : undefined,
    for: action === "purge" ? undefined : durationText(for_s),
  });
}

export function knobsOf(topology: Topology): Knob[] {
  return [...topology.knobs, ...topology.parts.flatMap((part) => part.knobs)];
}

/** The faults that still fit the scenario, which may have been edited since. */
export function faultsOf({ faults }: Change, topology: Topology): Fault[] {
  const targets = targetsOf(topology);
  return faults.filter(
    ({ target, action, at_s }) =>
      at_s < topology.duration_s &&
      targets.some(({ id, actions }) => id === target && actions.includes(action)),
  );
}

export interface Overrides {
  set: Record<string, string>;
  faults: string[];
}

/** Those that differ from the scenario's own, and that it still has a use for. */
export function policiesOf({ policies }: Change, own: Topology): Record<string, string> {
  const applies = ([path, value]: [string, string]) =>
    knobsOf(own).some((knob) => knob.with?.[path] === value) ||
    (path === "dispatch" && own.dispatch !== undefined && own.dispatch !== value);
  return Object.fromEntries(Object.entries(policies).filter(applies));
}

/** Where a knob stands. One that a policy overrules shows what that policy gives. */
export function valueOf(knob: Knob, { knobs }: Change): number {
  return Object.keys(knob.with ?? {}).length > 0 ? knob.value : (knobs[knob.path] ?? knob.value);
}

/** `topology` is the scenario's under the change's policies. */
export function overridesOf(change: Change, topology: Topology): Overrides {
  const set = { ...change.policies };
  for (const knob of knobsOf(topology)) {
    const value = valueOf(knob, change);
    if (value !== knob.value) set[knob.path] = `${value}${knob.unit}`;
  }
  return { set, faults: faultsOf(change, topology).map((fault) => timelineEntry(fault, topology)) };
}

const COUNTS = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64];
const PREFETCHES = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 250, 500, 1000];
const FACTORS = [0.1, 0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 1.1, 1.2, 1.3, 1.4, 1.5, 1.75, 2, 2.5, 3, 4];

/**
 * The values that a knob's slider stops at, with its own and its present one among them. No limit
 * comes after the highest prefetch.
 */
export function stopsOf({ kind, path, value }: Knob, now: number, readsStream: boolean): number[] {
  const scaled = FACTORS.map((factor) => Number(((value || 10) * factor).toPrecision(3)));
  const counts =
    value > 16
      ? [1, ...scaled.map(Math.ceil)]
      : COUNTS.filter((count) => count <= Math.max(16, 4 * value));
  // To Spring and MassTransit, 0 does not mean no limit, and a stream needs one.
  const canLift = !readsStream && !/\.framework\.(?!celery\.)/.test(path);
  const stops =
    kind === "prefetch"
      ? [...PREFETCHES, ...(canLift ? [0] : [])]
      : kind === "rate" || kind === "load"
        ? scaled
        : counts;
  const rank = (stop: number) => (kind === "prefetch" && stop === 0 ? Infinity : stop);
  return [...new Set([value, now, ...stops])].sort((a, b) => rank(a) - rank(b));
}

/** Writes the overrides into a variant, or with "" into the scenario itself. Returns that name. */
export function keep(edit: Edit, variant: string, { set, faults }: Overrides): string {
  if (variant === "") {
    for (const [path, value] of Object.entries(set)) edit.set(pathOfKnob(edit.source, path), value);
    for (const fault of faults) edit.append(["timeline"], fault);
    return variant;
  }
  const at = ["variants", variant];
  const written = (path: string[]) => flowOf(edit.source, edit.source.at(path), true);
  // A variant's paths apply in order, so one that must win goes last.
  const putLast = (path: string, value: string) => {
    const keys = edit.source.keys(at);
    if (
      keys
        .slice(keys.indexOf(path) + 1)
        .some(
          (later) => later.includes("*") || path.startsWith(`${later}.`) || later === "timeline",
        )
    )
      edit.remove([...at, path]);
    edit.set([...at, path], value);
  };
  for (const [path, value] of Object.entries(set)) putLast(path, value);
  if (faults.length > 0 && !edit.source.has([...at, "timeline"])) {
    edit.set([...at, "timeline"], edit.source.has(["timeline"]) ? written(["timeline"]) : "[]");
    for (const path of edit.source.keys(at).filter((key) => key.startsWith("timeline.")))
      putLast(path, written([...at, path]));
  }
  for (const fault of faults) edit.append([...at, "timeline"], fault);
  return variant;
}

/** Adds a variant that is another one with the overrides, and returns its name. */
export function keepAsVariant(edit: Edit, variant: string, overrides: Overrides): string {
  if (edit.source.keys(["variants"]).length === 0) edit.set(["variants", "as-written"], "{}");
  const name = unusedName("what-if", (other) => edit.source.has(["variants", other]));
  edit.set(
    ["variants", name],
    variant === "" ? "{}" : flowOf(edit.source, edit.source.at(["variants", variant]), true),
  );
  return keep(edit, name, overrides);
}
