brokersim_library(serve FOLDERS broker PUBLIC brokersim::model PRIVATE Boost::headers fmt::fmt)
