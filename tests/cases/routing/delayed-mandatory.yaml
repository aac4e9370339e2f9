# The delayed-message plugin returns every mandatory message that it delays, and delivers it all the same.
duration: 10s
replications: 1
exchanges: {later: {type: x-delayed-message, arguments: {x-delayed-type: fanout}}}
queues: {q: {}}
bindings: [{source: later, destination: q}]
producers: {p: {exchange: later, rate: 100/s, messages: 100, delay: 1s, mandatory: true, confirms: true}}
consumers: {c: {queue: q, service: 1ms}}
expect: [producers.p.returned == 100, total.completed == 100, total.unroutable == 0]
