# warns: unfinished at least 900 messages
# The batch needs 100 s, and the other producer never ends.
duration: 10s
warmup: 5s
replications: 1
queues: {q: {}}
producers:
  batch: {routing_key: q, messages: 1000, rate: 10/s, arrivals: constant}
  web: {routing_key: q, rate: 10/s}
consumers: {c: {queue: q, service: 1ms}}
