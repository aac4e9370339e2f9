import assert from "node:assert/strict";
import { test } from "node:test";
import schema from "../../../../../docs/scenario.schema.json";
import { helpAt, type Schema, suggest } from "./schema";

/** What would be typed in at the bar. */
function offered(text: string): string[] {
  const found = suggest(
    schema as unknown as Schema,
    text.replace("|", ""),
    text.indexOf("|"),
    (key) => [`a ${key}`],
  );
  return found?.options.map(({ apply }) => apply) ?? [];
}

test("completion knows where the cursor is, in text that is not valid yet", () => {
  const cases: [text: string, has: string, lacks: string][] = [
    ["duration: 1s\nwar|", "warmup: ", "duration: "],
    ["consumers:\n  c:\n    queue: q\n    pre|\nqueues: {}", "prefetch: ", "queue: "],
    ["consumers:\n  c: {queue: q, |}", "prefetch: ", "rate: "],
    ["consumers:\n  c: {pre|: 1}", "prefetch", "prefetch: "],
    ["consumers:\n  c: {ack: |}", "before", "prefetch: "],
    ["consumers:\n  c:\n    queue:\n      - |", "a queue", "prefetch: "],
    ["consumers:\n  c: {service: {|}}", "exponential: ", "prefetch: "],
    ["timeline:\n  - at: 1s\n    cr|", "crash: ", "at: "],
    ["consumers: {c.d: {}}\nvariants:\n  v: {consumers.|}", "c.d.", "prefetch: "],
    ["consumers: {c.d: {}}\nvariants:\n  v: {consumers.c.d.pre|}", "prefetch: ", "rate: "],
    ["variants:\n  v: {dispatch: f|}", "fair", "before"],
  ];
  for (const [text, has, lacks] of cases)
    assert(
      offered(text).includes(has) && !offered(text).includes(lacks),
      `${text}: ${offered(text).join()}`,
    );
  assert.deepEqual(offered("duration: 1s  # war|"), []);
});

test("help follows references, and takes any name as an id", () => {
  assert.match(
    helpAt(schema as unknown as Schema, ["consumers", "constructor", "prefetch"]).description ?? "",
    /basic\.qos/,
  );
});
