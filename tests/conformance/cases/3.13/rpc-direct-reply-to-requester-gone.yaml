description: >-
  Once the requester has gone, a reply is dropped without a return, and a passive declare fails.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: rpc, connection: server}
  - basic.consume: {queue: rpc, consumer_tag: server, no_ack: true, connection: server}
  - basic.consume: {queue: amq.rabbitmq.reply-to, consumer_tag: client, no_ack: true}
  - basic.publish: {routing_key: rpc, body: ping, properties: {reply_to: amq.rabbitmq.reply-to}}
  - queue.declare: {queue: amq.rabbitmq.reply-to.1, passive: true, connection: server}
  - connection.close: {}
  - basic.publish: {routing_key: amq.rabbitmq.reply-to.1, body: late, mandatory: true, connection: server}
  - queue.declare: {queue: amq.rabbitmq.reply-to.1, passive: true, connection: server, channel: 2}
