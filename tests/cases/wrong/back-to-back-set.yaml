# One burst follows another. Each holds for its own ten seconds, and then the scenario's rate returns.
duration: 100s
replications: 1
queues: {q: {}}
producers: {p: {routing_key: q, rate: 10/s, arrivals: constant}}
consumers: {c: {queue: q}}
timeline:
  - {at: 10s, set: {producers.p.rate: 100/s}, for: 10s}
  - {at: 20s, set: {producers.p.rate: 200/s}, for: 10s}
expect:
  - {that: total.generated == 2000, from: 20s, to: 30s}
  - {that: total.generated == 500, from: 50s}
