description: The type "undefined" makes a classic queue, but is not equivalent to naming that or no type.
steps:
  - queue.declare: {queue: a, arguments: {x-queue-type: undefined, x-max-priority: 2}}
  - queue.declare: {queue: a, arguments: {x-queue-type: undefined, x-max-priority: 2}}
  - queue.declare: {queue: a, arguments: {x-max-priority: 2}}
  - queue.declare: {queue: a, arguments: {x-queue-type: classic, x-max-priority: 2}}
  - queue.declare: {queue: b}
  - queue.declare: {queue: b, arguments: {x-queue-type: undefined}}
