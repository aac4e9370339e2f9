description: A direct reply waits for its commit, and goes nowhere once its consumer is cancelled.
steps:
  - queue.declare: {queue: rpc, connection: server}
  - basic.consume: {queue: rpc, consumer_tag: server, no_ack: true, connection: server}
  - basic.consume: {queue: amq.rabbitmq.reply-to, consumer_tag: client, no_ack: true}
  - basic.publish: {routing_key: rpc, body: ping, properties: {reply_to: amq.rabbitmq.reply-to}}
  - tx.select: {connection: server}
  - basic.publish: {routing_key: amq.rabbitmq.reply-to.1, body: undone, connection: server}
  - tx.rollback: {connection: server}
  - basic.publish: {routing_key: amq.rabbitmq.reply-to.1, body: pong, connection: server}
  - tx.commit: {connection: server}
  - basic.cancel: {consumer_tag: client}
  - basic.publish: {routing_key: amq.rabbitmq.reply-to.1, body: late, connection: server}
  - tx.commit: {connection: server}
  - basic.publish: {routing_key: rpc, body: again, properties: {reply_to: amq.rabbitmq.reply-to}}
