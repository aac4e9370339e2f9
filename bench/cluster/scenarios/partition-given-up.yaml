description: A classic queue's home is parted for longer than a 16 s net tick time, with clients on both sides.
duration: 75s
cluster: {nodes: [a, b, c], net_tick_time: 16s}
queues: {q: {node: b}}
producers:
  inside: {routing_key: q, nodes: [b], rate: 8/s, arrivals: constant, stop: 68s, size: 200, persistent: true, confirms: true}
  outside: {routing_key: q, nodes: [a], rate: 12/s, arrivals: constant, stop: 68s, size: 200, persistent: true, confirms: true}
consumers:
  inside: {queue: q, nodes: [b], prefetch: 4, service: 5ms}
  outside: {queue: q, nodes: [c], prefetch: 15, service: 5ms}
timeline:
  - {at: 8s, partition: [[a, c], [b]], for: 40s}
