description: A length limit sheds a third of the load. Is drop-head better, or reject-publish?
duration: 2min
warmup: 20s
sample_interval: 2s

queues:
  work: {arguments: {x-max-length: 300}}
producers:
  web: {routing_key: work, rate: 150/s, confirms: true}
consumers:
  worker: {queue: work, prefetch: 1, service: 10ms}  # 100/s

variants:
  drop-head: {}  # RabbitMQ's default
  reject-publish: {queues.work.arguments.x-overflow: reject-publish}

expect:
  - total.throughput == 100
  # Under drop-head every arrival moves the line on, so the wait is 300 / 150/s. But the 50/s that
  # are dropped had all been confirmed.
  - {that: queues.work.wait_ms.mean > 1.9s, variant: drop-head}
  - {that: queues.work.wait_ms.mean < 2.1s, variant: drop-head}
  - {that: queues.work.dropped > 4700, variant: drop-head}
  - {that: producers.web.nacked == 0, variant: drop-head}
  # Under reject-publish only the worker does, so it is 300 / 100/s. But the producer is told.
  - {that: queues.work.wait_ms.mean > 2.9s, variant: reject-publish}
  - {that: queues.work.wait_ms.max <= 3s, variant: reject-publish}
  - {that: producers.web.nacked > 4700, variant: reject-publish}
