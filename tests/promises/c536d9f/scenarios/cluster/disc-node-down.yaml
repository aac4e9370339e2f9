description: On 3.13, the only disc node is down. What still works, and what if the others restart?
duration: 5min
replications: 1
network: {latency: 0.5ms}
broker: {version: "3.13"}
cluster: {nodes: {a: {}, b: {type: ram}, c: {type: ram}}}

queues:
  orders: {node: b}
producers:
  shop: {routing_key: orders, nodes: [b, c], rate: 20/s, arrivals: constant, stop: 270s, persistent: true, confirms: {retries: 100, delay: 1s}}
consumers:
  worker: {queue: orders, nodes: [b, c], prefetch: 20, service: 5ms}
timeline:
  - {at: 30s, crash: nodes.a, for: 180s}
  - {at: 60s, stop: nodes.b, for: 10s}
  - {at: 61s, stop: nodes.c, for: 9s}

variants:
  others-run-on: {timeline: [{at: 30s, crash: nodes.a, for: 180s}]}
  others-restart: {}
  all-disc: {cluster.nodes: [a, b, c]}

expect:
  - total.lost == 0
  - {that: queues.orders.unavailable_s == 0, variant: others-run-on}
  # A RAM node has no metadata to boot from, so a restart of 10 s lasts until the disc node is back.
  - {that: queues.orders.unavailable_s >= 150, variant: others-restart}
  # Among disc nodes, the last to go can boot alone, and the others join it.
  - {that: queues.orders.unavailable_s < 11, variant: all-disc}
