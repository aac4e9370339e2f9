# warns: unstable
# Two of three nodes are down from halfway on, so publishes pile up on the third.
duration: 2min
replications: 1
cluster: {nodes: [a, b, c]}
queues: {q: {arguments: {x-queue-type: quorum}}}
producers: {p: {routing_key: q, rate: 20/s, nodes: [a]}}
consumers: {c: {queue: q, service: 1ms, nodes: [a]}}
timeline:
  - {at: 60s, crash: nodes.b}
  - {at: 60s, crash: nodes.c}
