description: An autoscaler sees no ready messages and stops the busy workers. Does a job ever end?
duration: 15min

queues:
  videos: {}
producers:
  upload: {routing_key: videos, messages: 4, work: 5min}
consumers:
  encoders:
    queue: videos
    prefetch: 1
    grace: 20s
    autoscale: {min: 0, max: 4, metric: ready, target: 1, interval: 30s, cooldown: 1min}

variants:
  count-ready: {}
  count-unacked-too: {consumers.encoders.autoscale.metric: total}
  long-grace: {consumers.encoders.grace: 10min}

expect:
  # The workers start at 30s and empty the queue. At 90s they are told to stop, at 110s they are
  # killed, and at 120s it all begins again: nine more times in 15min.
  - {that: total.completed == 0, variant: count-ready}
  - {that: queues.videos.redelivered == 36, variant: count-ready}
  # Either cure lets the first try run its 5min.
  - {that: total.last_completion_s == 330s, variant: count-unacked-too}
  - {that: total.last_completion_s == 330s, variant: long-grace}
  - {that: total.duplicates == 0, variant: long-grace}
  - {that: queues.videos.redelivered == 0, variant: long-grace}
