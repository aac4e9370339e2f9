# A form that varies a routing key varies a header too, so both shards get messages.
# RabbitMQ 4.2.5 spread eight values 3 to 5.
duration: 1min
replications: 1
exchanges: {shards: {type: x-consistent-hash, arguments: {hash-header: tenant}}}
queues: {s1: {}, s2: {}}
bindings:
  - {source: shards, destination: s1, routing_key: "1"}
  - {source: shards, destination: s2, routing_key: "1"}
producers:
  app: {exchange: shards, rate: 10/s, headers: {tenant: {cycle: [t0, t1, t2, t3, t4, t5, t6, t7]}}}
consumers:
  workers: {queue: [s1, s2]}
expect: [queues.s1.enqueued > 0, queues.s2.enqueued > 0]
