description: The same messages and bindings under each exchange type. Which queue gets what?
duration: 100s

exchanges:
  events: {type: topic, arguments: {alternate-exchange: unmatched}}
  unmatched: {type: fanout}
queues: {billing: {}, orders: {}, leftovers: {}}
bindings:
  # A headers exchange reads only the arguments; direct and topic, only the key; fanout, neither.
  - {source: events, destination: billing, routing_key: order.paid, arguments: {money: true}}
  - {source: events, destination: orders, routing_key: order.*, arguments: {region: eu}}
  - {source: unmatched, destination: leftovers}

x-event: &event {exchange: events, arrivals: constant}
producers:
  paid: {<<: *event, rate: 30/s, routing_key: order.paid, headers: {money: true, region: eu}}
  placed: {<<: *event, rate: 20/s, routing_key: order.placed, headers: {region: us}}
  signup: {<<: *event, rate: 10/s, routing_key: user.created, headers: {region: eu}}
consumers:
  billing: {queue: billing, service: 5ms}
  orders: {queue: orders, service: 5ms}
  leftovers: {queue: leftovers, service: 5ms}

variants:
  fanout: {exchanges.events.type: fanout}
  direct: {exchanges.events.type: direct}
  topic: {}
  headers: {exchanges.events.type: headers}
  topic-no-alternate: {exchanges.events.arguments: {}}

expect:
  # 3000 paid, 2000 placed and 1000 signups are sent.
  - {that: queues.billing.enqueued == 6000, variant: fanout}
  - {that: queues.orders.enqueued == 6000, variant: fanout}
  # To a direct exchange, * is only a character.
  - {that: queues.orders.enqueued == 0, variant: direct}
  - {that: queues.leftovers.enqueued == 3000, variant: direct}
  - {that: queues.billing.enqueued == 3000, variant: topic}
  - {that: queues.orders.enqueued == 5000, variant: topic}
  - {that: queues.leftovers.enqueued == 1000, variant: topic}
  - {that: queues.orders.enqueued == 4000, variant: headers}
  - {that: queues.leftovers.enqueued == 2000, variant: headers}
  # With no alternate exchange the signups vanish, and nobody is told.
  - {that: total.unroutable == 1000, variant: topic-no-alternate}
  - {that: producers.signup.returned == 0, variant: topic-no-alternate}
