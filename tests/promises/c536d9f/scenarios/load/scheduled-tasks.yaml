description: Workers hold scheduled tasks unacked for 45 minutes. What does the consumer timeout do?
duration: 4h
sample_interval: 1min

queues:
  tasks: {}
  later:
    arguments: {x-message-ttl: 45min, x-dead-letter-exchange: "", x-dead-letter-routing-key: tasks}
producers:
  reminders: {routing_key: tasks, rate: 10/min, arrivals: constant, hold: 45min}
consumers:
  worker: {queue: tasks, service: 1s}

variants:
  held: {}
  longer-timeout: {broker.consumer_timeout: 1h}
  delay-queue: {producers.reminders.hold: 0, producers.reminders.routing_key: later}

expect:
  # The timeout is 30min, checked each minute. It closes the channel and requeues all that the
  # worker holds, and a hold starts afresh with each delivery.
  - {that: consumers.worker.disconnects == 7, variant: held}
  - {that: total.completed == 0, variant: held}
  # Otherwise all that is sent in the first 195min is done, and 450 wait at any time.
  - {that: total.completed == 1950, variant: longer-timeout}
  - {that: queues.tasks.unacked.max >= 450, variant: longer-timeout}
  - {that: total.completed == 1950, variant: delay-queue}
  - {that: queues.tasks.unacked.max == 1, variant: delay-queue}
