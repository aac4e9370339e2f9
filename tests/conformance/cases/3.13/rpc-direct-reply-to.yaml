description: With direct reply-to, the broker rewrites reply_to and needs no reply queue.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: rpc, connection: server}
  - basic.consume: {queue: rpc, consumer_tag: server, no_ack: true, connection: server}
  - basic.consume: {queue: amq.rabbitmq.reply-to, consumer_tag: client, no_ack: true}
  - basic.publish: {routing_key: rpc, body: ping, properties: {reply_to: amq.rabbitmq.reply-to, correlation_id: r1}}
  - confirm.select: {connection: server}
  - basic.publish: {routing_key: amq.rabbitmq.reply-to.1, body: pong, properties: {correlation_id: r1}, connection: server}
  - basic.publish: {routing_key: rpc, body: again, properties: {reply_to: amq.rabbitmq.reply-to, correlation_id: r2}}
  - basic.publish: {routing_key: amq.rabbitmq.reply-to.1, body: pong, mandatory: true, connection: server}
