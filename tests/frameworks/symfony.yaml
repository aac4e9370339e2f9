# `./dev frameworks` gives these settings to real workers too.
duration: 90s
replications: 1
network: {latency: 0.5ms}
producers:
  short: {routing_key: default, trace: short.csv}
  long: {routing_key: reports, trace: long.csv}
consumers:
  workers:
    queue: [default, reports]
    count: 4
    framework: {symfony: {}}
variants:
  defaults: {}
  short-sleep: {consumers.workers.framework.symfony.sleep: 0.1}
  one-more: {consumers.workers.count: 5}
  retries:
    producers.short.trace: failing.csv
    consumers.workers.framework.symfony.retry_strategy: {delay: 2000}
  killed:
    timeline: [{at: 22s, crash: consumers.workers, count: 1}]
  stopped:
    timeline: [{at: 22s, stop: consumers.workers, count: 1}]
