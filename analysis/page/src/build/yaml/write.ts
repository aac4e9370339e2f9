// Values as YAML on one line, in the form that is safe both inside and outside brackets.

import { isAlias, isMap, isScalar, isSeq } from "yaml";
import { isNull, ownEntries, Source } from "./source";
import type { Node } from "./source";

/** Text that stays text, whatever it holds. */
export function quoted(text: string): string {
  const isPlain =
    /^[\p{L}\p{N}_][\p{L}\p{N}_.@/*%+-]*$/u.test(text) &&
    !/^(null|true|false|yes|no|on|off|y|n|[\d_.]+(e[+-]?\d+)?|0[xo][\da-f]+)$/i.test(text);
  const escape = (character: string) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return isPlain
    ? text
    : JSON.stringify(text).replace(/[\u007f-\u00a0\u2028\u2029\ufeff]/g, escape);
}

/** A map of values that are YAML already. An undefined one is left out. */
export function flowMap(entries: Record<string, string | undefined>): string {
  const written = Object.entries(entries).flatMap(([key, value]) =>
    value === undefined ? [] : [`${quoted(key)}: ${value}`],
  );
  return `{${written.join(", ")}}`;
}

export function flowList(items: readonly string[]): string {
  return `[${items.join(", ")}]`;
}

/**
 * A written value on one line, without its comments and anchors. With `expand`, it has no aliases
 * either.
 */
export function flowOf(source: Source, node: Node | null | undefined, expand = false): string {
  if (isAlias(node))
    return expand ? flowOf(source, source.resolve(node), expand) : `*${node.source}`;
  if (isSeq(node)) return flowList(node.items.map((item) => flowOf(source, item, expand)));
  if (isMap(node)) {
    const entries = expand ? [...source.entries(node).values()] : ownEntries(node);
    return `{${entries.map(({ key, value }) => `${flowOf(source, key)}: ${flowOf(source, value, expand)}`).join(", ")}}`;
  }
  if (!isScalar(node) || isNull(node)) return "null";
  // A plain number or boolean must stay one.
  return node.type === "PLAIN" && !/[,[\]{}:?\n]/.test(node.source)
    ? node.source
    : quoted(node.source);
}

/**
 * What someone typed as a value, such as `10ms` or `exponential: 10ms`. Undefined if it is not
 * YAML.
 */
export function typedValue(text: string): string | undefined {
  const source = new Source(text);
  return source.isValid && !isNull(source.root) ? flowOf(source, source.root, true) : undefined;
}
