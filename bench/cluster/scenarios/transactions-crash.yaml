description: A node crashes that holds a classic queue and leads a quorum queue. Both are fed in transactions of ten.
duration: 50s
cluster: {nodes: [a, b, c]}
queues: {classic: {node: c}, quorum: {type: quorum, node: c}}
producers:
  to-classic: {routing_key: classic, nodes: [a], rate: 30/s, arrivals: constant, stop: 42s, size: 200, persistent: true, transaction: {batch: 10}}
  to-quorum: {routing_key: quorum, nodes: [a], rate: 30/s, arrivals: constant, stop: 42s, size: 200, persistent: true, transaction: {batch: 10}}
consumers:
  classic: {queue: classic, nodes: [b], prefetch: 10, service: 5ms}
  quorum: {queue: quorum, nodes: [b], prefetch: 10, service: 5ms}
timeline:
  - {at: 12.15s, crash: nodes.c, for: 15s}
