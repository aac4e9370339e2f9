# b gives the frozen c up. a has restarted meanwhile, so it is in touch with both when c thaws. As
# autoheal restarts all but one side, the queue on c must come back into b's reach.
duration: 3min
replications: 1
broker: {version: "3.13"}
cluster: {nodes: [a, b, c], partition_handling: autoheal}
queues: {q: {node: c}}
producers: {p: {routing_key: q, nodes: [b], start: 2min, messages: 10, confirms: true}}
consumers: {w: {queue: q, nodes: [a]}}
timeline:
  - {at: 10s, freeze: nodes.c, for: 80s}
  - {at: 30s, stop: nodes.a, for: 1s}
expect: [producers.p.confirmed == 10, total.completed == 10]
