# These test Python and a browser, so a sanitised build would only repeat them. Files share a test
# where that saves importing matplotlib and pandas again.
if(NOT BROKERSIM_SANITIZE)
  brokersim_pytest(figures test_figures.py test_sweep_figures.py test_plot_command.py)
  brokersim_pytest(python test_api.py test_server.py test_python_manual.py)
  brokersim_pytest(report test_report.py)
endif()
