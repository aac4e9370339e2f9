# warns: unstable exchanges.later
# Every message is delayed for longer than the run.
duration: 2min
replications: 1
exchanges: {later: {type: x-delayed-message, arguments: {x-delayed-type: direct}}}
queues: {q: {}}
bindings: [{source: later, destination: q, routing_key: q}]
producers: {p: {exchange: later, routing_key: q, rate: 20/s, delay: 1h}}
consumers: {c: {queue: q, service: 1ms}}
