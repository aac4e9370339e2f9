description: Retries in step knock the database over again. Does backoff help, or jitter?
duration: 2min
sample_interval: 1s

resources:
  database: {capacity: 10, overload: {waiting: 20, down_for: 2s}}
queues:
  work: {}
producers:
  web: {routing_key: work, rate: 20/s}
  cron: {routing_key: work, messages: 200, start: 10s}
consumers:
  service:
    queue: work
    concurrency: 400
    service: 20ms
    uses: database
    retry: {attempts: 5, delay: 5s}
    on_failure: discard

variants:
  fixed-delay: {}
  backoff: {consumers.service.retry.factor: 2}
  jitter: {consumers.service.retry.jitter: 50%}

expect:
  # The 200 fail together, sleep equally long and come back together, on each of their five tries.
  - {that: resources.database.overloads == 5, variant: fixed-delay}
  - {that: producers.cron.discarded == 200, variant: fixed-delay}
  # Backoff only moves the waves apart.
  - {that: resources.database.overloads == 5, variant: backoff}
  - {that: producers.cron.discarded == 200, variant: backoff}
  # Spread over 2.5 to 7.5s they are 40/s, and the database can take 10 / 20ms = 500/s.
  - {that: resources.database.overloads == 1, variant: jitter}
  - {that: total.discarded == 0, variant: jitter}
