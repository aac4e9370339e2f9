description: A sale multiplies traffic by 20. How deep is the backlog, and what would RPC have done?
duration: 4min
sample_interval: 2s

queues:
  orders: {}
producers:
  shop:
    routing_key: orders
    rate: [{for: 30s, rate: 10/s}, {for: 1min, rate: 200/s}, {rate: 10/s}]
    confirms: true
    network: {latency: 1ms}
consumers:
  workers: {queue: orders, count: 10, prefetch: 1, service: 100ms}  # 100/s

variants:
  queue: {}
  25-workers: {consumers.workers.count: 25}
  rpc: {producers.shop.rpc: {timeout: 2s}}  # the customer waits for the worker's answer

expect:
  # 100/s too many for a minute is 6000, which then drains at 90/s: it is gone at 90 + 67s.
  - {that: queues.orders.ready.max > 5700, variant: queue}
  - {that: queues.orders.ready.max < 6500, variant: queue}
  - {that: queues.orders.ready.final > 300, to: 150s, variant: queue}
  - {that: queues.orders.ready.max < 5, from: 165s, variant: queue}
  # The shop has its confirm in one round trip all along.
  - {that: producers.shop.confirm_ms.max == 2ms, variant: queue}
  # 25 workers take the peak at 80% load.
  - {that: total.latency_ms.p99 < 200ms, variant: 25-workers}
  # Answers take over 2s once 190 are waiting: from 2s into the sale until 65s after it, which is
  # 58 * 200 + 65 * 10 = 12250 callers.
  - {that: producers.shop.rpc_timeouts > 11900, variant: rpc}
  - {that: producers.shop.rpc_timeouts < 12600, variant: rpc}
