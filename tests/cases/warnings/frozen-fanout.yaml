# flow-control: the frozen node's queue stops the publisher from 8 s after the freeze until the thaw.
duration: 40s
replications: 1
cluster: {nodes: [a, b]}
queues: {sick: {node: a}, well: {node: b}}
bindings: [{source: amq.fanout, destination: sick}, {source: amq.fanout, destination: well}]
producers: {p: {exchange: amq.fanout, nodes: [b], rate: 100/s, stop: 20s}}
consumers: {c: {queue: [sick, well], nodes: [b]}}
timeline: [{at: 2s, freeze: nodes.a, for: 20s}]
