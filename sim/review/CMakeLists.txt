brokersim_library(review COLD FOLDERS . PUBLIC brokersim::terminal)
