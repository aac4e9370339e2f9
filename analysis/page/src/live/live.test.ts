import assert from "node:assert/strict";
import { test } from "node:test";
import { playbackOf } from "./drawn";
import type { Snapshot } from "./shapes";

const stats = (counter: string, rate: number) => ({
  [counter]: 1,
  [`${counter}_details`]: { rate },
});

/** Two exchanges, with these rates, are bound to one queue. */
function ratesIntoQueue(first: number, second: number) {
  const snapshot = {
    sim: { nodes: [] },
    overview: { queue_totals: { messages_ready_details: {} } },
    exchanges: [first, second].map((rate, i) => ({
      name: `x${i}`,
      arguments: {},
      message_stats: stats("publish_in", rate),
    })),
    queues: [
      {
        name: "q",
        node: "",
        arguments: {},
        effective_policy_definition: {},
        message_stats: stats("publish", 4),
      },
    ],
    bindings: ["x0", "x1"].map((source) => ({
      source,
      destination: "q",
      destination_type: "queue",
    })),
    connections: [],
    channels: [],
    consumers: [],
  } as unknown as Snapshot;
  const { topology, edges } = playbackOf(snapshot);
  return edges.filter((_, i) => topology.edges[i]?.to === "queues.q").flat();
}

void test("a live edge has a rate only if that follows from the broker's counts", () => {
  assert.deepEqual(ratesIntoQueue(10, 0), [4, 0]);
  assert.deepEqual(ratesIntoQueue(10, 5), [NaN, NaN]);
});
