description: A tick that falls on the deadline finds the delivery not yet overdue.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: q, arguments: {x-consumer-timeout: 60000}}
  - basic.consume: {queue: q, consumer_tag: c1, connection: worker}
  - wait: 12s
  - basic.publish: {routing_key: q, body: m1}
  - wait: 55s
  - wait: 10s
