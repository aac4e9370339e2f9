description: The first active consumer of a quorum queue loses its node to a drain, and the second is parted from the leader.
duration: 75s
cluster: {nodes: [a, b, c], net_tick_time: 20s}
queues: {q: {type: quorum, node: a, arguments: {x-single-active-consumer: true}}}
producers:
  app: {routing_key: q, nodes: [a], rate: 20/s, arrivals: constant, stop: 68s, size: 200, persistent: true, confirms: true}
consumers:
  first: {queue: q, nodes: [b], prefetch: 8, service: 10ms}
  second: {queue: q, nodes: [c], start: 1s, prefetch: 8, service: 10ms}
  third: {queue: q, nodes: [a], start: 2s, prefetch: 8, service: 10ms}
timeline:
  - {at: 8s, drain: nodes.b, for: 8s}
  - {at: 24s, partition: [[a, b], [c]], for: 36s}
