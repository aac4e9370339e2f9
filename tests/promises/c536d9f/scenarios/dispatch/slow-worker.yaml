description: One worker in four is slow. What does each dispatch policy do to p99?
duration: 5min
warmup: 20s
sample_interval: 5s
network: {latency: 0.5ms}

queues:
  work: {}
producers:
  web: {routing_key: work, rate: 140/s, work: {exponential: 12ms}}
consumers:
  fast: {queue: work, count: 3, prefetch: 10}
  slow: {queue: work, speed: 0.5, prefetch: 10}

variants:
  round-robin: {dispatch: round-robin}  # no prefetch limit, which is RabbitMQ's default
  fair: {dispatch: fair}                # prefetch 1
  prefetch-10: {}

expect:
  # Round-robin gives the slow worker its full quarter: 35/s of 24ms, or 84% of its time. As an
  # E4/M/1 queue it takes 97ms a message, so the p99 of all messages is 97ms * ln(25) = 312ms.
  - {that: consumers.slow.busy_share > 81%, variant: round-robin}
  - {that: total.latency_ms.p99 > 240ms, variant: round-robin}
  # Under fair dispatch nothing waits behind a busy worker while another is free. The handling
  # times alone have a p99 of about 70ms.
  - {that: total.latency_ms.p99 < 100ms, variant: fair}
  # A prefetch of 10 still lets 240ms of work pile up at the slow worker.
  - {that: total.latency_ms.p99 > 190ms, variant: prefetch-10}
  - {that: total.latency_ms.p99 < 290ms, variant: prefetch-10}
  # The policy changes latency, not throughput.
  - total.throughput > 137
