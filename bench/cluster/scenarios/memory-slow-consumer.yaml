description: A slow consumer lets 40 kB messages pile up in a quorum queue. Another publisher uses a classic queue.
duration: 90s
cluster: {nodes: [a, b, c]}
broker: {memory_limit: 80MB}
queues: {images: {type: quorum, node: b}, mail: {node: c}}
producers:
  upload: {routing_key: images, nodes: [b], rate: 70/s, arrivals: constant, stop: 40s, size: 40kB, persistent: true, confirms: {window: 30}}
  mailer: {routing_key: mail, nodes: [c], rate: 10/s, arrivals: constant, stop: 80s, size: 200, confirms: true}
consumers:
  resize: {queue: images, nodes: [a], prefetch: 5, service: 50ms}
  mail: {queue: mail, nodes: [c], prefetch: 10}
