# A dead letter that is refused again and again is still held, so it is not discarded.
duration: 1h
replications: 1
queues:
  a: {type: quorum, arguments: {x-message-ttl: 1000, x-dead-letter-exchange: '', x-dead-letter-routing-key: b, x-dead-letter-strategy: at-least-once, x-overflow: reject-publish}}
  b: {arguments: {x-max-length: 0, x-overflow: reject-publish-dlx}}
producers: {p: {routing_key: a, messages: 1}}
expect: [total.discarded == 0, total.unfinished == 1]
