description: A short delay waits behind a long one. How late is it, and what cures that?
duration: 10min
warmup: 1min

exchanges:
  later: {type: x-delayed-message, arguments: {x-delayed-type: fanout}}
x-then-work: &then-work {x-dead-letter-exchange: "", x-dead-letter-routing-key: work}
queues:
  wait: {arguments: *then-work}
  wait-long: {arguments: *then-work}
  work: {}
bindings:
  - {source: later, destination: work}
producers:
  short: {routing_key: wait, rate: 5/s, expiration: 1s}
  long: {routing_key: wait, rate: 6/min, arrivals: constant, expiration: 1min}
consumers:
  worker: {queue: work, prefetch: 10, service: 1ms}

variants:
  one-queue: {}
  queue-per-delay: {producers.long.routing_key: wait-long}
  delayed-exchange:
    producers.*.exchange: later
    producers.*.expiration: null
    producers.short.delay: 1s
    producers.long.delay: 1min

expect:
  # Only the head of a queue expires. A short one leaves with the long one before it, which came
  # 0 to 10s earlier: after 55s on average, and so 54s late.
  - {that: producers.short.lateness_ms.mean > 53.5s, variant: one-queue}
  - {that: producers.short.lateness_ms.mean < 54.5s, variant: one-queue}
  # RabbitMQ's timers count whole milliseconds.
  - {that: producers.short.lateness_ms.max <= 1ms, variant: queue-per-delay}
  - {that: producers.short.lateness_ms.max <= 1ms, variant: delayed-exchange}
  - producers.long.lateness_ms.max <= 1ms
