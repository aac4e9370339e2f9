find_package(PkgConfig REQUIRED)
pkg_check_modules(MD REQUIRED IMPORTED_TARGET GLOBAL libmd)

brokersim_library(serve FOLDERS broker PUBLIC brokersim::model PRIVATE Boost::headers fmt::fmt)
brokersim_library(access COLD FOLDERS access PUBLIC brokersim::engine
  PRIVATE fmt::fmt PkgConfig::MD)
brokersim_library(amqp FOLDERS amqp PUBLIC brokersim::serve brokersim::access
  PRIVATE brokersim::wire Boost::headers fmt::fmt Threads::Threads)
brokersim_library(management COLD FOLDERS management PUBLIC brokersim::amqp brokersim::http
  PRIVATE brokersim::wire fmt::fmt nlohmann_json::nlohmann_json)
brokersim_library(server COLD FOLDERS server PUBLIC brokersim::serve
  PRIVATE brokersim::management Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
