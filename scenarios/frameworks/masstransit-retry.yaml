description: Should a MassTransit consumer retry with UseMessageRetry or with UseDelayedRedelivery?
duration: 4min
sample_interval: 1s
producers:
  healthy: {routing_key: submit-order, rate: 50/s, work: 20ms}
  failing: {routing_key: submit-order, poison: 100%, rate: 1/s, arrivals: constant, work: 20ms, start: 10s, stop: 42s}
consumers:
  endpoint:
    queue: submit-order
    framework: masstransit

variants:
  message-retry:
    consumers.endpoint.framework.masstransit.UseMessageRetry: {Intervals: [5s, 15s, 30s]}
  delayed-redelivery:
    consumers.endpoint.framework.masstransit.UseDelayedRedelivery: {Intervals: [5s, 15s, 30s]}
  no-retry: {}

expect:
  # A failing message keeps one of the endpoint's 16 places for 50s. The 32 fill them twice over, so
  # the healthy message that follows the last, at 41s, waits until 10 + 2 * 50s.
  - {that: producers.healthy.latency_ms.max > 65s, variant: message-retry}
  - {that: producers.healthy.latency_ms.max < 75s, variant: message-retry}
  # In the delayed exchange it keeps none, and is tried just as often.
  - {that: producers.healthy.latency_ms.max < 25ms, variant: delayed-redelivery}
  - {that: consumers.endpoint.failed == 128, variant: message-retry}
  - {that: consumers.endpoint.failed == 128, variant: delayed-redelivery}
  - queues.submit-order_error.ready.final == 32
