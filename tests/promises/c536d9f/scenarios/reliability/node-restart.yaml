description: The node crashes under a backlog. What survives for each mix of settings?
duration: 1min
replications: 1
network: {latency: 0.5ms}

queues:
  orders: {durable: true}
producers:
  shop: {routing_key: orders, rate: 50/s, arrivals: constant, messages: 1000, persistent: true}
consumers:
  worker:
    queue: orders
    start: 40s
    prefetch: 10
    service: 10ms
timeline:
  - {at: 20s, crash: nodes.rabbit, for: 10s}  # 20ms after the last message

variants:
  transient-queue: {queues.orders.durable: false, producers.shop.confirms: true}
  transient-messages: {producers.shop.persistent: false, producers.shop.confirms: true}
  no-confirms: {}
  confirms: {producers.shop.confirms: true}
  transactions: {producers.shop.transaction: {batch: 10}}
  quorum: {queues.orders.type: quorum, producers.shop.persistent: false}

expect:
  - queues.orders.unavailable_s == 10
  # A confirm promises nothing unless the queue is durable and the message persistent.
  - {that: total.lost_confirmed == 1000, variant: transient-queue}
  - {that: total.lost_confirmed == 1000, variant: transient-messages}
  # With no confirm to send, a busy classic queue writes only at 4,096 buffered messages.
  - {that: total.lost == 1000, variant: no-confirms}
  - {that: total.completed == 1000, variant: confirms}
  - {that: total.completed == 1000, variant: transactions}
  # A quorum queue syncs every message, whatever its flags.
  - {that: total.completed == 1000, variant: quorum}
