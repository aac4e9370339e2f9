description: After a cancellation the backlog waits, until the successor has run out of credit and acks.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: q, arguments: {x-single-active-consumer: true}}
  - basic.qos: {prefetch_count: 1}
  - basic.consume: {queue: q, consumer_tag: c1}
  - basic.qos: {prefetch_count: 1, channel: 2}
  - basic.consume: {queue: q, consumer_tag: c2, channel: 2}
  - basic.publish: {routing_key: q, body: m1}
  - basic.publish: {routing_key: q, body: m2}
  - basic.cancel: {consumer_tag: c1}
  - basic.ack: {delivery_tag: 1}
  - basic.publish: {routing_key: q, body: m3}
  - basic.ack: {delivery_tag: 1, channel: 2}
  - basic.publish: {routing_key: q, body: m4}
  - basic.publish: {routing_key: q, body: m5}
  - basic.ack: {delivery_tag: 2, channel: 2}
