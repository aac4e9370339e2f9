cmake_minimum_required(VERSION 3.22)
project(prefix_exchange LANGUAGES CXX)

find_package(brokersim 0.1 REQUIRED)
add_executable(prefix_exchange main.cpp)
target_link_libraries(prefix_exchange PRIVATE brokersim::engine)
