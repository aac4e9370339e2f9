description: A complete x-death entry from a client is counted on, and can close a cycle.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: dead}
  - basic.consume: {queue: dead, consumer_tag: watcher, no_ack: true, channel: 9}
  - queue.declare: {queue: q, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: dead}}
  - basic.publish: {routing_key: q, body: m1, properties: {headers: {x-death: [{count: 2, reason: expired, queue: wait, exchange: x, routing-keys: [w], time: 1, original-expiration: "50", extra: 1}, {count: 5, reason: rejected, queue: q, exchange: old, routing-keys: [a, b], time: 1}]}}}
  - basic.get: {queue: q}
  - basic.reject: {delivery_tag: 1, requeue: false}
  - basic.publish: {routing_key: q, body: cycle, properties: {expiration: "0", headers: {x-death: [{count: 1, reason: expired, queue: dead, exchange: "", routing-keys: [dead], time: 1}]}}}
  - basic.publish: {routing_key: q, body: text, properties: {expiration: "0", headers: {x-death: none}}}
