description: A consumer crashes in a backlog. What does each way of acking lose or repeat?
duration: 2min

queues:
  work: {}
producers:
  import: {routing_key: work, messages: 1000, work: 100ms}
consumers:
  worker: {queue: work, prefetch: 10}
timeline:
  - {at: 30.05s, crash: consumers.worker, for: 10s}  # 300 are done, and one is half done

variants:
  auto-ack: {consumers.worker.ack: auto, consumers.worker.prefetch: null}
  ack-before: {consumers.worker.ack: before}
  ack-after: {}
  ack-every-8: {consumers.worker.ack_every: 8}

expect:
  # Auto-ack has no prefetch limit, so the whole backlog dies in the worker's buffer.
  - {that: total.lost == 700, variant: auto-ack}
  # An early ack loses only the message in hand.
  - {that: total.lost == 1, variant: ack-before}
  # A late ack loses nothing. The ten unacked come again, and the half-done one starts over.
  - {that: total.completed == 1000, variant: ack-after}
  - {that: queues.work.redelivered == 10, variant: ack-after}
  - {that: total.duplicates == 0, variant: ack-after}
  # The last ack covered 296, so four that were done are done again.
  - {that: total.completed == 1000, variant: ack-every-8}
  - {that: total.duplicates == 4, variant: ack-every-8}
