# warns: unfinished with 100 messages
# Nobody reads the queue that holds the batch, but its TTL will pass the messages on.
duration: 10s
replications: 1
queues:
  wait: {arguments: {x-message-ttl: 1min, x-dead-letter-exchange: "", x-dead-letter-routing-key: q}}
  q: {}
producers: {p: {routing_key: wait, messages: 100}}
consumers: {c: {queue: q}}
