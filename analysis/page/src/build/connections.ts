// Making and removing the connections between parts, as edits of the scenario's text.

import type { Edge, Part, Topology } from "../api/types";
import {
  brokerName,
  isBuildable,
  pathOf,
  placeOf,
  removeEntry,
  unset,
  unusedName,
} from "./changes";
import { type Edit, Refusal } from "./yaml/edit";
import type { Path, Source } from "./yaml/source";
import { flowList, flowMap, quoted } from "./yaml/write";

export function canConnect(from: Part, to: Part): boolean {
  const isInReach = from.id !== to.id && from.site === to.site && from.vhost === to.vhost;
  if (!isInReach || !isBuildable(from) || from.type === "log" || to.type === "log") return false;
  if (to.kind === "consumer") return from.kind === "queue";
  // A queue leads on by its dead letters, and a stream has none.
  return (to.kind === "exchange" || to.kind === "queue") && from.type !== "stream";
}

/** Returns the kind of the edge that it makes. */
export function connect(edit: Edit, topology: Topology, from: Part, to: Part): Edge["kind"] {
  const path = pathOf(from);
  const name = quoted(brokerName(edit.source, to));
  const firstKey = (exchange: Part) =>
    topology.edges.find((edge) => edge.from === exchange.id && edge.kind === "binding")?.keys[0]
      ?.key;
  // A key that the exchange's first binding takes, so that messages flow at once.
  const fittingKey =
    to.type === "direct" || to.type === "topic"
      ? firstKey(to)?.replaceAll(/[*#]/g, "any")
      : undefined;
  if (from.kind === "producer") {
    const hadExchange = (edit.source.textAt([...path, "exchange"]) ?? "") !== "";
    if (to.kind === "queue") {
      edit.set([...path, "routing_key"], name);
      edit.remove([...path, "exchange"]);
    } else {
      edit.set([...path, "exchange"], quoted(to.name));
      if (!hadExchange && fittingKey && !edit.source.has([...path, "routing_key"]))
        edit.set([...path, "routing_key"], quoted(fittingKey));
    }
    edit.remove([...path, "topic"]);
    return "publish";
  }
  if (from.kind === "consumer") {
    const address =
      to.kind === "queue"
        ? { routing_key: name }
        : { exchange: quoted(to.name), routing_key: fittingKey && quoted(fittingKey) };
    edit.append([...path, "publishes"], flowMap(address));
    return "publish";
  }
  if (from.kind === "exchange") {
    edit.append(["bindings"], newBinding(edit.source, topology, from, to));
    return "binding";
  }
  if (to.kind === "consumer") {
    const list = [...pathOf(to), "queue"];
    const read = topology.edges
      .filter((edge) => edge.to === to.id && edge.kind === "consume")
      .map((edge) => edge.from);
    if (read.includes(from.id)) throw new Refusal(`${to.name} already reads ${from.name}.`);
    const written = edit.source.textAt(list);
    if (edit.source.has(list) && written === undefined) edit.append(list, quoted(from.name));
    else
      edit.set(
        list,
        flowList(
          [
            ...(written === undefined ? read.map((id) => id.slice("queues.".length)) : [written]),
            from.name,
          ].map(quoted),
        ),
      );
    return "consume";
  }
  edit.set([...path, "arguments", "x-dead-letter-exchange"], to.kind === "queue" ? '""' : name);
  if (to.kind === "queue") edit.set([...path, "arguments", "x-dead-letter-routing-key"], name);
  else edit.remove([...path, "arguments", "x-dead-letter-routing-key"]);
  return "dead-letter";
}

function newBinding(source: Source, topology: Topology, from: Part, to: Part): string {
  const published = topology.edges.find((edge) => edge.to === from.id && edge.kind === "publish");
  const taken =
    topology.edges.find(
      (edge) => edge.from === from.id && edge.to === to.id && edge.kind === "binding",
    )?.keys ?? [];
  const usual: Record<string, string | undefined> = {
    topic: "#",
    direct: published ? (published.keys[0]?.key ?? "") : brokerName(source, to),
    // This key is the binding's weight.
    "x-consistent-hash": "1",
  };
  const key = usual[from.type === "x-delayed-message" ? "direct" : (from.type ?? "")];
  const isTaken = (other: string) => taken.some((binding) => binding.key === other);
  if (taken.length > 0 && (key === undefined || key === "1"))
    throw new Refusal(`${from.name} is already bound to ${to.name}.`);
  return flowMap({
    source: quoted(from.name),
    destination: quoted(to.name),
    destination_type: to.kind === "exchange" ? "exchange" : undefined,
    routing_key:
      key === undefined ? undefined : quoted(isTaken(key) ? unusedName("key", isTaken) : key),
    arguments: from.type === "headers" ? "{x-match: all}" : undefined,
    ...placeOf(source, from),
  });
}

export function removeBinding(edit: Edit, path: Path): void {
  if (path.length === 2) removeEntry(edit, "bindings", path[1] ?? 0);
  else edit.remove(path);
}

/**
 * The entries of the text that make an edge. None if it comes from definitions, a policy or a
 * framework.
 */
export function pathsOfEdge(source: Source, edge: Edge, from: Part, to: Part): Path[] {
  const inside = (part: Part, ...keys: Path) => [...pathOf(part), ...keys];
  const written = (...paths: Path[]) => paths.filter((path) => source.has(path));
  const names = (path: Path, part: Part) =>
    [part.name, brokerName(source, part)].includes(source.textAt(path) ?? "");
  const itemsOf = (path: Path) => source.items(source.at(path)).map((_, index) => [...path, index]);
  switch (edge.kind) {
    case "binding":
      return edge.keys.flatMap(({ yaml }) => (yaml ? [yaml] : []));
    case "consume":
      return [inside(to, "queue"), ...itemsOf(inside(to, "queue"))].filter((path) =>
        names(path, from),
      );
    case "alternate":
      return written(inside(from, "arguments", "alternate-exchange"));
    case "dead-letter":
      return written(
        inside(from, "arguments", "x-dead-letter-exchange"),
        inside(from, "arguments", "x-dead-letter-routing-key"),
      );
    case "retry":
      return written(inside(from, "retry", "via"));
    case "give-up":
      return written(inside(from, "give_up"));
    case "publish": {
      const key = to.kind === "queue" ? "routing_key" : "exchange";
      if (from.kind === "producer") return written(inside(from, key));
      return itemsOf(inside(from, "publishes")).filter((path) => names([...path, key], to));
    }
  }
}

export function disconnect(edit: Edit, edge: Edge, from: Part, to: Part): void {
  const paths = pathsOfEdge(edit.source, edge, from, to);
  if (paths.length === 0)
    throw new Refusal(
      "The YAML does not hold this connection. It comes from definitions, a policy, a framework or a shovel.",
    );
  if (
    edge.kind === "consume" &&
    edit.source.items(edit.source.at([...pathOf(to), "queue"])).length < 2
  ) {
    throw new Refusal(`${to.name} needs a queue. Connect it to another first, or remove it.`);
  }
  for (const path of paths.reverse()) {
    if (edge.kind === "binding") removeBinding(edit, path);
    else unset(edit, path);
  }
}
