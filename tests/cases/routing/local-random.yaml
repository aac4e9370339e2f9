# x-local-random draws evenly from the queues on the publisher's node. A node with none returns the message.
# Each of two queues gets 1000 of 2000 messages, give or take four standard deviations of 22.
duration: 30s
replications: 1
cluster: {nodes: [a, b, c]}
exchanges: {near: {type: x-local-random}}
queues: {a1: {node: a}, a2: {node: a}, b1: {node: b}}
bindings:
  - {source: near, destination: a1}
  - {source: near, destination: a2}
  - {source: near, destination: b1}
producers:
  on-a: {exchange: near, nodes: [a], rate: 100/s, arrivals: constant, messages: 2000}
  on-b: {exchange: near, nodes: [b], rate: 100/s, arrivals: constant, messages: 300}
  on-c: {exchange: near, nodes: [c], rate: 100/s, arrivals: constant, messages: 50, mandatory: true}
expect:
  - queues.a1.enqueued > 910
  - queues.a2.enqueued > 910
  - queues.b1.enqueued == 300
  - producers.on-c.returned == 50
