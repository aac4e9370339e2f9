# warns: unfinished
# The outage leaves 400 messages, and only about 125 of them are worked off.
duration: 100s
replications: 1
queues: {q: {}}
producers: {p: {routing_key: q, rate: 20/s, arrivals: constant}}
consumers: {c: {queue: q, service: 40ms, prefetch: 1}}
timeline: [{at: 55s, stop: consumers.c, for: 20s}]
