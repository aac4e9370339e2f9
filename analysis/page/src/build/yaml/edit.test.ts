import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "yaml";
import { Edit, Refusal } from "./edit";
import { type Path, Source } from "./source";
import { quoted, typedValue } from "./write";

function edited(text: string, change: (edit: Edit) => void): string {
  const edit = new Edit(new Source(text));
  change(edit);
  return edit.source.text;
}

const sets: [string, Path, string, string][] = [
  ["a:   1  # one\n", ["a"], "2", "a:   2  # one\n"],
  ["a: {b: 1}  # one\n", ["a", "c"], "2", "a: {b: 1, c: 2}  # one\n"],
  ["a: { b: 1 }\n", ["a", "c", "d"], "2", "a: { b: 1, c: {d: 2} }\n"],
  [
    "a:\n    b: 1  # one\n      # more\n\n# next\nc: 1",
    ["a", "d"],
    "2",
    "a:\n    b: 1  # one\n      # more\n    d: 2\n\n# next\nc: 1",
  ],
  ["a:\n- b: 1\n  c: 2\n", ["a", 1], "{b: 3}", "a:\n- b: 1\n  c: 2\n- {b: 3}\n"],
  ["a:\n  b:  # empty\n", ["a", "b", "c"], "1", "a:\n  b: {c: 1}  # empty\n"],
  ["a:  # phases\n  - 1\n  - 2\nb: 1\n", ["a"], "3", "a: 3  # phases\nb: 1\n"],
  ["a: 'x.*'\n", ["a"], '"y.#"', "a: 'y.#'\n"],
  ['{\n  "a": 1  # one\n}\n', ["b"], "2", '{\n  "a": 1,  # one\n  b: 2\n}\n'],
  ["# Nothing yet", ["queues", "q"], "{}", "# Nothing yet\nqueues:\n  q: {}\n"],
  ["queues: {}  # none\n", ["queues", "q"], "{}", "queues:  # none\n  q: {}\n"],
  [
    "duration: 1s\nconsumers:\n    c: {}\n",
    ["queues", "q"],
    "{}",
    "duration: 1s\nqueues:\n    q: {}\nconsumers:\n    c: {}\n",
  ],
  ["x: &x {a: 1}\ny: *x\n", ["y", "a"], "2", "x: &x {a: 1}\ny: {<<: *x, a: 2}\n"],
  [
    "x: &x {a: {b: 1}}\ny: {<<: *x}\n",
    ["y", "a", "c"],
    "2",
    "x: &x {a: {b: 1}}\ny: {<<: *x, a: {b: 1, c: 2}}\n",
  ],
  ["x: &x {a: 1}\ny: *x\nz: *x\n", ["x", "a"], "2", "x: {a: 2}\ny: &x {a: 1}\nz: *x\n"],
];

test("setting a value changes the least text", () => {
  for (const [text, path, value, result] of sets)
    assert.equal(
      edited(text, (edit) => edit.set(path, value)),
      result,
    );
});

const removals: [string, Path, string][] = [
  ["# top\na: 1  # one\n# about b\nb: 2\n", ["a"], "# top\n# about b\nb: 2\n"],
  ["a: {b: 1, c: 2, d: 3}\n", ["a", "c"], "a: {b: 1, d: 3}\n"],
  ["a: {b: 1, c: 2}\n", ["a", "c"], "a: {b: 1}\n"],
  ["a:  # list\n  # about 1\n  - 1\nb: 2\n", ["a", 0], "a: []  # list\n  # about 1\nb: 2\n"],
  ["a:\n  - b: 1\n    c: 2\n", ["a", 0, "b"], "a:\n  - c: 2\n"],
  ["x: &x\n  a: 1\ny: *x\n", ["x"], "y: &x {a: 1}\n"],
  ["x: &x {a: 1, b: 2}\ny: {<<: *x}\n", ["y", "a"], "x: &x {a: 1, b: 2}\ny: {b: 2}\n"],
];

test("removing a value leaves its neighbours and their comments", () => {
  for (const [text, path, result] of removals)
    assert.equal(
      edited(text, (edit) => edit.remove(path)),
      result,
    );
});

test("text that does not parse is not edited", () => {
  for (const text of ["a: {", "a: *missing", "a: &a {<<: *a}"])
    assert.throws(() => new Edit(new Source(text)), Refusal);
});

const ODD = [
  "",
  " ",
  "a b",
  "a: b",
  "#",
  "*",
  "&a",
  "- a",
  "[",
  "a,b",
  "}",
  "'",
  '"',
  "\\",
  "\n",
  "null",
  "no",
  "010",
  "1e3",
  "~",
  "<<",
  "__proto__",
  "é東",
  "\u2028",
  "\u0085",
  "a.b",
];

test("any text is written so that it reads back as that text", () => {
  for (const text of ODD) assert.deepEqual(parse(`[${quoted(text)}]`, { version: "1.1" }), [text]);
});

test("a typed value cannot reach out of its place", () => {
  assert.equal(typedValue("exponential: 10ms  # mean"), "{exponential: 10ms}");
  assert.equal(typedValue("a, b: c}"), '{"a, b": "c}"}');
  assert.equal(typedValue("{a: 1"), undefined);
});

const LAYOUTS = [
  `# Top.
x-base: &base {rate: 1/s, headers: &headers {a: 1, b: "2"}}  # shared
queues: {work: {}, "odd: name": , 'third': {arguments: {x-max-length: 5}}}

# About producers.
producers:
  one: {<<: *base, rate: 2/s}
  two: *base
  three: &three   # block
    <<: [*base]
    rate:
      - {for: 1s, rate: 1/s}  # first
      -   rate: 2/s
          for: 2s
    empty:
  four:
    {headers: *headers,  # wrapped
     other: *three}
text: |
  two lines
  # and no comment
list:
- [a, b,]
- - c
  - d
# The end.`,
  `---
{
    "queues": {"a": {"type": "quorum"}, "b": {}},
    "bindings": [
        {"source": "x", "destination": "a"},  # first
        {"source": "x", "destination": "b"}
    ]
}
`,
];

type Plain = string | Plain[] | Map<string, Plain>;

/** The library's own reading, in which every scalar is text. */
const read = (text: string) =>
  parse(text, {
    schema: "failsafe",
    customTags: ["null"],
    merge: true,
    mapAsMap: true,
    maxAliasCount: -1,
  }) as Plain;

/** Aliases share their values, which a change must not. */
const copy = (value: Plain): Plain =>
  value instanceof Map
    ? new Map([...value].map(([key, item]) => [key, copy(item)]))
    : Array.isArray(value)
      ? value.map(copy)
      : value;

test("random changes do what they say and nothing else, and keep the comments outside them", () => {
  let state = 1;
  const below = (count: number) => (state = (state * 48271) % 2147483647) % count;
  const pick = <Item>(items: Item[]) => items[below(items.length)] as Item;
  for (let round = 0; round < Number(process.env.ROUNDS ?? 24); round++) {
    let text = LAYOUTS[round % 4 === 0 ? 1 : 0] ?? "";
    for (let step = 0; step < 6; step++) {
      const expected = copy(read(text)) as Map<string, Plain>;
      const path: (string | number)[] = [];
      let holder: Map<string, Plain> | Plain[] = expected;
      for (;;) {
        const key: string | number =
          holder instanceof Map
            ? pick([...holder.keys(), pick(ODD.filter((odd) => odd !== "<<"))])
            : below(holder.length + 1);
        const inside: Plain | undefined =
          holder instanceof Map ? holder.get(String(key)) : holder[Number(key)];
        path.push(key);
        if (!(inside instanceof Map || Array.isArray(inside)) || below(5) === 0) break;
        holder = inside;
      }
      const last = path.at(-1);
      const value =
        below(3) === 0 && expected.size > 1
          ? undefined
          : pick([quoted(pick(ODD)), "{}", "[1, {a: b}]", "10ms"]);
      if (Array.isArray(holder))
        holder.splice(Number(last), 1, ...(value === undefined ? [] : [read(value)]));
      else if (value === undefined) holder.delete(String(last));
      else holder.set(String(last), read(value));

      const story = `${JSON.stringify(path)} = ${String(value)} in\n${text}\n`;
      const span = new Source(text).span(path) ?? { from: 0, to: 0 };
      const outside = text.slice(0, span.from) + text.slice(span.to).replace(/.*/, "");
      let result = "";
      assert.doesNotThrow(
        () =>
          (result = edited(text, (edit) =>
            value === undefined ? edit.remove(path) : edit.set(path, value),
          )),
        story,
      );
      assert.deepEqual(read(result), expected, `${story}gave\n${result}`);
      for (const comment of outside.match(/# [A-Za-z]+\b/g) ?? [])
        assert(result.includes(comment), `${story}lost ${comment}:\n${result}`);
      text = result;
    }
  }
});
