description: A publisher waits for its confirms, 5ms from the broker. How fast can it send?
duration: 10s
warmup: 1s
sample_interval: 500ms
replications: 2

queues:
  work: {}
producers:
  feed:
    routing_key: work
    rate: unlimited
    size: 1kB
    confirms: {window: 1}
    network: {latency: 5ms, bandwidth: 5MB/s}
consumers:
  sink: {queue: work, ack: auto}

variants:
  window-1: {}
  window-10: {producers.feed.confirms.window: 10}
  window-100: {producers.feed.confirms.window: 100}

expect:
  # A place in the window comes round every 10.2ms: the round trip, and 0.2ms on the wire.
  - {that: total.throughput > 97, variant: window-1}
  - {that: total.throughput < 99, variant: window-1}
  - {that: total.throughput > 970, variant: window-10}
  - {that: total.throughput < 990, variant: window-10}
  # From 51 on, the link is the limit: 5MB/s / 1kB.
  - {that: total.throughput == 5000, variant: window-100}
