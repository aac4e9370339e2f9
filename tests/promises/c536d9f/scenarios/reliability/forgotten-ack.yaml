description: One handling in a hundred forgets its ack. What happens, and when?
duration: 50min
replications: 20

queues:
  work: {}
producers:
  web: {routing_key: work, rate: 2/s}
consumers:
  worker: {queue: work, prefetch: 10, service: 50ms, failure: {forget_ack: 1%}}

variants:
  prefetch-10: {}
  no-prefetch: {consumers.worker.prefetch: 0}

expect:
  # Each forgotten ack keeps a slot, so after about 1000 messages, or 8min, the worker gets no more.
  - {that: total.completed < 1300, to: 30min, variant: prefetch-10}
  - {that: queues.work.unacked.final == 10, to: 30min, variant: prefetch-10}
  # After 30min the consumer timeout closes its channel, and those ten are done again.
  - consumers.worker.disconnects == 1
  - {that: total.duplicates == 10, variant: prefetch-10}
  # With no limit it keeps up, and the leak shows only then: 1% of 2/s for 31min is 37.
  - {that: total.completed > 5900, variant: no-prefetch}
  - {that: total.duplicates > 31, variant: no-prefetch}
  - {that: total.duplicates < 44, variant: no-prefetch}
