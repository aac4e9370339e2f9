description: A backlog trips the memory alarm. Why does the consumer stop too, and for good?
duration: 4min
replications: 1
network: {latency: 0.5ms}
broker: {memory_limit: 50MB}

queues:
  images: {}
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

expect:
  # The backlog grows by 10 a second, and passes 500 images at 50s. The broker then stops reading
  # from a connection that publishes, so the acks that would end the alarm are never read.
  - {that: nodes.rabbit.alarm_s > 189, variant: shared-connection}
  - {that: total.completed == 0, variant: shared-connection, from: 1min}
  # On its own connection the consumer keeps its 20 a second, and the publisher only waits.
  - {that: total.throughput > 19.9, variant: own-connection, to: 2min}
  - {that: nodes.rabbit.alarm_s == 0, variant: own-connection, from: 2min}
  - total.lost == 0
