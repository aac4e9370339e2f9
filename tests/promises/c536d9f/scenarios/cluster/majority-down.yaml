description: Two of three nodes are down. What does a publisher to a quorum queue notice?
duration: 3min
replications: 1
network: {latency: 0.5ms}
cluster: {nodes: [a, b, c]}

queues:
  orders: {type: quorum}
producers:
  shop: {routing_key: orders, nodes: [c, a], rate: 50/s, arrivals: constant, stop: 150s}
consumers:
  worker: {queue: orders, nodes: [c, a], prefetch: 20, service: 5ms}
timeline:
  - {at: 30s, crash: [nodes.a, nodes.b], for: 60s}
  - {at: 80s, stop: nodes.c, for: 5s}  # someone restarts the survivor, to see if that helps

variants:
  no-confirms: {}
  confirms: {producers.shop.confirms: {window: 100, retries: 5}}

expect:
  - queues.orders.unavailable_s > 60
  - queues.orders.unavailable_s < 60.5
  # The publisher is never held up. Its 50s of messages wait in the survivor's memory, and go with it.
  - {that: producers.shop.blocked_s == 0, variant: no-confirms, to: 80s}
  - {that: total.lost >= 2499, variant: no-confirms}
  # With confirms it stops after one window, and sends those again.
  - {that: producers.shop.published == 100, variant: confirms, from: 30s, to: 80s}
  - {that: total.completed == 7500, variant: confirms}
