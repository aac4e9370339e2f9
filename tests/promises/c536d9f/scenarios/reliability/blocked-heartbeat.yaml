description: A handler blocks its client's heartbeats for five minutes. Is its ack still good?
duration: 32min

queues:
  reports: {}
producers:
  cron: {routing_key: reports, messages: 4, work: 5min}
consumers:
  worker: {queue: reports, prefetch: 1, blocking: true, heartbeat: 60s}

variants:
  blocking: {}
  own-thread: {consumers.worker.blocking: false}
  long-heartbeat: {consumers.worker.heartbeat: 10min}

expect:
  # The broker closes a connection that is silent for two to three heartbeats, and requeues its
  # message. So the first report is made six times in 32min, and the others never.
  - {that: total.completed == 1, variant: blocking}
  - {that: total.duplicates == 5, variant: blocking}
  - {that: queues.reports.acked == 0, variant: blocking}
  - {that: total.last_completion_s == 20min, variant: own-thread}
  - {that: total.last_completion_s == 20min, variant: long-heartbeat}
