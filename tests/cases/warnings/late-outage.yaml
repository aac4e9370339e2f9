# warns: unstable queues.q
# The backlog starts only in the last tenth of the run.
duration: 100s
replications: 1
queues: {q: {}}
producers: {p: {routing_key: q, rate: 20/s}}
consumers: {c: {queue: q, service: 1ms, stop: 91s}}
