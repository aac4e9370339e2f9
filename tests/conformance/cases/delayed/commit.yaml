description: A mandatory message that is delayed in a transaction is returned at the commit, and arrives once.
plugins: [rabbitmq_delayed_message_exchange]
steps:
  - exchange.declare: {exchange: d, type: x-delayed-message, durable: true, arguments: {x-delayed-type: fanout}}
  - queue.declare: {queue: q}
  - queue.bind: {queue: q, exchange: d}
  - basic.consume: {queue: q, consumer_tag: c1, no_ack: true}
  - tx.select:
  - basic.publish: {exchange: d, body: m1, mandatory: true, properties: {headers: {x-delay: 1000}}}
  - wait: 1500ms
  - tx.commit:
  - wait: 1500ms
