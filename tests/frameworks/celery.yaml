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
    count: 2
    framework: {celery: {worker_concurrency: 2}}
variants:
  defaults: {}
  late:
    consumers.workers.framework.celery.task_acks_late: true
    consumers.workers.framework.celery.worker_prefetch_multiplier: 1
  one-more: {consumers.workers.count: 3}
  retries:
    producers.short.trace: failing.csv
    consumers.workers.framework.celery.retry_kwargs: {max_retries: 3, countdown: 2}
  killed:
    timeline: [{at: 22s, crash: consumers.workers, count: 1}]
  killed-late:
    consumers.workers.framework.celery.task_acks_late: true
    timeline: [{at: 22s, crash: consumers.workers, count: 1}]
  stopped:
    timeline: [{at: 22s, stop: consumers.workers, count: 1}]
