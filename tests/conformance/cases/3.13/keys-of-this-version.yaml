description: Ages, locators, limits and types that the two versions judge differently or alike.
broker: {version: "3.13"}
steps:
  - policy.set: {name: p, pattern: ^a, definition: {max-age: 7D}}
  - policy.set: {name: p, pattern: ^a, definition: {max-age: 0s}}
  - policy.set: {name: p, pattern: ^a, definition: {max-age: "7"}}
  - policy.set: {name: p, pattern: ^a, definition: {max-age: 1hh}}
  - policy.set: {name: p, pattern: ^a, definition: {delivery-limit: -1}}
  - policy.set: {name: p, pattern: ^a, definition: {queue-master-locator: balanced}}
  - policy.set: {name: p, pattern: ^a, operator: true, definition: {queue-master-locator: random}}
  - queue.declare: {queue: b, durable: true, arguments: {x-queue-type: quorum, x-queue-leader-locator: min-masters}}
  - policy.set: {name: q, pattern: ^q, definition: {queue-leader-locator: balanced, max-length: 0}}
  - queue.declare: {queue: q}
  - basic.publish: {routing_key: q, body: m1}
  - basic.get: {queue: q}
  - exchange.declare: {exchange: e, type: x-local-random}
