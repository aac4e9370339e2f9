cmake_minimum_required(VERSION 3.22)
project(brokersim VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A discrete-event simulator and benchmark harness for RabbitMQ")

option(BUILD_TESTING "Build the tests" ON)
option(BROKERSIM_BENCHMARKS "Build the benchmarks" OFF)
option(BROKERSIM_LIVE "Build `live` and `calibrate`, if OpenSSL is installed" ON)
option(BROKERSIM_PAGE "Build the interactive page with npm, if it is installed" ON)
option(BROKERSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BROKERSIM_WERROR "Treat compiler warnings as errors" OFF)
option(BROKERSIM_UNITY "Compile each library as one unit: quicker to build and to run" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)

add_subdirectory(engine)
add_subdirectory(sim)
add_subdirectory(bench/live)
include(cmake/command_help.cmake)
include(cmake/install.cmake)

if(BROKERSIM_PAGE)
  add_subdirectory(analysis/page)
endif()

if(BROKERSIM_BENCHMARKS)
  add_subdirectory(bench)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
