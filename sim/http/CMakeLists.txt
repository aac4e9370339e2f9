brokersim_library(http COLD FOLDERS . PRIVATE Boost::headers fmt::fmt Threads::Threads)
