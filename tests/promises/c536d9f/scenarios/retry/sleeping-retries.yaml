description: Failing messages sleep between their tries. What happens to the healthy ones?
duration: 90s
sample_interval: 1s

queues:
  work: {arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: parked}}
  wait: {arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: work}}
  parked: {}
producers:
  healthy: {routing_key: work, rate: 50/s}
  failing: {routing_key: work, poison: 100%, rate: 2/s, arrivals: constant, start: 10s, stop: 30s}
consumers:
  service:
    queue: work
    concurrency: 10
    prefetch: 10
    service: 20ms
    retry: {attempts: 3, delay: 5s}
    on_failure: reject

variants:
  sleep: {}
  more-slots: {consumers.service.concurrency: 30, consumers.service.prefetch: 30}
  retry-queue: {consumers.service.retry.via: {routing_key: wait, using: expiration}}

expect:
  # A failing message keeps its slot for 10s, so 2/s need 20 slots. With ten, the 40 go through in
  # four rounds, with 0.5s of healthy work between them. So the healthy message that follows the
  # last, at 29.5s, waits until 10 + 4 * 10 + 3 * 0.5s: for 22s.
  - {that: producers.healthy.latency_ms.max > 21s, variant: sleep}
  - {that: producers.healthy.latency_ms.max < 24s, variant: sleep}
  # Meanwhile the workers look idle.
  - {that: consumers.service.busy_share < 10%, from: 15s, to: 50s, variant: sleep}
  # Healthy messages need one slot on average, so with ten to spare they hardly ever wait.
  - {that: producers.healthy.latency_ms.p99 < 21ms, variant: more-slots}
  - {that: producers.healthy.latency_ms.p99 < 21ms, variant: retry-queue}
  - consumers.service.failed == 120
  - queues.parked.ready.final == 40
