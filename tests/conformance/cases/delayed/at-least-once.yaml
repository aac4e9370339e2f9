description: A delay is no route to an at-least-once dead letter, so its queue retains it although it arrives.
plugins: [rabbitmq_delayed_message_exchange]
steps:
  - exchange.declare: {exchange: d, type: x-delayed-message, durable: true, arguments: {x-delayed-type: fanout}}
  - queue.declare: {queue: dead}
  - queue.bind: {queue: dead, exchange: d}
  - basic.consume: {queue: dead, consumer_tag: c1, no_ack: true, channel: 2}
  - queue.declare: {queue: q, durable: true, arguments: {x-queue-type: quorum, x-dead-letter-exchange: d, x-dead-letter-strategy: at-least-once, x-overflow: reject-publish}}
  - basic.publish: {routing_key: q, body: m1, properties: {headers: {x-delay: 1000}}}
  - basic.get: {queue: q}
  - basic.reject: {delivery_tag: 1, requeue: false}
  - wait: 1500ms
  - wait: 190s
