brokersim_library(kernel FOLDERS . PRIVATE Boost::headers)
