import assert from "node:assert/strict";
import { test } from "node:test";
import { Edit } from "../build/yaml/edit";
import { Source } from "../build/yaml/source";
import { keep, keepAsVariant, stopsOf } from "./change";

test("what is kept in a variant wins over its wildcards, and adds to the scenario's timeline", () => {
  const head = "timeline: [{at: 1s, purge: queues.q}]\nvariants:\n  v: ";
  const edit = new Edit(
    new Source(`${head}{consumers.c.prefetch: 1, consumers.*.prefetch: 2, timeline.0.at: 2s}`),
  );
  keep(edit, "v", { set: { "consumers.c.prefetch": "3" }, faults: ["{at: 5s, crash: nodes.a}"] });
  const timeline = "[{at: 1s, purge: queues.q}, {at: 5s, crash: nodes.a}]";
  assert.equal(
    edit.source.text,
    `${head}{consumers.*.prefetch: 2, consumers.c.prefetch: 3, timeline: ${timeline}, timeline.0.at: 2s}`,
  );
});

test("a slider stops at the scenario's own value, and offers no limit only where 0 means that", () => {
  const stops = (path: string, readsStream = false) =>
    stopsOf({ kind: "prefetch", path, value: 26, unit: "" }, 26, readsStream);
  assert(stops("consumers.c.prefetch").includes(26));
  assert.equal(stops("consumers.c.prefetch").at(-1), 0);
  assert(!stops("consumers.c.prefetch", true).includes(0));
  assert(!stops("consumers.c.framework.spring.prefetch").includes(0));
});

test("a new variant starts as a copy of another, with what that inherits", () => {
  const text = "variants:\n  a: &a {load: 2}\n  b: {<<: *a, seed: 3}\n";
  const edit = new Edit(new Source(text));
  assert.equal(keepAsVariant(edit, "b", { set: { load: "4" }, faults: [] }), "what-if");
  assert.equal(edit.source.text, `${text}  what-if: {load: 4, seed: 3}\n`);
});
