description: The consumer is not on its queue's node. What does the extra hop cost?
duration: 30s
replications: 1
network: {latency: 0.5ms}
cluster: {nodes: [a, b, c], latency: 2ms}  # three availability zones

queues:
  jobs: {node: a}
producers:
  import: {routing_key: jobs, nodes: [a], messages: 20000}
consumers:
  worker: {queue: jobs, nodes: [a], prefetch: 1, service: 2ms}

variants:
  home-node: {}
  other-node: {consumers.worker.nodes: [b]}
  other-node-prefetch-4: {consumers.worker.nodes: [b], consumers.worker.prefetch: 4}

expect:
  # With prefetch 1, each message takes its 2ms and a round trip to the queue: 1ms, or 5ms.
  - {that: total.throughput > 333, variant: home-node}
  - {that: nodes.a.forwarded == 0, variant: home-node}
  - {that: total.throughput < 143, variant: other-node}
  # Four in flight cover those 7ms, and the worker is always busy.
  - {that: total.throughput > 499, variant: other-node-prefetch-4}
