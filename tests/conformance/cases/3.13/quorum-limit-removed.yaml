description: A publisher that was told to stop is not told to go on when the limit is removed.
broker: {version: "3.13"}
steps:
  - policy.set: {name: p, pattern: ^q, definition: {max-length: 0, overflow: reject-publish}}
  - queue.declare: {queue: q, durable: true, arguments: {x-queue-type: quorum}}
  - confirm.select:
  - basic.publish: {routing_key: q, body: m1}
  - basic.publish: {routing_key: q, body: m2}
  - policy.clear: {name: p}
  - basic.publish: {routing_key: q, body: m3}
  - confirm.select: {channel: 2}
  - basic.publish: {routing_key: q, body: m4, channel: 2}
