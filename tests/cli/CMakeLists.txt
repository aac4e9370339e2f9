brokersim_pytest(commands test_commands.py)
brokersim_pytest(errors test_errors.py)
