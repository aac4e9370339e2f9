if(NOT BROKERSIM_SANITIZE)
  brokersim_pytest(architecture test_layers.py)
endif()
