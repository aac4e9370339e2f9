description: An x-local-random exchange takes only classic queues, bound with an empty key.
steps:
  - exchange.declare: {exchange: e, type: x-local-random}
  - queue.declare: {queue: classic}
  - queue.declare: {queue: quorum, durable: true, arguments: {x-queue-type: quorum}}
  - basic.publish: {exchange: e, body: early, mandatory: true}
  - queue.bind: {queue: classic, exchange: e, routing_key: k}
  - queue.bind: {queue: quorum, exchange: e}
  - exchange.bind: {source: e, destination: amq.fanout}
  - queue.bind: {queue: classic, exchange: e}
  - basic.publish: {exchange: e, routing_key: anything, body: m1, mandatory: true}
  - basic.get: {queue: classic}
