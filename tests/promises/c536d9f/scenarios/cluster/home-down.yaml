description: A classic queue's home is down, and the other nodes are fine. What do clients see?
duration: 2min
replications: 1
network: {latency: 0.5ms}
cluster: {nodes: [a, b, c]}

queues:
  orders: {node: a}
producers:
  shop:
    routing_key: orders
    nodes: [b]
    rate: 50/s
    arrivals: constant
    stop: 100s
    persistent: true
    mandatory: true
consumers:
  worker: {queue: orders, nodes: [c], prefetch: 20, service: 5ms}
timeline:
  - {at: 30s, stop: nodes.a, for: 30s}

variants:
  no-confirms: {}
  confirms: {producers.shop.confirms: true}
  confirms-and-retries: {producers.shop.confirms: {retries: 60, delay: 1s}}

expect:
  - queues.orders.unavailable_s == 30
  # The bindings are still there, so even mandatory messages do not come back.
  - producers.shop.returned == 0
  # The consumer is cancelled, and gets 404 until the node is back.
  - consumers.worker.disconnects == 1
  - {that: total.lost == 1500, variant: no-confirms}
  - {that: producers.shop.nacked == 1500, variant: confirms}
  - {that: total.completed == 5000, variant: confirms-and-retries}
