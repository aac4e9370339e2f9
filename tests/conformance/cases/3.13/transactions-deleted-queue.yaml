description: A commit stops at a message whose queue has gone, and fails if a classic queue was declared anew.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: gone}
  - queue.declare: {queue: kept}
  - tx.select: {channel: 2}
  - basic.publish: {routing_key: kept, body: held}
  - basic.get: {queue: kept, channel: 2}
  - basic.ack: {delivery_tag: 1, channel: 2}
  - basic.publish: {routing_key: kept, body: m0, channel: 2}
  - basic.publish: {routing_key: gone, body: m1, mandatory: true, channel: 2}
  - basic.publish: {routing_key: kept, body: m2, channel: 2}
  - queue.delete: {queue: gone}
  - tx.commit: {channel: 2}
  - basic.consume: {queue: kept, consumer_tag: c, no_ack: true}
  - queue.declare: {queue: again}
  - tx.select: {channel: 2}
  - basic.publish: {routing_key: again, body: m3, channel: 2}
  - tx.commit: {channel: 2}
  - basic.publish: {routing_key: again, body: m4, channel: 2}
  - queue.delete: {queue: again}
  - queue.declare: {queue: again}
  - tx.commit: {channel: 2}
  - basic.get: {queue: again}
  - queue.declare: {queue: quorum, durable: true, arguments: {x-queue-type: quorum}}
  - tx.select: {channel: 2}
  - basic.publish: {routing_key: quorum, body: m5, mandatory: true, channel: 2}
  - queue.delete: {queue: quorum}
  - tx.commit: {channel: 2}
