description: Each queue type refuses the arguments of the others, and checks its own.
broker: {version: "3.13"}
steps:
  - queue.declare: {queue: q1, arguments: {x-queue-leader-locator: balanced}}
  - queue.declare: {queue: q2, arguments: {x-queue-leader-locator: min-masters}}
  - queue.declare: {queue: q3, arguments: {x-queue-master-locator: min-masters}}
  - queue.declare: {queue: q4, arguments: {x-max-age: 1D}}
  - queue.declare: {queue: q5, arguments: {x-delivery-limit: 1}}
  - queue.declare: {queue: q6, arguments: {x-queue-version: 3}}
  - queue.declare: {queue: q7, arguments: {x-queue-type: other}}
  - queue.declare: {queue: q8, arguments: {x-stream-filter-size-bytes: 32}}
  - queue.declare: {queue: q9, durable: true, arguments: {x-queue-type: quorum, x-quorum-initial-group-size: 0}}
  - basic.consume: {queue: q1, consumer_tag: c1, arguments: {x-priority: high}}
  - basic.consume: {queue: q1, consumer_tag: c2, arguments: {x-stream-offset: first}}
  - basic.consume: {queue: q1, consumer_tag: c3, arguments: {x-stream-filter: a}}
