# A spreadsheet's last row is no sample. It is skipped, and a warning says so.
duration: 100s
replications: 1
queues: {a: {}}
producers: {p: {routing_key: a, rate: 2/s, work: {samples: total-row.csv}}}
consumers: {c: {queue: a, concurrency: 50}}
