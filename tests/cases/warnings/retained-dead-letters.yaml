# warns: unstable
# The queue keeps each dead letter until a target confirms it, and there is no target.
duration: 2min
replications: 1
exchanges: {dead: {type: fanout}}
queues:
  q:
    arguments:
      x-queue-type: quorum
      x-overflow: reject-publish
      x-dead-letter-strategy: at-least-once
      x-dead-letter-exchange: dead
producers: {p: {routing_key: q, rate: 20/s}}
consumers: {c: {queue: q, service: 1ms, failure: {chance: 50%}, on_failure: reject}}
