description: Workers are added during a backlog and get nothing. Why?
duration: 330s

queues:
  work: {}
producers:
  import: {routing_key: work, messages: 3000, work: 100ms}
consumers:
  first: {queue: work, count: 1}
  added: {queue: work, count: 4, start: 30s}

variants:
  no-prefetch: {}
  prefetch-10: {consumers.*.prefetch: 10}

expect:
  # With no limit the whole backlog is in the first worker's buffer, and RabbitMQ never takes a
  # delivery back.
  - {that: consumers.added.completed == 0, variant: no-prefetch}
  - {that: total.last_completion_s == 300s, variant: no-prefetch}
  # With one, it stays in the queue. After 30s, five workers share 2700 tasks: 54s more.
  - {that: total.last_completion_s >= 84s, variant: prefetch-10}
  - {that: total.last_completion_s < 85s, variant: prefetch-10}
