// YAML text with the place of every value, read as brokersim reads it: each scalar is text, and
// `<<` merges.

import { isAlias, isMap, isScalar, isSeq, parseDocument, visit } from "yaml";
import type { Alias, Pair, ParsedNode, Scalar } from "yaml";

export type Path = readonly (string | number)[];
export type Data = string | null | Data[] | Map<string, Data>;
export type Node = ParsedNode;
export type Entry = Pair<Scalar.Parsed, Node | null>;

export function isNull(node: Node | null | undefined): boolean {
  return (
    !node || (isScalar(node) && node.type === "PLAIN" && /^(|~|null|Null|NULL)$/.test(node.source))
  );
}

export function isMerge(entry: Entry): boolean {
  return entry.key.type === "PLAIN" && entry.key.source === "<<";
}

/** The entries that are written in this map itself. */
export function ownEntries(node: Node | null | undefined): Entry[] {
  return isMap(node) ? (node.items as Entry[]) : [];
}

export class Source {
  readonly root: Node | null;
  readonly aliases = new Map<Alias.Parsed, Node>();
  readonly isValid: boolean;
  private readonly merged = new Map<Node, Map<string, Entry>>();

  constructor(readonly text: string) {
    // The check for repeated keys takes quadratic time, and the simulator makes its own.
    const document = parseDocument(text, {
      schema: "failsafe",
      stringKeys: true,
      uniqueKeys: false,
      keepSourceTokens: true,
    });
    const anchors = new Map<string, Node>();
    let isValid = document.errors.length === 0;
    visit(document, {
      Node: (_, visited) => {
        const node = visited as Node;
        if (isAlias(node)) {
          const target = anchors.get(node.source);
          if (target && target.range[1] <= node.range[0]) this.aliases.set(node, target);
          else isValid = false;
        } else if (node.anchor) {
          anchors.set(node.anchor, node);
        }
      },
    });
    this.root = document.contents;
    this.isValid = isValid;
  }

  resolve(node: Node | null | undefined): Node | undefined {
    return isAlias(node) ? this.aliases.get(node) : (node ?? undefined);
  }

  /**
   * A map's entries, with those that it inherits. Its own win, and an earlier merge wins over a
   * later one.
   */
  entries(node: Node | null | undefined): Map<string, Entry> {
    const map = this.resolve(node);
    let entries = map && this.merged.get(map);
    if (entries) return entries;
    entries = new Map();
    for (const merge of ownEntries(map).filter(isMerge)) {
      for (const [key, entry] of this.items(merge.value).flatMap((parent) => [
        ...this.entries(parent),
      ])) {
        if (!entries.has(key)) entries.set(key, entry);
      }
    }
    for (const entry of ownEntries(map)) if (!isMerge(entry)) entries.set(entry.key.source, entry);
    if (map) this.merged.set(map, entries);
    return entries;
  }

  /**
   * A list's items. Anything else is a list of one, as wherever a scenario takes "a name or a
   * list".
   */
  items(node: Node | null | undefined): Node[] {
    const list = this.resolve(node);
    return isSeq(list) ? list.items : node && !isNull(list) ? [node] : [];
  }

  /** The value at a path, as it is written there: an alias is not resolved. */
  at(path: Path): Node | undefined {
    let node: Node | null | undefined = this.root;
    for (const step of path) {
      const parent = this.resolve(node);
      if (typeof step === "string") node = this.entries(parent).get(step)?.value;
      else node = isSeq(parent) ? parent.items[step] : undefined;
    }
    return node ?? undefined;
  }

  has(path: Path): boolean {
    const last = path.at(-1);
    return typeof last === "string"
      ? this.entries(this.at(path.slice(0, -1))).has(last)
      : this.at(path) !== undefined;
  }

  keys(path: Path): string[] {
    return [...this.entries(this.at(path)).keys()];
  }

  textOf(node: Node | null | undefined): string | undefined {
    const scalar = this.resolve(node);
    return isScalar(scalar) && !isNull(scalar) ? scalar.source : undefined;
  }

  textAt(path: Path): string | undefined {
    return this.textOf(this.at(path));
  }

  data(node: Node | null | undefined = this.root): Data {
    const value = this.resolve(node);
    if (isSeq(value)) return value.items.map((item) => this.data(item));
    if (isMap(value))
      return new Map([...this.entries(value)].map(([key, entry]) => [key, this.data(entry.value)]));
    return this.textOf(value) ?? null;
  }

  /** Where a value's last character ends, before any comment or blank line. */
  end(item: Node | Entry): number {
    if ("key" in item)
      return item.value ? Math.max(this.end(item.value), item.key.range[1]) : item.key.range[1];
    const last =
      (isMap(item) || isSeq(item)) && !item.flow
        ? (item.items.at(-1) as Node | Entry | undefined)
        : undefined;
    if (last) return this.end(last);
    let end = item.range[1];
    while (/[ \t\n]/.test(this.text.charAt(end - 1))) end--;
    return end;
  }

  /**
   * The path to the innermost entry or item that is written on an offset's line, at or around that
   * offset.
   */
  pathAt(offset: number): Path {
    const path: (string | number)[] = [];
    for (let node: Node | null = this.root; isMap(node) || isSeq(node);) {
      const items = node.items as (Node | Entry)[];
      const isFlow = node.flow;
      const index = items.findLastIndex((item) => {
        const start = ("key" in item ? item.key : item).range[0];
        return isFlow
          ? start <= offset && offset <= this.end(item)
          : lineStart(this.text, start) <= offset && offset <= lineEnd(this.text, this.end(item));
      });
      const item = items[index];
      if (!item) break;
      path.push("key" in item ? item.key.source : index);
      node = "key" in item ? item.value : item;
    }
    return path;
  }

  /** Where the entry or item at a path is written. */
  span(path: Path): { from: number; to: number } | undefined {
    const last = path.at(-1);
    const item =
      typeof last === "string" ? this.entries(this.at(path.slice(0, -1))).get(last) : this.at(path);
    return item && { from: ("key" in item ? item.key : item).range[0], to: this.end(item) };
  }
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}
