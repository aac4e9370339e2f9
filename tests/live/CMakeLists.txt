# What needs a broker is in on_broker, for `./dev test-live`.
brokersim_pytest(live_without_broker test_without_broker.py)
brokersim_pytest(validate_cluster test_validate_cluster.py)
