# warns: unstable
# Deliveries leave the queue at once, and wait on a link that carries half of them.
duration: 2min
replications: 1
queues: {q: {}}
producers: {p: {routing_key: q, rate: 20/s, size: 1kB}}
consumers: {c: {queue: q, ack: auto, service: 1ms, network: {bandwidth: 10kB/s}}}
