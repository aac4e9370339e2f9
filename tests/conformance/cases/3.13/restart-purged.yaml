description: >-
  A classic queue that is purged while nothing is unacked marks all that survives the next restart
  as redelivered. Each priority counts as a queue of its own.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: idle, durable: true}
  - queue.declare: {queue: held, durable: true}
  - queue.declare: {queue: ranked, durable: true, arguments: {x-max-priority: 2}}
  - queue.declare: {queue: quorum, durable: true, arguments: {x-queue-type: quorum}}
  - basic.publish: {routing_key: held, body: unacked, properties: {delivery_mode: 2}}
  - basic.publish: {routing_key: ranked, body: unacked, properties: {delivery_mode: 2, priority: 1}}
  - basic.get: {queue: held}
  - basic.get: {queue: ranked}
  - queue.purge: {queue: idle}
  - queue.purge: {queue: held}
  - queue.purge: {queue: ranked}
  - queue.purge: {queue: quorum}
  - basic.publish: {routing_key: idle, body: first, properties: {delivery_mode: 2}}
  - basic.publish: {routing_key: idle, body: second, properties: {delivery_mode: 2}}
  - basic.publish: {routing_key: held, body: untouched, properties: {delivery_mode: 2}}
  - basic.publish: {routing_key: ranked, body: low, properties: {delivery_mode: 2}}
  - basic.publish: {routing_key: ranked, body: middle, properties: {delivery_mode: 2, priority: 1}}
  - basic.publish: {routing_key: ranked, body: high, properties: {delivery_mode: 2, priority: 9}}
  - basic.publish: {routing_key: quorum, body: untouched, properties: {delivery_mode: 2}}
  - broker.restart: {}
  - basic.publish: {routing_key: idle, body: new, properties: {delivery_mode: 2}}
  - basic.consume: {queue: idle, consumer_tag: from-idle, no_ack: true}
  - basic.consume: {queue: held, consumer_tag: from-held, no_ack: true}
  - basic.consume: {queue: ranked, consumer_tag: from-ranked, no_ack: true}
  - basic.consume: {queue: quorum, consumer_tag: from-quorum, no_ack: true}
