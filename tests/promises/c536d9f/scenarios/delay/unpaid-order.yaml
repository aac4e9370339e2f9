description: Can a TTL queue and a dead-letter exchange cancel an unpaid order after 30 minutes?
duration: 2h
warmup: 30min
sample_interval: 1min

exchanges:
  due: {type: fanout}
queues:
  unpaid:  # nobody consumes from it
    arguments: {x-message-ttl: 30min, x-dead-letter-exchange: due}
  to-cancel: {}
bindings:
  - {source: due, destination: to-cancel}
producers:
  shop: {routing_key: unpaid, rate: 1/s}
consumers:
  canceller: {queue: to-cancel, prefetch: 10, service: 20ms}

variants:
  queue-ttl: {}
  message-ttl: {queues.unpaid.arguments.x-message-ttl: null, producers.shop.expiration: 30min}
  no-dead-letters: {queues.unpaid.arguments.x-dead-letter-exchange: null}

expect:
  # By Little's law, 1/s for 30min keeps 1800 orders waiting.
  - queues.unpaid.ready.mean > 1750
  - queues.unpaid.ready.mean < 1850
  # With equal delays the oldest is always at the head, so each expires on time.
  - {that: total.latency_ms.mean > 30min, variant: queue-ttl}
  - {that: total.latency_ms.max < 30min 1s, variant: queue-ttl}
  - {that: total.discarded == 0, variant: queue-ttl}
  - {that: total.latency_ms.mean > 30min, variant: message-ttl}
  - {that: total.latency_ms.max < 30min 1s, variant: message-ttl}
  # Without the exchange, what expires is gone.
  - {that: total.discarded == queues.unpaid.expired, variant: no-dead-letters}
  - {that: total.completed == 0, variant: no-dead-letters}
