brokersim_pytest(cases test_cases.py)
