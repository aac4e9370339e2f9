import assert from "node:assert/strict";
import { test } from "node:test";
import type { Part, Topology } from "../api/types";
import { pathOfKnob, removePart, renamePart } from "./changes";
import { Edit } from "./yaml/edit";
import { Source } from "./yaml/source";

const topology: Topology = {
  parts: [],
  edges: [],
  nodes: [],
  knobs: [],
  duration_s: 1,
  warmup_s: 0,
};

function part(kind: Part["kind"], name: string): Part {
  return {
    id: `${kind}s.${name}`,
    kind,
    name,
    vhost: "/",
    settings: [],
    knobs: [],
    yaml: [`${kind}s`, name],
  };
}

/** Q stands where the queue `work` is named, and X where the exchange `work` is. */
const NAMED = `exchanges: {X: {}}
queues:
  Q: {}  # work
  work.2: {arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: Q}}
  other: {arguments: {x-dead-letter-exchange: X, x-dead-letter-routing-key: work}}
bindings:
  - {source: X, destination: Q, routing_key: work}
  - {source: amq.topic, destination: X, destination_type: exchange}
x-sender: &sender {exchange: X}
producers:
  work: {routing_key: Q, headers: {queue: work}}
  cycling: {routing_key: {cycle: [Q, other]}}
  weighing: {routing_key: {weights: {Q: 1}}}
  routed: {<<: *sender, routing_key: work}
  again: *sender
consumers:
  a: {queue: [Q, other], give_up: {after: 1, routing_key: Q}}
timeline:
  - {at: 1s, purge: queues.Q}
variants:
  one: {queues.Q.type: quorum, queues.work.2.type: quorum, consumers.a.queue: Q}
  two: {producers.routed.routing_key: work, producers.work.routing_key: Q, queues: {Q: {}}}
expect:
  - queues.Q.enqueued > queues.Q.acked
  - exchanges.X.unroutable == 0
`;

const named = (queue: string, exchange: string) =>
  NAMED.replaceAll("Q", queue).replaceAll("X", exchange);

test("a new name reaches every place that means the part, and no other", () => {
  const edit = new Edit(new Source(named("work", "work")));
  renamePart(edit, topology, part("queue", "work"), "long-jobs");
  assert.equal(edit.source.text, named("long-jobs", "work"));
  renamePart(edit, topology, part("exchange", "work"), "x");
  assert.equal(edit.source.text, named("long-jobs", "x"));
  assert.throws(
    () => renamePart(edit, topology, part("queue", "long-jobs"), "other"),
    /Another queue/,
  );
});

test("a queue with a name of its own keeps the routing keys that use that name", () => {
  const edit = new Edit(
    new Source(
      "queues: {a: {name: b}}\nproducers: {p: {routing_key: a}}\nconsumers: {c: {queue: a}}",
    ),
  );
  renamePart(edit, topology, part("queue", "a"), "#1: x");
  assert.equal(
    edit.source.text,
    'queues: {"#1: x": {name: b}}\nproducers: {p: {routing_key: a}}\nconsumers: {c: {queue: "#1: x"}}',
  );
});

test("removing a part takes along what cannot stand without it", () => {
  const edit = new Edit(
    new Source(`queues: {a: {}, b: {}}
bindings:
  # The first.
  - {source: amq.topic, destination: a}
  - {source: amq.topic, destination: b}
consumers:
  only: {queue: a}
  both: {queue: [a, b]}
timeline:
  - {at: 1s, crash: consumers.only}
  - {at: 2s, crash: [consumers.only, consumers.both]}
variants:
  v: {consumers.only.give_up.routing_key: b, timeline.0.at: 3s, timeline.1.at: 4s, bindings.1.routing_key: k}
expect: [queues.a.acked > 0]
`),
  );
  const removed = removePart(edit, topology, part("queue", "a"));
  assert.equal(
    edit.source.text,
    `queues: {b: {}}
bindings:
  # The first.
  - {source: amq.topic, destination: b}
consumers:
  both: {queue: [b]}
timeline:
  - {at: 2s, crash: [consumers.both]}
variants:
  v: {timeline.0.at: 4s, bindings.0.routing_key: k}
`,
  );
  assert(
    removed.includes("consumer only") &&
      removed.includes("binding") &&
      removed.includes("expectation"),
  );
});

test("a framework's setting is changed where it is written, in whichever spelling", () => {
  const source = new Source(`consumers:
  a.b: {framework: {celery: {CELERYD_CONCURRENCY: 2}}}
  c: {framework: {spring: {listener: {simple: {prefetch: 5}}}}}`);
  const inside = (path: string) => pathOfKnob(source, `consumers.${path}`).slice(4).join(" ");
  assert.equal(inside("a.b.framework.celery.worker_concurrency"), "CELERYD_CONCURRENCY");
  assert.equal(
    inside("a.b.framework.celery.worker_prefetch_multiplier"),
    "worker_prefetch_multiplier",
  );
  assert.equal(inside("c.framework.spring.prefetch"), "listener simple prefetch");
});

test("a name that two sites share stays in the broker when its id changes", () => {
  const [east, west] = [
    { ...part("queue", "q"), site: "east" },
    { ...part("queue", "q@west"), site: "west" },
  ];
  const both = { ...topology, parts: [east, west] };
  const rest = "\nconsumers: {c: {site: west, queue: q}}\nexpect: [queues.ID.acked > 0]";
  const edit = new Edit(new Source(`queues: {q: {}, q@west: {}}${rest.replace("ID", "q")}`));
  assert.throws(() => removePart(edit, both, east), /remove it in the YAML/);
  renamePart(edit, both, east, "r");
  assert.equal(
    edit.source.text,
    `queues: {r: {name: q, site: east}, q@west: {}}${rest.replace("ID", "r")}`,
  );
});
