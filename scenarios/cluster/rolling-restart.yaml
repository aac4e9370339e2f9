description: Each node is drained and restarted in turn. Where do the leaders and clients end up?
duration: 5min
replications: 3
sample_interval: 1s
network: {latency: 0.5ms}
cluster: {nodes: [a, b, c]}

queues:
  q1: &queue {type: quorum, arguments: {x-queue-leader-locator: balanced}}
  q2: *queue
  q3: *queue
  q4: *queue
  q5: *queue
  q6: *queue
producers:
  app:
    routing_key: {cycle: [q1, q2, q3, q4, q5, q6]}
    count: 3
    spread: true
    rate: 10/s
    confirms: {retries: 5}
consumers:
  workers: {queue: [q1, q2, q3, q4, q5, q6], count: 6, spread: true, prefetch: 10, service: 20ms}
timeline:
  # A restart ends a drain.
  - {at: 50s, drain: nodes.c}
  - {at: 60s, stop: nodes.c, for: 20s}
  - {at: 110s, drain: nodes.b}
  - {at: 120s, stop: nodes.b, for: 20s}
  - {at: 170s, drain: nodes.a}
  - {at: 180s, stop: nodes.a, for: 20s}
  - {at: 4min, rebalance: all}

expect:
  - total.lost == 0
  - queues.q1.unavailable_s < 0.5
  # The last node to restart leads nothing until the rebalance, and its clients never come back.
  - {that: nodes.a.leaders.max == 0, from: 200s, to: 239s}
  - nodes.a.leaders.final == 2
  - nodes.a.connections.final == 0
