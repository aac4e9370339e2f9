description: Odd tasks are heavy and even ones light. Why is one of two workers idle?
duration: 20min
warmup: 30s
sample_interval: 20s

queues:
  work: {}
producers:
  web: {routing_key: work, rate: 10/s, work: {cycle: [180ms, 10ms]}}
consumers:
  workers: {queue: work, count: 2}

variants:
  round-robin: {dispatch: round-robin}
  fair: {dispatch: fair}

expect:
  # Turns alternate just as the tasks do: one worker gets 5/s of 180ms, the other 5/s of 10ms.
  - {that: consumers.workers.busy_share_max > 87%, variant: round-robin}
  - {that: consumers.workers.busy_share_min < 6%, variant: round-robin}
  # At 90% load a heavy task waits about two others out, which doubles the 95ms mean and more.
  - {that: total.latency_ms.mean > 220ms, variant: round-robin}
  # Fair dispatch shares the 95% between them, and an M/G/2 queue at that load waits about 25ms.
  - {that: consumers.workers.busy_share_max < 51%, variant: fair}
  - {that: consumers.workers.busy_share_min > 44%, variant: fair}
  - {that: total.latency_ms.mean < 130ms, variant: fair}
