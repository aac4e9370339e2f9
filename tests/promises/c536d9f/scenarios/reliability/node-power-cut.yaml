description: Every message is persistent and confirmed. Does it matter how the node goes down?
duration: 3min
replications: 1
network: {latency: 0.5ms}

queues:
  orders: {}
producers:
  shop:
    routing_key: orders
    rate: 50/s
    arrivals: constant
    messages: 2500
    persistent: true
    confirms: true
consumers:
  worker: {queue: orders, start: 90s, prefetch: 10, service: 10ms}
timeline:
  - {at: 50s, power_off: nodes.rabbit, for: 30s}

variants:
  stop: {timeline.0: {at: 50s, stop: nodes.rabbit, for: 30s}}
  crash: {timeline.0: {at: 50s, crash: nodes.rabbit, for: 30s}}
  power-cut: {}
  power-cut-quorum: {queues.orders.type: quorum}

expect:
  - {that: total.lost == 0, variant: stop}
  - {that: total.lost == 0, variant: crash}
  # A classic queue confirms without fsync. The kernel wrote its cache back at 30s, so the 20s of
  # messages since then are gone.
  - {that: total.lost_confirmed >= 999, variant: power-cut}
  - {that: total.lost_confirmed <= 1000, variant: power-cut}
  - {that: total.lost == 0, variant: power-cut-quorum}
