brokersim_tests(frameworks FOLDERS . LIBRARIES brokersim::scenario)
brokersim_pytest(frameworks_recorded test_recorded.py)
