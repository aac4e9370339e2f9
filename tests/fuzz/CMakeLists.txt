# `./dev fuzz` builds these, with Clang. What they find becomes a test of the parser at fault.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=fuzzer-no-link")
  return()
endif()

find_package(Boost REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  brokersim_configure(fuzz_${name})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE brokersim::amqp brokersim::scenario brokersim::script
    brokersim::wire Boost::headers)
endforeach()
