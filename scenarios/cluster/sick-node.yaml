description: One node freezes under a fanout. Why do the queues on the healthy nodes stall too?
duration: 90s
replications: 3
sample_interval: 1s
network: {latency: 0.5ms}
cluster: {nodes: [a, b, c]}

exchanges:
  orders: {type: fanout}
queues:
  audit: {node: a}
  shipping: {node: b}
bindings:
  - {source: orders, destination: audit}
  - {source: orders, destination: shipping}
producers:
  shop: {exchange: orders, nodes: [b], rate: 100/s, arrivals: constant, stop: 80s}
consumers:
  auditor: {queue: audit, nodes: [c], prefetch: 20, service: 2ms}
  shipper: {queue: shipping, nodes: [b], prefetch: 20, service: 2ms}
timeline:
  - {at: 20s, freeze: nodes.a, for: 40s}

variants:
  frozen: {}
  crashed: {timeline: [{at: 20s, crash: nodes.a, for: 40s}]}
  quorum: {queues.audit.type: quorum}

expect:
  # After 800 messages the publisher has no credit left, and node b stops reading its connection.
  - {that: nodes.b.flow_s > 31, variant: frozen}
  - {that: consumers.shipper.latency_ms.max > 31s, variant: frozen}
  # A dead node is noticed at once. It holds nobody up, but its queue misses every message.
  - {that: consumers.shipper.latency_ms.max < 100ms, variant: crashed}
  - {that: total.lost >= 4000, variant: crashed}
  # A quorum queue holds the publisher up only until it has a new leader.
  - {that: consumers.shipper.latency_ms.max < 6s, variant: quorum}
  - {that: total.lost == 0, variant: quorum}
