description: >-
  With Khepri a binding survives a restart if its destination does, even from a transient
  exchange.
broker: {version: "3.13"}
steps:
  - exchange.declare: {exchange: lasting, type: fanout, durable: true}
  - exchange.declare: {exchange: passing, type: fanout}
  - exchange.declare: {exchange: front, type: fanout, durable: true}
  - queue.declare: {queue: kept, durable: true}
  - queue.declare: {queue: lost}
  - queue.bind: {queue: kept, exchange: lasting}
  - queue.bind: {queue: lost, exchange: lasting}
  - queue.bind: {queue: kept, exchange: passing}
  - exchange.bind: {source: front, destination: lasting}
  - broker.restart: {}
  - exchange.declare: {exchange: passing, type: fanout}
  - queue.declare: {queue: lost}
  - basic.publish: {exchange: lasting, routing_key: k, body: m1}
  - basic.publish: {exchange: passing, routing_key: k, body: m2}
  - basic.publish: {exchange: front, routing_key: k, body: m3}
  - basic.consume: {queue: kept, consumer_tag: from-kept, no_ack: true}
  - basic.consume: {queue: lost, consumer_tag: from-lost, no_ack: true}
