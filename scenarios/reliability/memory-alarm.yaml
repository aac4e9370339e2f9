description: A backlog trips the memory alarm. Why does the consumer stop too, and for good?
duration: 4min
replications: 1
network: {latency: 0.5ms}
broker: {memory_limit: 50MB}

queues:
  images: {type: quorum}
producers:
  upload:
    routing_key: images
    size: 100kB
    arrivals: constant
    rate: [{for: 1min, rate: 30/s}, {for: 3min, rate: 10/s}]
    connection: app
consumers:
  resize: {queue: images, prefetch: 10, service: 50ms, connection: app}

variants:
  shared-connection: {}
  own-connection: {consumers.resize.connection: null}
  classic: {queues.images.type: classic}

expect:
  # A quorum queue keeps its latest messages in memory. The first alarm, at 17s, moves them to disk,
  # but the second comes too soon for that. The broker stops reading from a connection that
  # publishes, so the acks that would end the alarm are never read.
  - {that: nodes.rabbit.alarm_s > 200, variant: shared-connection}
  - {that: total.completed == 0, variant: shared-connection, from: 1min}
  # On its own connection the consumer goes on, and the publisher only waits.
  - {that: total.completed == total.generated, variant: own-connection}
  # A classic queue keeps its backlog on disk.
  - {that: nodes.rabbit.alarm_s == 0, variant: classic}
  - total.lost == 0
