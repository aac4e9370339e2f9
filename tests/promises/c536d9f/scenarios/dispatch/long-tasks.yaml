description: Long tasks, and a prefetch of four for each worker. How much later does the batch end?
duration: 16min
sample_interval: 15s
replications: 200

queues:
  reports: {}
producers:
  batch: {routing_key: reports, messages: 64, work: {exponential: 1min}}
consumers:
  workers: {queue: reports, count: 16, prefetch: 4}  # Celery's default multiplier is 4

variants:
  prefetch-4: {}
  prefetch-1: {consumers.workers.prefetch: 1}

expect:
  # All 64 are dealt out at once, and the batch ends with the unluckiest of 16 hands of four: after
  # 8.25min on average.
  - {that: total.last_completion_s > 7.5min, variant: prefetch-4}
  # Taken one by one, 48 tasks keep everyone busy for 3min, and the longest of the last 16 takes
  # 1 + 1/2 + ... + 1/16 = 3.4min.
  - {that: total.last_completion_s > 6min, variant: prefetch-1}
  - {that: total.last_completion_s < 6.8min, variant: prefetch-1}
