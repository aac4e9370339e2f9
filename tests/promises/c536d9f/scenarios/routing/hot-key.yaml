description: One key behind a consistent-hash exchange gets hot. How long is its queue's backlog?
duration: 150s
sample_interval: 2s
replications: 3

exchanges:
  by-customer: {type: x-consistent-hash}
queues: {shard-1: {}, shard-2: {}, shard-3: {}, shard-4: {}}
bindings:  # here the key of a binding is its weight
  - {source: by-customer, destination: shard-1, routing_key: "1"}
  - {source: by-customer, destination: shard-2, routing_key: "1"}
  - {source: by-customer, destination: shard-3, routing_key: "1"}
  - {source: by-customer, destination: shard-4, routing_key: "1"}
producers:
  everyone:
    exchange: by-customer
    routing_key: {zipf: {keys: 10000, exponent: 0, prefix: customer-}}  # all equally likely
    rate: 200/s
  hot: {exchange: by-customer, routing_key: big-customer, rate: 100/s, start: 10s, stop: 70s}

x-worker: &worker {prefetch: 1, service: {uniform: [5ms, 15ms]}}  # 100/s
consumers:
  worker-1: {<<: *worker, queue: shard-1}
  worker-2: {<<: *worker, queue: shard-2}
  worker-3: {<<: *worker, queue: shard-3}
  worker-4: {<<: *worker, queue: shard-4}

variants:
  hashed: {}
  one-queue:
    bindings: [{source: by-customer, destination: shard-1, routing_key: "1"}]
    consumers.*.queue: shard-1

expect:
  # The hot key's queue gets 50 + 100/s against 100/s, so in 60s it falls 3000 behind, while the
  # other workers are half idle. Its other customers wait up to 30s too. Each key keeps its order.
  - {that: total.unfinished > 2700, to: 70s, variant: hashed}
  - {that: total.unfinished < 3300, to: 70s, variant: hashed}
  - {that: producers.everyone.latency_ms.max > 27s, variant: hashed}
  - {that: total.out_of_order_by_key == 0, variant: hashed}
  # On one queue, the four take 300/s at 75% load. The price is order.
  - {that: total.latency_ms.p99 < 60ms, variant: one-queue}
  - {that: total.out_of_order_by_key > 0, variant: one-queue}
