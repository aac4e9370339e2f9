// Changes to YAML as the smallest edits of its text, so that comments and layout stay as they are.

import { isAlias, isMap, isScalar, isSeq, visit } from "yaml";
import { isMerge, isNull, lineEnd, lineStart, ownEntries, Source } from "./source";
import type { Data, Entry, Node, Path } from "./source";
import { flowOf, quoted } from "./write";

export interface Splice {
  from: number;
  to: number;
  insert: string;
}

/** A change that cannot be made. Its message is for the user. */
export class Refusal extends Error {}

/** Where a new top-level key goes: after the last that comes before it here. */
const TOP_LEVEL_ORDER = [
  ...[
    "name",
    "description",
    "duration",
    "warmup",
    "sample_interval",
    "replications",
    "load",
    "dispatch",
    "network",
    "cluster",
  ],
  ...[
    "definitions",
    "exchanges",
    "queues",
    "bindings",
    "producers",
    "consumers",
    "timeline",
    "variants",
    "sweep",
    "expect",
  ],
];

/**
 * Each method changes the value at one path and no other, also where anchors share it. Values are
 * YAML on one line. The result is read again, and a change that did anything else is refused.
 */
export class Edit {
  /** Each step's offsets are in the text that the steps before it left. */
  readonly steps: Splice[][] = [];

  constructor(public source: Source) {
    if (!source.isValid) throw new Refusal("The YAML has an error. Mend it or undo it first.");
  }

  /** Makes the maps on the way to the path, if they are missing. */
  set(path: Path, value: string): void {
    this.checked(path, dataOf(value), () => {
      this.put(path, value);
    });
  }

  append(path: Path, value: string): void {
    this.set([...path, this.source.items(this.source.at(path)).length], value);
  }

  remove(path: Path): void {
    if (!this.source.has(path)) return;
    this.checked(path, undefined, () => {
      const [parent, last] = [path.slice(0, -1), path.at(-1)];
      this.own(parent);
      if (typeof last === "string" && this.inherits(parent, last)) this.flatten(parent);
      this.cut(parent, typeof last === "string" ? this.indexOf(parent, last) : (last ?? 0));
    });
  }

  /**
   * Gives keys and scalars another text where they are written, and so wherever an alias repeats
   * them.
   */
  rewrite(texts: ReadonlyMap<Node, string>): void {
    const splices = [...texts].map(([node, text]) => {
      // Text with spaces, such as an expectation, needs no quotes if it had none and gains nothing
      // odd.
      const staysPlain =
        isScalar(node) &&
        node.type === "PLAIN" &&
        node.source.includes(" ") &&
        /^\w[\w .%<>=!/@*-]*[\w%]$/.test(text);
      return {
        from: node.range[0],
        to: this.source.end(node),
        insert: staysPlain ? text : inStyleOf(node, quoted(text)),
      };
    });
    this.splice(...splices);
  }

  private get text(): string {
    return this.source.text;
  }

  private splice(...splices: Splice[]): void {
    let text = this.text;
    for (const { from, to, insert } of [...splices].sort((a, b) => b.from - a.from))
      text = text.slice(0, from) + insert + text.slice(to);
    this.steps.push(splices);
    this.source = new Source(text);
    if (!this.source.isValid) throw unusual();
  }

  private checked(path: Path, value: Data | undefined, change: () => void): void {
    const expected = changed(this.source.data(), path, value);
    change();
    if (!isSame(this.source.data(), expected)) throw unusual();
  }

  private put(path: Path, value: string): void {
    const [parent, last] = [path.slice(0, -1), path.at(-1)];
    if (last === undefined) throw unusual();
    const item = typeof last === "string" ? `${quoted(last)}: ${value}` : value;
    const holder = this.source.resolve(this.source.at(parent));
    const isCollection = typeof last === "string" ? isMap(holder) : isSeq(holder);
    const isEmpty = !(isMap(holder) || isSeq(holder)) || holder.items.length === 0;
    const root = this.source.root;
    if (parent.length === 0 && isNull(root)) {
      const end = this.text.length;
      this.splice({
        from: end,
        to: end,
        insert: `${lineStart(this.text, end) === end ? "" : "\n"}${item}\n`,
      });
    } else if (parent.length === 1 && isEmpty && !(isMap(root) && root.flow)) {
      this.openSection(parent, typeof last === "string" ? item : `- ${item}`);
    } else if (!isCollection) {
      this.put(parent, typeof last === "string" ? `{${item}}` : `[${item}]`);
    } else {
      this.own(parent);
      const index = typeof last === "string" ? this.indexOf(parent, last) : last;
      if (this.itemsAt(parent)[index]) this.replace(parent, index, value);
      else
        this.insert(parent, item, parent.length === 0 ? this.placeAtTop(String(last)) : undefined);
    }
  }

  /** A top-level section has a line for each of its items. */
  private openSection(path: Path, line: string): void {
    this.put(path, "");
    const span = this.source.span(path);
    if (!span) throw unusual();
    const unit = /^( +)[^\s#]/m.exec(this.text)?.[1] ?? "  ";
    const end = lineEnd(this.text, span.to);
    const isBare = this.text.slice(span.to, end).trim() === "";
    this.splice({
      from: isBare ? span.to : end,
      to: end,
      insert: `\n${this.indentOf(span.from)}${unit}${line}`,
    });
  }

  private placeAtTop(key: string): number | undefined {
    const earlier = TOP_LEVEL_ORDER.slice(0, Math.max(0, TOP_LEVEL_ORDER.indexOf(key)));
    const index = ownEntries(this.source.root).findLastIndex((entry) =>
      earlier.includes(entry.key.source),
    );
    return index < 0 ? undefined : index;
  }

  private itemsAt(path: Path): (Node | Entry)[] {
    const node = this.source.at(path);
    return isSeq(node) ? node.items : ownEntries(node);
  }

  private isFlow(path: Path): boolean {
    const node = this.source.at(path);
    return (isMap(node) || isSeq(node)) && node.flow === true;
  }

  private indexOf(path: Path, key: string): number {
    return ownEntries(this.source.at(path)).findIndex(
      (entry) => !isMerge(entry) && entry.key.source === key,
    );
  }

  private indentOf(offset: number): string {
    return " ".repeat(offset - lineStart(this.text, offset));
  }

  /** Where an item begins, with its dash or anchor. */
  private startOf(path: Path, index: number): number {
    const [collection, item] = [this.source.at(path)?.srcToken, this.itemsAt(path)[index]];
    if (!item) throw unusual();
    const before = collection && "items" in collection ? collection.items[index]?.start : undefined;
    const mark = before?.find(({ type }) =>
      ["seq-item-ind", "explicit-key-ind", "anchor", "tag"].includes(type),
    );
    return mark?.offset ?? ("key" in item ? item.key : item).range[0];
  }

  private insert(path: Path, written: string, after = this.itemsAt(path).length - 1): void {
    const previous = this.itemsAt(path)[after];
    if (!previous) {
      const inside = (this.source.at(path)?.range[0] ?? 0) + 1;
      this.splice({ from: inside, to: inside, insert: written });
      return;
    }
    const [start, end] = [this.startOf(path, after), this.source.end(previous)];
    const indent = this.indentOf(start);
    let place = lineEnd(this.text, end);
    if (this.isFlow(path)) {
      const rest = /^\s*(,?)\s*(#.*)?$/.exec(this.text.slice(end, place));
      // In `{a:}` the colon needs a space after it.
      const comma = this.text[end - 1] === ":" ? " ," : ",";
      if (!rest || !this.beginsLine(start))
        this.splice({ from: end, to: end, insert: `${comma} ${written}` });
      else if (rest[1]) this.splice({ from: place, to: place, insert: `\n${indent}${written},` });
      else
        this.splice({
          from: end,
          to: place,
          insert: `${comma}${this.text.slice(end, place)}\n${indent}${written}`,
        });
      return;
    }
    // Comments that are indented further belong to the item above.
    place += new RegExp(`^(\\n${indent} +#.*)*`).exec(this.text.slice(place))?.[0].length ?? 0;
    this.splice({
      from: place,
      to: place,
      insert: `\n${indent}${"key" in previous ? "" : "- "}${written}`,
    });
  }

  private beginsLine(offset: number): boolean {
    return this.text.slice(lineStart(this.text, offset), offset).trim() === "";
  }

  private replace(path: Path, index: number, value: string): void {
    const item = this.released(path, index);
    const old = "key" in item ? item.value : item;
    const end = this.source.end(item);
    if (!old) {
      this.splice({ from: end, to: end, insert: `: ${value}` });
    } else if (old.range[0] === old.range[1]) {
      this.splice({ from: end, to: end, insert: value && ` ${value}` });
    } else if ("key" in item && (isMap(old) || isSeq(old)) && !old.flow) {
      // The comment on the key's line stays.
      const keyEnd = item.key.range[1];
      const comment = /\s+#.*/.exec(this.text.slice(keyEnd, lineEnd(this.text, keyEnd)))?.[0] ?? "";
      this.splice({ from: keyEnd, to: lineEnd(this.text, end), insert: `: ${value}${comment}` });
    } else {
      const from = value === "" ? this.text.slice(0, old.range[0]).trimEnd().length : old.range[0];
      this.splice({ from, to: end, insert: inStyleOf(old, value) });
    }
  }

  private cut(path: Path, index: number): void {
    const item = this.released(path, index);
    const items = this.itemsAt(path);
    const [from, end] = [this.startOf(path, index), this.source.end(item)];
    const next = index + 1 < items.length ? this.startOf(path, index + 1) : undefined;
    const previous = items[index - 1];
    const remove = (start: number, to: number) => ({ from: start, to, insert: "" });
    const lines = remove(
      lineStart(this.text, from),
      Math.min(lineEnd(this.text, end) + 1, this.text.length),
    );
    const isBlank = (start: number, to: number) => /^[\s,]*$/.test(this.text.slice(start, to));
    if (!this.isFlow(path) && items.length === 1 && path.length > 0) {
      // Nothing after the colon would be null, and not an empty collection.
      const empty = "key" in item ? "{}" : "[]";
      if (this.beginsLine(from)) this.splice(lines);
      this.put(path, empty);
    } else if (!this.isFlow(path) && this.beginsLine(from)) {
      this.splice(lines);
    } else if (next !== undefined && isBlank(end, next)) {
      this.splice(remove(from, next));
    } else if (next === undefined && previous && isBlank(this.source.end(previous), from)) {
      this.splice(remove(this.source.end(previous), end));
    } else {
      const comma = /^(\s|#.*)*,/.exec(this.text.slice(end))?.[0].length;
      this.splice(
        remove(from, end),
        ...(comma && this.isFlow(path) ? [remove(end + comma - 1, end + comma)] : []),
      );
    }
  }

  /** Makes the collection at a path one that is written there, and that no alias repeats. */
  private own(path: Path): void {
    for (let depth = 1; depth <= path.length; depth++) {
      const [here, parent, step] = [
        path.slice(0, depth),
        path.slice(0, depth - 1),
        path[depth - 1],
      ];
      const node = this.source.at(here);
      if (typeof step === "string" && this.indexOf(parent, step) < 0)
        this.insert(parent, `${quoted(step)}: ${flowOf(this.source, node)}`);
      const alias = this.source.at(here);
      if (isAlias(alias)) {
        const target = this.source.resolve(alias);
        this.splice({
          from: alias.range[0],
          to: alias.range[1],
          insert: isMap(target) ? `{<<: *${alias.source}}` : flowOf(this.source, target),
        });
      } else if (alias) {
        this.handOver(alias, alias.range[1]);
      }
    }
  }

  /** The item at an index, once no alias outside it needs an anchor inside it. */
  private released(path: Path, index: number): Node | Entry {
    for (;;) {
      const item = this.itemsAt(path)[index];
      if (!item) throw unusual();
      const anchored: Node[] = [];
      visit("key" in item ? item.value : item, {
        Value: (_, node) => {
          if (node.anchor) anchored.push(node as Node);
        },
      });
      if (!anchored.some((node) => this.handOver(node, this.source.end(item)))) return item;
    }
  }

  /**
   * Moves a node's anchor, with a copy of its value, to its first alias after an offset. False if
   * it has none there.
   */
  private handOver(node: Node, after: number): boolean {
    const heir = [...this.source.aliases].find(
      ([alias, target]) => target === node && alias.range[0] >= after,
    )?.[0];
    if (!heir) return false;
    const anchor = `&${heir.source}`;
    const mark = this.text.lastIndexOf(anchor, node.range[0]);
    const isSharedInside = [...this.source.aliases].some(
      ([alias, target]) => target === node && alias.range[0] < after,
    );
    const from = this.text[mark - 1] === " " ? mark - 1 : mark;
    this.splice(
      { from: heir.range[0], to: heir.range[1], insert: `${anchor} ${flowOf(this.source, node)}` },
      ...(isSharedInside ? [] : [{ from, to: mark + anchor.length, insert: "" }]),
    );
    return true;
  }

  private inherits(path: Path, key: string): boolean {
    const merges = ownEntries(this.source.at(path)).filter(isMerge);
    return merges.some((merge) =>
      this.source.items(merge.value).some((parent) => this.source.entries(parent).has(key)),
    );
  }

  /** Writes out what a map inherits, since a merge cannot leave a key out. */
  private flatten(path: Path): void {
    for (const key of this.source.keys(path)) {
      if (this.indexOf(path, key) < 0)
        this.insert(path, `${quoted(key)}: ${flowOf(this.source, this.source.at([...path, key]))}`);
    }
    for (let index; (index = ownEntries(this.source.at(path)).findIndex(isMerge)) >= 0;)
      this.cut(path, index);
  }
}

function unusual(): Refusal {
  return new Refusal(
    "That part of the YAML is written in a way that the picture cannot change safely. Change it in the text.",
  );
}

/** Text that was in single quotes gets them again. */
function inStyleOf(old: Node, value: string): string {
  return isScalar(old) && old.type === "QUOTE_SINGLE" && /^"[^\\']*"$/.test(value)
    ? `'${value.slice(1, -1)}'`
    : value;
}

function dataOf(value: string): Data {
  return new Source(value).data();
}

function changed(
  data: Data | undefined,
  [step, ...rest]: Path,
  value: Data | undefined,
): Data | undefined {
  if (step === undefined) return value;
  if (typeof step === "number") {
    const list = Array.isArray(data) ? data : [];
    const item = changed(list[step], rest, value);
    return [...list.slice(0, step), ...(item === undefined ? [] : [item]), ...list.slice(step + 1)];
  }
  const map = new Map(data instanceof Map ? data : []);
  const item = changed(map.get(step), rest, value);
  if (item === undefined) map.delete(step);
  else map.set(step, item);
  return map;
}

function isSame(a: Data | undefined, b: Data | undefined): boolean {
  if (a instanceof Map && b instanceof Map)
    return a.size === b.size && [...a].every(([key, value]) => isSame(value, b.get(key)));
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => isSame(item, b[index]));
  return a === b;
}
