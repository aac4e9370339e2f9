description: Each node is drained and restarted in turn under six quorum queues, and then the leaders are rebalanced.
duration: 95s
cluster: {nodes: [a, b, c]}
queues:
  q1: &queue {type: quorum, arguments: {x-queue-leader-locator: balanced}}
  q2: *queue
  q3: *queue
  q4: *queue
  q5: *queue
  q6: *queue
producers:
  app: {routing_key: {cycle: [q1, q2, q3, q4, q5, q6]}, count: 3, spread: true, rate: 12/s, arrivals: constant, stop: 90s, size: 200, persistent: true, confirms: {retries: 20, delay: 500ms}}
consumers:
  worker: {queue: [q1, q2, q3, q4, q5, q6], count: 3, spread: true, prefetch: 5, service: 10ms}
timeline:
  - {at: 5s, drain: nodes.a}
  - {at: 10s, stop: nodes.a, for: 14s}
  - {at: 30s, drain: nodes.b}
  - {at: 35s, stop: nodes.b, for: 14s}
  - {at: 55s, drain: nodes.c}
  - {at: 60s, stop: nodes.c, for: 14s}
  - {at: 82s, rebalance: all}
