# A share cannot exceed 1, even while more slots are held than the new capacity.
duration: 10s
replications: 1
resources: {db: {capacity: 10}}
queues: {q: {}}
producers: {p: {routing_key: q, messages: 10}}
consumers: {c: {queue: q, concurrency: 10, service: 9s, uses: db}}
timeline: [{at: 1s, set: {resources.db.capacity: 1}}]
expect: [resources.db.busy_share <= 1]
