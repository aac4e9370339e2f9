# The cluster's tests take a sanitised build through the same search.
if(NOT BROKERSIM_SANITIZE)
  brokersim_pytest(chaos test_chaos.py)
endif()
