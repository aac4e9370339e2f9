description: One publisher sends as fast as it may. What do persistence, confirms and transactions cost?
duration: 2s
warmup: 0.5s
replications: 1
# A small broker. For your own figures, use a profile from `brokersim calibrate`.
broker: {profile: rabbitmq-4.2.5}

queues:
  orders: {}
producers:
  shop: {routing_key: orders, rate: unlimited, size: 1kB}
consumers:
  worker: {queue: orders, prefetch: 300}

variants:
  transient: {}
  persistent: {producers.shop.persistent: true}
  confirm-100: {producers.shop.persistent: true, producers.shop.confirms: {window: 100}}
  confirm-each: {producers.shop.persistent: true, producers.shop.confirms: {window: 1}}
  commit-each: {producers.shop.persistent: true, producers.shop.transaction: {batch: 1}}
  quorum-100: {queues.orders.type: quorum, producers.shop.confirms: {window: 100}}

expect:
  - total.lost == 0
  # A full window shares each write among many messages, and costs little.
  - {that: total.throughput > 7000, variant: transient}
  - {that: total.throughput > 5000, variant: confirm-100}
  - {that: total.throughput > 5000, variant: quorum-100}
  # One at a time, each message pays for a write of over a millisecond.
  - {that: total.throughput < 1000, variant: confirm-each}
  - {that: total.throughput < 1000, variant: commit-each}
