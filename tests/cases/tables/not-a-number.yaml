# NaN and n/a fall back on the producer's work, here 0 ms, and a warning says so.
duration: 10s
replications: 1
queues: {a: {}}
producers: {p: {routing_key: a, trace: not-a-number.csv}}
consumers: {c: {queue: a}}
