description: The broker is 50ms away. Which prefetch keeps a 4ms worker busy, and what if it slows?
duration: 1min
warmup: 8s
sample_interval: 2s
replications: 2
network: {latency: 50ms}

queues:
  work: {}
producers:
  feed: {routing_key: work, rate: 250/s, arrivals: constant}  # all that the worker can do
consumers:
  worker: {queue: work, service: 4ms, prefetch: 26}

variants:
  prefetch-1: {consumers.worker.prefetch: 1}
  prefetch-13: {consumers.worker.prefetch: 13}
  prefetch-26: {}
  slow-26: {consumers.worker.service: 40ms}
  slow-4: {consumers.worker.service: 40ms, consumers.worker.prefetch: 4}

expect:
  # A prefetch slot comes round every 50 + 4 + 50ms, so each is worth 4/104 = 3.85% of the worker.
  - {that: consumers.worker.busy_share > 3.8%, variant: prefetch-1}
  - {that: consumers.worker.busy_share < 3.9%, variant: prefetch-1}
  - {that: consumers.worker.busy_share == 50%, variant: prefetch-13}
  - {that: consumers.worker.busy_share == 100%, variant: prefetch-26}
  - {that: consumers.worker.buffer_ms.max == 0, variant: prefetch-26}
  # At 40ms the slots come round every 26 * 40ms, of which all but 140ms is spent in the buffer.
  - {that: consumers.worker.buffer_ms.mean == 900ms, variant: slow-26}
  # Now 140/40 = 3.5 slots are enough, and four leave 4 * 40 - 140ms in the buffer.
  - {that: consumers.worker.busy_share == 100%, variant: slow-4}
  - {that: consumers.worker.buffer_ms.mean == 20ms, variant: slow-4}
