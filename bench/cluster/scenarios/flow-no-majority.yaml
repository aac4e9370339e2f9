description: Both followers of a quorum queue freeze. Its publisher also feeds a classic queue on the leader's node.
duration: 50s
cluster: {nodes: [a, b, c]}
exchanges: {events: {type: topic}}
queues: {orders: {type: quorum, node: a}, audit: {node: a}}
bindings:
  - {source: events, destination: orders, routing_key: order.*}
  - {source: events, destination: audit, routing_key: "#"}
producers:
  shop: {exchange: events, routing_key: order.new, nodes: [a], rate: 60/s, arrivals: constant, stop: 42s, size: 300, persistent: true, confirms: true}
consumers:
  orders: {queue: orders, nodes: [a], prefetch: 50}
  audit: {queue: audit, nodes: [a], prefetch: 50}
timeline:
  - {at: 8s, freeze: nodes.b, for: 26s}
  - {at: 12s, freeze: nodes.c, for: 18s}
