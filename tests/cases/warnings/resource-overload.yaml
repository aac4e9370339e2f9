# warns: unstable resources.db
# Each delivery gets a worker at once, and the workers line up for the database.
duration: 2min
replications: 1
resources: {db: {capacity: 1}}
queues: {q: {}}
producers: {p: {routing_key: q, rate: 20/s}}
consumers: {c: {queue: q, ack: auto, concurrency: 5000, service: 100ms, uses: db}}
