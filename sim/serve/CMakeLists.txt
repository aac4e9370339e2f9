brokersim_library(serve FOLDERS broker PUBLIC brokersim::model PRIVATE Boost::headers fmt::fmt)
brokersim_library(amqp FOLDERS amqp PUBLIC brokersim::serve
  PRIVATE brokersim::wire Boost::headers fmt::fmt Threads::Threads)
