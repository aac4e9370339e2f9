description: A closing channel returns messages by consumer tag, in which a basic.get counts as its delivery tag.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: q, durable: true, arguments: {x-queue-type: quorum}}
  - basic.qos: {prefetch_count: 1}
  - basic.consume: {queue: q, consumer_tag: z}
  - basic.consume: {queue: q, consumer_tag: a}
  - basic.publish: {routing_key: q, body: m1}
  - basic.publish: {routing_key: q, body: m2}
  - basic.publish: {routing_key: q, body: m3}
  - basic.get: {queue: q}
  - channel.close:
  - basic.consume: {queue: q, consumer_tag: from-q, no_ack: true}
