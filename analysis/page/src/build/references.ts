// The places in a scenario's text that name a part, so that renaming or removing it can take them
// along.

import { isMap, isSeq } from "yaml";
import type { Node, Path, Source } from "./yaml/source";

export interface Reference {
  /** The entry or item that holds it. */
  path: Path;
  node: Node;
  /**
   * Where the name begins in that text: 0 if it is the whole of it, and 7 in "queues.work.ready.max
   * < 5".
   */
  at: number;
}

/** The keys whose values are ids, and those whose values are names in the broker. */
const BY_ID: Record<string, string[] | undefined> = {
  queues: ["queue", "failure_transport"],
  exchanges: ["exchange", "source"],
};
const BY_NAME: Record<string, string[] | undefined> = {
  queues: ["src-queue", "dest-queue"],
  exchanges: [
    "x-dead-letter-exchange",
    "dead-letter-exchange",
    "alternate-exchange",
    "src-exchange",
    "dest-exchange",
  ],
};

/** A routing key names a queue if the exchange beside it is the default one. */
const EXCHANGE_OF_KEY = new Map([
  ["routing_key", "exchange"],
  ["x-dead-letter-routing-key", "x-dead-letter-exchange"],
  ["dead-letter-routing-key", "dead-letter-exchange"],
]);

const SECTIONS_WITH_PATHS = ["timeline", "variants", "sweep", "ranges", "expect"];

/**
 * A key or a value, with the words that lead to it. A variant's `a.b: {c: 1}` has the words a, b
 * and c.
 */
interface Visit {
  path: Path;
  words: string[];
  node: Node;
  isKey: boolean;
  /** The text of another key of the same setting. */
  beside: (key: string) => string | undefined;
}

function* visits(
  source: Source,
  node: Node | null | undefined,
  at: Omit<Visit, "node" | "isKey">,
): Generator<Visit> {
  const value = source.resolve(node);
  if (isSeq(value)) {
    for (const [index, item] of value.items.entries())
      yield* visits(source, item, { ...at, path: [...at.path, index] });
  } else if (isMap(value)) {
    const entries = source.entries(value);
    const holdsPaths = isMapOfPaths(at.path);
    for (const [key, entry] of entries) {
      const path = [...at.path, key];
      const words = holdsPaths ? key.split(".") : [...at.words, key];
      const prefix = holdsPaths ? key.slice(0, key.lastIndexOf(".") + 1) : "";
      const own = (other: string) => source.textOf(entries.get(prefix + other)?.value);
      const inScenario = (other: string) =>
        holdsPaths ? source.textAt([...words.slice(0, -1), other]) : undefined;
      yield { path, words, node: entry.key, isKey: true, beside: at.beside };
      // The keys of a cycle or of weights are still the routing key's.
      if (EXCHANGE_OF_KEY.has(at.words.at(-1) ?? ""))
        yield* visits(source, entry.value, { ...at, path, words });
      else
        yield* visits(source, entry.value, {
          path,
          words,
          beside: (other) => own(other) ?? inScenario(other),
        });
    }
  } else if (value) {
    yield { ...at, node: value, isKey: false };
  }
}

/** Whether the keys of the map here are paths, as those of a variant are. */
export function isMapOfPaths(path: Path): boolean {
  const [section, , third] = path;
  if (section === "ranges") return third === "guess" ? path.length === 3 : path.length === 4;
  return section === "timeline"
    ? third === "set" && path.length === 3
    : path.length === (section === "variants" ? 2 : section === "sweep" ? 1 : -1);
}

/**
 * Everything that a scenario reads. What a top-level `x-` key holds counts only where an alias
 * repeats it.
 */
function everything(source: Source): Visit[] {
  return [...visits(source, source.root, { path: [], words: [], beside: () => undefined })].filter(
    ({ path }) => !String(path[0]).startsWith("x-"),
  );
}

function namesQueueByKey({ words, isKey, beside }: Visit): boolean {
  const isVaried = isKey ? words.at(-2) === "weights" : words.at(-1) === "cycle";
  const exchange = EXCHANGE_OF_KEY.get(words.at(isKey ? -3 : isVaried ? -2 : -1) ?? "");
  if (
    exchange === undefined ||
    (isKey && !isVaried) ||
    words.includes("bindings") ||
    beside("topic") !== undefined
  )
    return false;
  return (beside(exchange) ?? "") === "";
}

function isWholeName(section: string, visit: Visit, isAlsoName: boolean): boolean {
  const { words, isKey, beside } = visit;
  if (section === "queues" && isAlsoName && namesQueueByKey(visit)) return true;
  if (isKey) return words.length === 2 && words[0] === section;
  const key = words.at(-1) ?? "";
  if (words.includes("headers")) return false;
  if (key === "destination")
    return section === (beside("destination_type") === "exchange" ? "exchanges" : "queues");
  return (
    (BY_ID[section]?.includes(key) ?? false) ||
    (isAlsoName && (BY_NAME[section]?.includes(key) ?? false))
  );
}

/**
 * Where paths such as `queues.ID.ready` stand in a text. An id may hold dots, so a longer one that
 * fits wins.
 */
function pathsIn(text: string, prefix: string, id: string, otherIds: string[]): number[] {
  const fits = (at: number, name: string) =>
    text.startsWith(prefix + name, at) &&
    /^($|[.\s])/.test(text.slice(at + prefix.length + name.length));
  const places: number[] = [];
  for (let at = text.indexOf(prefix); at >= 0; at = text.indexOf(prefix, at + 1)) {
    const beginsPath = at === 0 || /[\s<>=]/.test(text.charAt(at - 1));
    if (
      beginsPath &&
      fits(at, id) &&
      !otherIds.some((other) => other.length > id.length && fits(at, other))
    )
      places.push(at + prefix.length);
  }
  return places;
}

/**
 * Those of `section.id`, with its own entry among them. For a list such as `bindings`, the id is a
 * position.
 */
export function referencesTo(source: Source, section: string, id: string): Reference[] {
  const isAlsoName = (source.textAt([section, id, "name"]) ?? id) === id;
  const otherIds = source.keys([section]);
  return everything(source).flatMap((visit) => {
    const { path, node } = visit;
    const text = source.textOf(node) ?? "";
    if (text === id && isWholeName(section, visit, isAlsoName)) return [{ path, node, at: 0 }];
    if (!SECTIONS_WITH_PATHS.includes(String(path[0]))) return [];
    return pathsIn(text, `${section}.`, id, otherIds).map((at) => ({ path, node, at }));
  });
}

/**
 * The texts that give those references another name. One text may name it twice, and an alias may
 * repeat that text.
 */
export function renamed(
  source: Source,
  references: Reference[],
  id: string,
  name: string,
): Map<Node, string> {
  const places = new Map<Node, Set<number>>();
  for (const { node, at } of references)
    places.set(node, (places.get(node) ?? new Set<number>()).add(at));
  const replaced = (text: string, at: number) =>
    text.slice(0, at) + name + text.slice(at + id.length);
  return new Map(
    [...places].map(([node, all]) => [
      node,
      [...all].sort((a, b) => b - a).reduce(replaced, source.textOf(node) ?? ""),
    ]),
  );
}
