# The consumer is slow for a tenth of the time, also when two entries overlap, so the mean is about 140 ms.
duration: 8h
replications: 1
queues: {q: {}}
producers: {p: {routing_key: q, rate: 1/s}}
consumers: {c: {queue: q, service: 100ms}}
timeline: [{every: {exponential: 10min}, set: {consumers.c.speed: 0.2}, for: 1min}]
expect: [consumers.c.service_ms.mean < 170ms]
