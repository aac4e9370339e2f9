description: How much sooner does urgent work finish, and how much of that does prefetch undo?
duration: 6min
warmup: 20s
sample_interval: 10s

queues:
  work: {arguments: {x-max-priority: 2}}
producers:
  urgent: {routing_key: work, rate: 10/s, priority: 2}
  bulk: {routing_key: work, rate: 80/s, priority: 1}
consumers:
  worker: {queue: work, prefetch: 1, service: {exponential: 10ms}}

variants:
  no-priorities: {producers.urgent.priority: 1}
  prefetch-1: {}
  prefetch-10: {consumers.worker.prefetch: 10}
  no-prefetch: {consumers.worker.prefetch: 0}

expect:
  # M/M/1 at 90% load: 10ms / (1 - 0.9) = 100ms for everyone.
  - {that: producers.urgent.latency_ms.mean > 80ms, variant: no-priorities}
  # An urgent message waits only for the handling under way and for other urgent ones:
  # 9ms / (1 - 0.1), and 10ms of its own.
  - {that: producers.urgent.latency_ms.mean > 19ms, variant: prefetch-1}
  - {that: producers.urgent.latency_ms.mean < 21ms, variant: prefetch-1}
  # It cannot pass what is already delivered: 0.9 + 0.9^2 + ... + 0.9^10 = 5.9 messages, so 69ms.
  - {that: producers.urgent.latency_ms.mean > 62ms, variant: prefetch-10}
  - {that: producers.urgent.latency_ms.mean < 76ms, variant: prefetch-10}
  # With no limit nothing waits in the queue, and so there is nothing to sort.
  - {that: producers.urgent.latency_ms.mean > 80ms, variant: no-prefetch}
