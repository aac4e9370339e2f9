description: A classic queue's home freezes. A consumer shares the connection of a publisher that feeds it.
duration: 50s
cluster: {nodes: [a, b, c]}
queues: {far: {node: c}, near: {node: a}, jobs: {node: b}}
producers:
  app: {routing_key: {cycle: [far, near]}, connection: app, nodes: [a], rate: 120/s, arrivals: constant, stop: 42s, size: 200}
  other: {routing_key: jobs, nodes: [a], rate: 15/s, arrivals: constant, stop: 42s, size: 200, confirms: true}
consumers:
  far: {queue: far, nodes: [b], prefetch: 50}
  near: {queue: near, nodes: [b], prefetch: 50}
  jobs: {queue: jobs, connection: app, nodes: [a], prefetch: 5, service: 3ms}
timeline:
  - {at: 8s, freeze: nodes.c, for: 24s}
