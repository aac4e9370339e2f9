description: With Khepri even transient exchanges survive a restart, and still count as transient.
broker: {version: "3.13"}
steps:
  - exchange.declare: {exchange: lasting, type: direct, durable: true}
  - exchange.declare: {exchange: passing, type: direct}
  - broker.restart: {}
  - exchange.declare: {exchange: lasting, passive: true}
  - exchange.declare: {exchange: passing, passive: true}
  - exchange.declare: {exchange: passing, type: direct, durable: true}
