# One library with the metrics, so that the compiler sees the whole hot path at once.
brokersim_library(model FOLDERS . ../metrics PUBLIC brokersim::kernel brokersim::scenario
  PRIVATE fmt::fmt)

# Most runs never enter this code.
brokersim_second_unit(model cluster log profile relay)
