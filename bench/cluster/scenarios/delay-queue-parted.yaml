description: The leader of an 8 s delay queue, which dead-letters at least once, is parted from the other nodes.
duration: 70s
cluster: {nodes: [a, b, c]}
queues:
  delay:
    type: quorum
    node: c
    arguments: {x-message-ttl: 8000, x-dead-letter-exchange: "", x-dead-letter-routing-key: due, x-dead-letter-strategy: at-least-once, x-overflow: reject-publish}
  due: {type: quorum, node: a}
producers:
  app: {routing_key: delay, nodes: [b], rate: 15/s, arrivals: constant, stop: 48s, size: 200, persistent: true, confirms: true}
consumers:
  worker: {queue: due, nodes: [b], prefetch: 20, service: 2ms}
timeline:
  - {at: 15s, partition: [[a, b], [c]], for: 22s}
