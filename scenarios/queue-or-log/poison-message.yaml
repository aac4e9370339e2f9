description: One message can never be handled. What does it stop, on a queue and on a log?
duration: 30s
sample_interval: 1s
network: {latency: 0.5ms}

exchanges: {orders: {type: fanout}}
queues: {work: {}, parked: {}}
bindings: [{source: orders, destination: work}]
producers:
  good: {exchange: orders, routing_key: {zipf: {keys: 1000, exponent: 0}}, rate: 100/s, work: 10ms}
  bad: {exchange: orders, routing_key: broken, messages: 1, start: 10s, work: 10ms, poison: 100%}
consumers:
  workers: {queue: work, count: 4, prefetch: 1}

variants:
  queue: {}  # it is requeued for ever
  log: &log  # the member seeks back to it for ever
    exchanges: null
    queues: {parked: {}}
    bindings: null
    topics: {orders: {partitions: 4}}
    consumers.workers: {topic: orders, count: 4}
  log-parks:
    <<: *log
    consumers.workers:
      topic: orders
      count: 4
      give_up: {after: 3, count: deliveries, routing_key: parked}

expect:
  # On a queue it wastes one worker, and the others carry the load.
  - {that: producers.good.latency_ms.max < 60ms, variant: queue}
  # On a log its partition stops: a quarter of 100/s for 20s.
  - {that: total.unfinished > 400, variant: log}
  - {that: total.unfinished < 600, variant: log}
  # The application must move it aside itself, as to a dead-letter topic.
  - {that: consumers.workers.failed == 3, variant: log-parks}
  - {that: queues.parked.ready.final == 1, variant: log-parks}
  - {that: producers.good.latency_ms.max < 100ms, variant: log-parks}
