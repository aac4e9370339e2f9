description: Symfony Messenger's workers are mostly idle, but messages wait. More workers, or a shorter --sleep?
duration: 30min
network: {latency: 0.5ms}
producers:
  web: {routing_key: async, rate: 30/min, work: 50ms}
consumers:
  workers:
    queue: async
    framework: symfony

variants:
  defaults: {}
  four-workers: {consumers.workers.count: 4}
  sleep-100ms: {consumers.workers.framework.symfony.sleep: 0.1}

expect:
  # A worker that finds nothing sleeps for 1s, so a message waits half of that before its 50ms.
  - {that: total.latency_ms.mean > 520ms, variant: defaults}
  - {that: total.latency_ms.mean < 580ms, variant: defaults}
  - consumers.workers.busy_share < 3%
  # Workers that start together wake together, so more of them hardly help.
  - {that: total.latency_ms.mean > 450ms, variant: four-workers}
  - {that: total.latency_ms.mean < 110ms, variant: sleep-100ms}
