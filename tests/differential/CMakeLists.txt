brokersim_pytest(layouts test_layouts.py)
