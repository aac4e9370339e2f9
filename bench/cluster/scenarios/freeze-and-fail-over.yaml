description: The leader's node freezes. Its clients give up by their heartbeats, move on, and send again.
duration: 60s
cluster: {nodes: [a, b, c]}
queues: {q: {type: quorum, node: b}}
producers:
  app: {routing_key: q, nodes: [b, c], heartbeat: 3s, rate: 18/s, arrivals: constant, stop: 52s, size: 200, persistent: true, confirms: {retries: 10}}
consumers:
  moving: {queue: q, nodes: [b, a], heartbeat: 3s, prefetch: 12, service: 10ms}
  steady: {queue: q, nodes: [c], prefetch: 12, service: 10ms}
timeline:
  - {at: 11s, freeze: nodes.b, for: 32s}
