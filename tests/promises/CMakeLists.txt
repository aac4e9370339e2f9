brokersim_pytest(promises test_promises.py)
