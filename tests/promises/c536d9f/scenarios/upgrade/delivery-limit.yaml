description: Workers requeue while a database is down. Why are messages gone after the upgrade?
duration: 2min
replications: 1
network: {latency: 0.5ms}

queues:
  orders: {type: quorum}
producers:
  shop: {routing_key: orders, rate: 2/s, arrivals: constant, stop: 100s}
consumers:
  worker: {queue: orders, count: 4, prefetch: 1, service: 50ms, on_failure: requeue}
timeline:
  - {at: 30s, set: {consumers.worker.failure.chance: 100%}, for: 30s}

variants:
  "3.13": {broker.version: "3.13"}
  "4.2": {}
  4.2-no-limit: {queues.orders.arguments: {x-delivery-limit: -1}}

expect:
  - {that: total.completed == 200, variant: "3.13"}
  # Since 4.0 a message is dropped after 21 deliveries, which here take 1.07s. Of the 60 messages of
  # the outage, only the last two live to see its end.
  - {that: total.discarded == 58, variant: "4.2"}
  - {that: total.completed == 200, variant: 4.2-no-limit}
