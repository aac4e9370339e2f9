description: Quick Celery tasks wait behind slow ones, and a dead worker loses some. What does acks_late change?
duration: 1h
producers:
  send_email: {rate: 2/s, work: {exponential: 200ms}}
  build_report: {rate: 6/min, work: {uniform: [10s, 30s]}}
consumers:
  workers:
    count: 3
    framework:
      celery: {worker_concurrency: 2}
timeline:
  - {every: 10min, crash: consumers.workers, count: 1, for: 5s}

variants:
  defaults: {}
  multiplier-1: {consumers.workers.framework.celery.worker_prefetch_multiplier: 1}
  acks-late: {consumers.workers.framework.celery.task_acks_late: true}
  both:
    consumers.workers.framework.celery.task_acks_late: true
    consumers.workers.framework.celery.worker_prefetch_multiplier: 1

expect:
  # A worker with two reports in hand reserves up to eight more tasks, which then wait for a report
  # to end, though other workers are idle. With a multiplier of 1 it still reserves two, since a task
  # that was acknowledged early no longer counts. Only with both settings does it reserve none.
  - {that: producers.send_email.latency_ms.p99 > 15s, variant: defaults}
  - {that: producers.send_email.latency_ms.p99 > 10s, variant: multiplier-1}
  - {that: producers.send_email.latency_ms.p99 > 15s, variant: acks-late}
  - {that: producers.send_email.latency_ms.p99 < 8s, variant: both}
  # Each of the five crashes ends about one task, which is run again only if its ack was still to come.
  - {that: total.lost > 2, variant: defaults}
  - {that: total.lost == 0, variant: acks-late}
  - {that: total.lost == 0, variant: both}
