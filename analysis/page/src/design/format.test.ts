import assert from "node:assert/strict";
import { test } from "node:test";
import { formatBytes, formatDuration, formatInstant, formatNumber, formatRate } from "./format";
import { describe, formatDifference, formatInterval } from "./metrics";

test("figures have three digits and the unit that suits them", () => {
  assert.deepEqual([0.012345, 45.67, 12345.6, -0, NaN].map(formatNumber), [
    "0.0123",
    "45.7",
    "12,346",
    "0",
    "–",
  ]);
  assert.deepEqual([0.00002, 0.0768, 0.99999, 90, 1800, 86400, 864000].map(formatDuration), [
    "20 µs",
    "76.8 ms",
    "1 s",
    "90 s",
    "30 min",
    "24 h",
    "10 d",
  ]);
  assert.deepEqual([0, 140.2, 12345, 1 / 60, 1 / 3600].map(formatRate), [
    "0/s",
    "140/s",
    "12.3k/s",
    "1/min",
    "1/h",
  ]);
  assert.deepEqual([0, 999, 1.5e6].map(formatBytes), ["0 B", "999 B", "1.5 MB"]);
});

test("an instant reads like a stopwatch", () => {
  assert.deepEqual(
    [5.9, 3723, 172810].map((time) => formatInstant(time)),
    ["0:05", "1:02:03", "2d 0:00:10"],
  );
  assert.equal(formatInstant(59.9999, 3), "0:59.999");
  assert.equal(formatInstant(0.29, 2), "0:00.29");
});

test("a metric is described although its part's name has dots or is a statistic", () => {
  assert.deepEqual(describe("total.latency_ms.p99"), {
    subject: "total",
    label: "Latency, p99",
    unit: "ms",
  });
  assert.deepEqual(describe("queues.a.max.ready.max"), {
    subject: "queues.a.max",
    label: "Ready, highest",
    unit: "",
  });
  assert.equal(describe("total.latency_share.queue").subject, "total");
  assert.equal(describe("queues.q.constructor").label, "constructor");
});

test("a difference is shown only beyond its interval", () => {
  const first = { value: 311, ci95: 63.4 };
  assert.equal(formatInterval("ms", first), "± 63 ms");
  assert.equal(formatDifference("ms", first, { value: -235, ci95: 60 }), "▼ 235 ms");
  assert.equal(formatDifference("ms", first, { value: -50, ci95: 60 }), "");
  assert.equal(formatDifference("ms", first, { value: -235, ci95: null }), "");
});
