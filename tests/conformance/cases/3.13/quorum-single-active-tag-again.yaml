description: A cancelled consumer that still holds a message subscribes again with its tag, behind another.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: q, durable: true, arguments: {x-queue-type: quorum, x-single-active-consumer: true}}
  - basic.consume: {queue: q, consumer_tag: c1}
  - basic.consume: {queue: q, consumer_tag: c2, channel: 2}
  - basic.consume: {queue: q, consumer_tag: c3, channel: 3, arguments: {x-priority: 9}}
  - basic.publish: {routing_key: q, body: m1}
  - basic.cancel: {consumer_tag: c1}
  - basic.publish: {routing_key: q, body: m2}
  - basic.consume: {queue: q, consumer_tag: c1}
  - basic.ack: {delivery_tag: 1}
  - channel.close: {channel: 2}
  - channel.close: {channel: 3}
