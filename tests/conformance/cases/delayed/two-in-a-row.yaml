description: A message is delayed once, however many delayed exchanges it passes.
plugins: [rabbitmq_delayed_message_exchange]
steps:
  - exchange.declare: {exchange: d, type: x-delayed-message, durable: true, arguments: {x-delayed-type: fanout}}
  - exchange.declare: {exchange: d2, type: x-delayed-message, durable: true, arguments: {x-delayed-type: direct}}
  - exchange.bind: {source: amq.direct, destination: d, routing_key: a.b}
  - exchange.bind: {source: d, destination: d2}
  - queue.declare: {queue: q}
  - queue.bind: {queue: q, exchange: d2, routing_key: a.b}
  - basic.consume: {queue: q, consumer_tag: c1, no_ack: true}
  - basic.publish: {exchange: amq.direct, routing_key: a.b, body: m1, properties: {headers: {x-delay: 1000}}}
  - wait: 1400ms
  - basic.publish: {exchange: d, routing_key: a.b, body: m2, properties: {headers: {x-delay: true}}}
  - basic.publish: {exchange: d, routing_key: a.b, body: m3, properties: {headers: {x-delay: "+1000"}}}
  - wait: 1400ms
