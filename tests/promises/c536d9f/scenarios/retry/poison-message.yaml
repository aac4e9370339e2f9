description: Ten messages can never be handled. Which way of giving up keeps the rest moving?
duration: 2min
sample_interval: 2s
network: {latency: 0.5ms}

queues:
  work: {arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: parked}}
  wait:
    arguments: {x-message-ttl: 10s, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}
  parked: {}
producers:
  good: {routing_key: work, rate: 20/s}
  bad: {routing_key: work, poison: 100%, messages: 10, start: 20s, rate: 30/min, arrivals: constant}
consumers:
  workers: {queue: work, count: 2, prefetch: 1, service: 40ms}

variants:
  requeue: {}  # what a plain nack does
  local-retries:
    consumers.workers.retry: {attempts: 3, delay: 500ms}
    consumers.workers.on_failure: reject
  delivery-limit:
    queues.work.arguments.x-queue-type: quorum
    queues.work.arguments.x-delivery-limit: 2
  retry-queue:
    queues.work.arguments.x-dead-letter-routing-key: wait
    consumers.workers.on_failure: reject
    consumers.workers.give_up: {after: 2, count: deaths, routing_key: parked}

expect:
  # A requeued message goes back to the head, so two of them keep both workers for ever.
  - {that: total.completed == 0, from: 25s, variant: requeue}
  # Each cure tries a bad message three times, and then parks it.
  - {that: consumers.workers.failed == 30, variant: local-retries}
  - {that: consumers.workers.failed == 30, variant: delivery-limit}
  - {that: consumers.workers.failed == 30, variant: retry-queue}
  - {that: queues.parked.ready.final == 10, variant: local-retries}
  - {that: queues.parked.ready.final == 10, variant: delivery-limit}
  - {that: queues.parked.ready.final == 10, variant: retry-queue}
  # Only the retry queue pauses between the tries without holding a worker. At 40% load, a good
  # message then seldom waits for more than two others.
  - {that: producers.good.latency_ms.p99 < 130ms, variant: retry-queue}
  - {that: producers.good.latency_ms.p99 > 130ms, variant: local-retries}
