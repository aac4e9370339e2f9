description: Rejected messages wait 3 s in a classic queue and return. That queue's home is stopped.
duration: 60s
cluster: {nodes: [a, b, c]}
queues:
  work: {type: quorum, node: a, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: wait}}
  wait: {node: b, arguments: {x-message-ttl: 3000, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}}
producers:
  app: {routing_key: work, nodes: [c], rate: 40/s, arrivals: constant, stop: 40s, size: 200, persistent: true, confirms: true}
consumers:
  worker: {queue: work, nodes: [c], prefetch: 20, service: 2ms, failure: {chance: 25%}, on_failure: reject}
timeline:
  - {at: 12s, stop: nodes.b, for: 16s}
