description: The alternate exchange gets a copy of a delayed message at once, and another if it then matches nothing.
plugins: [rabbitmq_delayed_message_exchange]
steps:
  - exchange.declare: {exchange: d, type: x-delayed-message, durable: true, arguments: {x-delayed-type: direct, alternate-exchange: amq.fanout}}
  - queue.declare: {queue: q}
  - queue.declare: {queue: other}
  - queue.bind: {queue: q, exchange: d, routing_key: k}
  - queue.bind: {queue: other, exchange: amq.fanout}
  - basic.consume: {queue: q, consumer_tag: c1, no_ack: true}
  - basic.consume: {queue: other, consumer_tag: c2, no_ack: true, channel: 2}
  - basic.publish: {exchange: d, routing_key: k, body: m1, mandatory: true, properties: {headers: {x-delay: 1500}}}
  - basic.publish: {exchange: d, routing_key: stray, body: m2, properties: {headers: {x-delay: 1500}}}
  - wait: 2s
