description: On an exported topology, the mailer is down for two minutes. Does every email survive?
duration: 5min
sample_interval: 2s
replications: 3
definitions: shop.json

producers:
  shop: {exchange: orders, routing_key: order.eu.paid, rate: 20/s, arrivals: constant}
consumers:
  billing: {queue: billing, prefetch: 10, service: {exponential: 10ms}}
  mailer: {queue: emails, prefetch: 10, service: {uniform: [10ms, 20ms]}}
timeline:
  - {at: 60.04s, stop: consumers.mailer, for: 2min}

variants:
  as-exported: {}
  higher-limit: {queues.emails.arguments.x-max-length: 5000}

expect:
  # 2400 arrive meanwhile, and the queue holds 1000. Its policy would save the rest, but names a
  # dead-letter exchange that does not exist, as `brokersim check` points out.
  - {that: total.discarded == 1400, variant: as-exported}
  - {that: total.discarded == 0, variant: higher-limit}
  - {that: queues.emails.ready.max == 2400, variant: higher-limit}
