if(BROKERSIM_LIVE AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  find_package(OpenSSL 3)
endif()

if(BROKERSIM_LIVE AND OPENSSL_FOUND)
  find_package(Boost REQUIRED)
  find_package(Eigen3 3.4 REQUIRED NO_MODULE)
  find_package(fmt REQUIRED)
  find_package(Threads REQUIRED)
  brokersim_library(live COLD FOLDERS amqp calibrate run PUBLIC brokersim::experiment
    PRIVATE brokersim::http brokersim::terminal brokersim::wire Boost::headers Eigen3::Eigen fmt::fmt
    OpenSSL::SSL Threads::Threads)
  add_subdirectory(../cluster ${PROJECT_BINARY_DIR}/bench/cluster)
  add_subdirectory(../serve ${PROJECT_BINARY_DIR}/bench/serve)
else()
  message(STATUS "Without OpenSSL: `live` and `calibrate` will say what to install")
  brokersim_library(live COLD FOLDERS absent PUBLIC brokersim::experiment)
endif()
