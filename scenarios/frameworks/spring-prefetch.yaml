description: A Spring listener has four consumers, but a batch of jobs takes as long as with one. Why?
duration: 4min
sample_interval: 1s
network: {latency: 0.5ms}
producers:
  nightly: {routing_key: jobs, messages: 200, work: 1s}
consumers:
  listener:
    queue: jobs
    start: 5s
    framework:
      spring: {concurrency: 4}

variants:
  prefetch-250: {}
  prefetch-100: {consumers.listener.framework.spring.prefetch: 100}
  prefetch-1: {consumers.listener.framework.spring.prefetch: 1}

expect:
  # The jobs are waiting when the listener starts, and its first consumer may take 250 of them.
  - {that: total.last_completion_s > 205, variant: prefetch-250}
  - {that: consumers.listener.busy_share_min == 0, variant: prefetch-250}
  # Two consumers take 100 each.
  - {that: total.last_completion_s > 105, variant: prefetch-100}
  - {that: total.last_completion_s < 106, variant: prefetch-100}
  # All four share them: 5s + 200 * 1s / 4.
  - {that: total.last_completion_s < 56, variant: prefetch-1}
