description: The network parts a from b and c, with clients on both sides. What does healing cost?
duration: 6min
sample_interval: 2s
network: {latency: 0.5ms}
broker: {version: "3.13"}
cluster: {nodes: [a, b, c]}

queues:
  orders: {node: a}
policies:
  ha: {pattern: orders, definition: {ha-mode: all, ha-sync-mode: automatic}}
producers:
  shop:
    routing_key: orders
    count: 3
    spread: true
    rate: 5/s
    arrivals: constant
    stop: 5min
    persistent: true
    confirms: {retries: 5}
consumers:
  worker: {queue: orders, nodes: [b, c], count: 2, spread: true, prefetch: 10, service: 20ms}
timeline:
  - {at: 30s, partition: [[a], [b, c]], for: 3min}

variants:
  ignore: {}
  pause_minority: {cluster.partition_handling: pause_minority}
  autoheal: {cluster.partition_handling: autoheal}
  quorum-4.2: {broker.version: "4.2", policies: {}, queues.orders.type: quorum}

expect:
  # After the net tick time each side has a master, and a confirms what no worker will see. Under
  # ignore that goes on until someone restarts it: 270s of one publisher's messages are stranded.
  - {that: total.unfinished >= 1349, variant: ignore}
  # Autoheal restarts the side with fewer clients, and so throws away 180s of them.
  - {that: total.lost_confirmed >= 899, variant: autoheal}
  # A paused node has confirmed nothing, and its publisher moves on.
  - {that: total.completed == 4500, variant: pause_minority}
  # Raft does not wait for the net tick. The publisher on a gets its confirms after healing.
  - {that: total.completed == 4500, variant: quorum-4.2}
  - {that: queues.orders.unavailable_s < 9, variant: quorum-4.2}
