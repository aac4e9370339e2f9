description: A pipeline has three stages. Which is the bottleneck?
duration: 2min
warmup: 10s
sample_interval: 2s
replications: 3

queues: {decode: {}, render: {}, upload: {}}
producers:
  camera: {routing_key: decode, rate: 100/s}
consumers:
  decoders:  # 4 / 20ms = 200/s
    {queue: decode, count: 4, prefetch: 1, service: 20ms, publishes: [{routing_key: render}]}
  renderers:  # 8 / 100ms = 80/s
    {queue: render, count: 8, prefetch: 1, service: 100ms, publishes: [{routing_key: upload}]}
  uploaders:  # 6 / 30ms = 200/s
    {queue: upload, count: 6, prefetch: 1, service: 30ms}

variants:
  as-it-is: {}
  more-decoders: {consumers.decoders.count: 10}
  more-renderers: {consumers.renderers.count: 14}

expect:
  # total.throughput adds up the stages. What comes out is the last stage's.
  - {that: consumers.renderers.busy_share > 99%, variant: as-it-is}
  - {that: consumers.uploaders.throughput < 80.1, variant: as-it-is}
  # The backlog, 20/s for 2min, stands before the bottleneck, and six more workers elsewhere are no
  # help.
  - {that: queues.render.ready.final > 2100, variant: as-it-is}
  - {that: consumers.uploaders.throughput < 80.1, variant: more-decoders}
  # Six more there bring it to 71% load, and latency near the 150ms that the stages take.
  - {that: consumers.uploaders.throughput > 97, variant: more-renderers}
  - {that: total.latency_ms.mean >= 150ms, variant: more-renderers}
  - {that: total.latency_ms.mean < 160ms, variant: more-renderers}
