name: shop
description: "Do two workers survive a crash?"
duration: 20s
warmup: 2s
sample_interval: 2s
replications: 3
queues:
  work: {}
producers:
  web: {routing_key: work, rate: 100/s, work: {exponential: 12ms}}
  replay: {routing_key: work, trace: arrivals.csv}
consumers:
  pool: {queue: work, count: 2, prefetch: 10}
timeline:
  - {at: 10s, crash: consumers.pool, count: 1, for: 1s}
expect: [total.lost == 0]
sweep:
  consumers.pool.count: [2, 3]
seed: 1
resolved:
  files: {arrivals.csv: inputs/arrivals.csv}
