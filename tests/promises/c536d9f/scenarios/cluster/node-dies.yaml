description: A node dies under a classic, a mirrored and a quorum queue. Outage, loss, duplicates?
duration: 2min
sample_interval: 1s
network: {latency: 0.5ms}
cluster: {nodes: [a, b, c]}

queues:
  orders: {node: a}
producers:
  shop:
    routing_key: orders
    nodes: [b, c]
    rate: 100/s
    arrivals: constant
    stop: 110s
    persistent: true
    confirms: true  # but what is nacked is not sent again
consumers:
  worker: {queue: orders, count: 3, spread: true, prefetch: 10, service: {exponential: 20ms}}
timeline:
  - {at: 40s, crash: nodes.a, for: 30s}

variants:
  classic: {}
  mirrored:
    broker.version: "3.13"
    policies: {ha: {pattern: orders, definition: {ha-mode: all, ha-sync-mode: automatic}}}
  quorum: {queues.orders.type: quorum}

expect:
  - total.lost_confirmed == 0
  # A classic queue is down with its home, and 30s of publishes are nacked.
  - {that: queues.orders.unavailable_s == 30, variant: classic}
  - {that: total.lost >= 2999, variant: classic}
  # A mirror is promoted, or a leader elected, and the publisher only sees a late confirm.
  - {that: queues.orders.unavailable_s < 0.5, variant: mirrored}
  - {that: total.lost == 0, variant: mirrored}
  - {that: queues.orders.unavailable_s < 0.5, variant: quorum}
  - {that: total.lost == 0, variant: quorum}
  # At most what the workers held is done twice; on a quorum queue, only what the dead node's held.
  - {that: total.duplicates <= 30, variant: mirrored}
  - {that: total.duplicates <= 10, variant: quorum}
