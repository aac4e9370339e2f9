# One in a hundred is discarded. A share set against a count means a share of the messages generated.
duration: 10min
queues: {q: {}}
producers: {p: {routing_key: q, rate: 50/s, poison: 1%}}
consumers: {c: {queue: q, prefetch: 10, service: 1ms, on_failure: reject}}
expect: [total.discarded < 5%, total.discarded > 0.5%]
