# warns: short-run
# M/M/1 at 97% load forgets its past only after about 45 s.
duration: 1min
queues: {q: {}}
producers: {p: {routing_key: q, rate: 97/s, work: {exponential: 10ms}}}
consumers: {c: {queue: q}}
