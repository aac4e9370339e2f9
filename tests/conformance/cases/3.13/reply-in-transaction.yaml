description: A direct reply is delivered when it is published, even in a transaction.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: rpc, connection: server}
  - basic.consume: {queue: rpc, consumer_tag: server, no_ack: true, connection: server}
  - basic.consume: {queue: amq.rabbitmq.reply-to, consumer_tag: client, no_ack: true}
  - basic.publish: {routing_key: rpc, body: ping, properties: {reply_to: amq.rabbitmq.reply-to}}
  - tx.select: {connection: server}
  - basic.publish: {routing_key: amq.rabbitmq.reply-to.1, body: pong, mandatory: true, connection: server}
  - tx.commit: {connection: server}
