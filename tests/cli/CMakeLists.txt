brokersim_pytest(commands test_commands.py)
brokersim_pytest(errors test_errors.py)
brokersim_pytest(result_folders test_result_folders.py)
brokersim_pytest(topology_forms test_topology_forms.py)
