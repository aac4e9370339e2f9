/** Which parts a picture shows, and which of them share a box. */
import type { Edge, EdgeKind, Part, PartId } from "../api/types";

/** More boxes than this cannot be read on one screen. */
const MOST_BOXES = 32;

/** The ways that a message takes when something has gone wrong, or has expired. */
export const detours: Partial<Record<EdgeKind, string>> = {
  alternate: "alternate",
  "dead-letter": "dead letters",
  retry: "retries",
  "give-up": "given up",
};

function neighbours(edges: readonly Edge[], end: "from" | "to"): Map<PartId, PartId[]> {
  const lists = new Map<PartId, PartId[]>();
  for (const edge of edges) append(lists, edge[end === "to" ? "from" : "to"], edge[end]);
  return lists;
}

export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

function reach(
  starts: readonly PartId[],
  next: Map<PartId, PartId[]>,
  stops?: Set<PartId>,
): Set<PartId> {
  const reached = new Set(starts);
  for (const id of reached) {
    if (!stops?.has(id) || starts.includes(id))
      next.get(id)?.forEach((neighbour) => reached.add(neighbour));
  }
  return reached;
}

/**
 * These parts, what leads to them, and what they lead to. A retry loop that all queues share would
 * lead everywhere, so a detour is followed only until it comes back, and upstream only if it is the
 * one way from a producer.
 */
export function flowThrough(starts: readonly PartId[], edges: readonly Edge[]): Set<PartId> {
  const direct = reach(
    starts,
    neighbours(
      edges.filter(({ kind }) => !(kind in detours)),
      "from",
    ),
  );
  const hasSource = [...direct].some((id) => id.startsWith("producers."));
  const before = hasSource ? direct : reach(starts, neighbours(edges, "from"));
  return new Set([...before, ...reach(starts, neighbours(edges, "to"), before)]);
}

const stem = (name: string) => name.replace(/\d+/g, "*");
const byStem = (part: Part) => stem(part.name);
const sourcesByStem = (part: Part) =>
  part.kind === "producer" || part.kind === "exchange" ? stem(part.name) : "";
const byKind = () => "";

/** Ever looser meanings of "alike". The first that leaves few enough boxes is used. */
const likenesses = [
  { trait: byStem, sameNeighbours: true, fewest: 7 },
  { trait: byStem, sameNeighbours: true, fewest: 3 },
  { trait: sourcesByStem, sameNeighbours: true, fewest: 3 },
  { trait: byKind, sameNeighbours: true, fewest: 3 },
  { trait: sourcesByStem, sameNeighbours: false, fewest: 3 },
  { trait: byKind, sameNeighbours: false, fewest: 2 },
];

function numbered(keys: string[]): { classes: number[]; count: number } {
  const numbers = new Map([...new Set(keys)].map((key, number) => [key, number]));
  return { classes: keys.map((key) => numbers.get(key) ?? 0), count: numbers.size };
}

/** Splits classes until the members of each have the same classes before and after them. */
function splitByNeighbours(parts: readonly Part[], edges: readonly Edge[], traits: string[]) {
  const positions = new Map(parts.map((part, position) => [part.id, position]));
  const sides = [neighbours(edges, "from"), neighbours(edges, "to")];
  let split = numbered(traits);
  // Past that many classes, this likeness is of no use anyway.
  while (split.count <= MOST_BOXES) {
    const { classes, count } = split;
    const classesOf = (ids: PartId[] = []) =>
      [...new Set(ids.map((id) => classes[positions.get(id) ?? -1]))].sort().join();
    split = numbered(
      parts.map(({ id }, i) =>
        [classes[i], ...sides.map((side) => classesOf(side.get(id)))].join(" "),
      ),
    );
    if (split.count === count) break;
  }
  return split.classes;
}

/** Each of `apart` keeps a box of its own. `edges` must lie between `parts`. */
export function groupAlike(
  parts: readonly Part[],
  edges: readonly Edge[],
  apart: ReadonlySet<PartId>,
): Part[][] {
  let groups: Part[][] = [];
  for (const { trait, sameNeighbours, fewest } of likenesses) {
    const traits = parts.map((part) =>
      apart.has(part.id) ? part.id : JSON.stringify([part.kind, part.type, part.site, trait(part)]),
    );
    const classes = sameNeighbours ? splitByNeighbours(parts, edges, traits) : traits;
    const members = new Map<unknown, Part[]>();
    parts.forEach((part, position) => append(members, classes[position], part));
    groups = [...members.values()].flatMap((group) =>
      group.length >= fewest ? [group] : group.map((part) => [part]),
    );
    if (groups.length <= MOST_BOXES) break;
  }
  return groups;
}

/** What the names have in common, such as "orders-*"; empty if it is next to nothing. */
export function commonName(parts: readonly Part[]): string {
  const [first = "", ...others] = parts.map(byStem);
  if (others.every((other) => other === first)) return first;
  let length = 0;
  while (others.every((other) => other[length] === first[length])) length++;
  return length < 3 ? "" : `${first.slice(0, length).replace(/\*$/, "")}*`;
}
