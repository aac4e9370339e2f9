brokersim_pytest(sweep test_sweep.py)
brokersim_pytest(tune test_tune.py)
brokersim_pytest(precision test_precision.py)
# These are long, or start Dask, and those above take a sanitised build through the same code.
if(NOT BROKERSIM_SANITIZE)
  brokersim_pytest(same_summary test_same_summary.py)
  brokersim_pytest(statistics test_statistics.py)
endif()
