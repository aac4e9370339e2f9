find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_file(BROKERSIM_AMQP_SPEC amqp0-9-1.stripped.extended.xml
  PATH_SUFFIXES share/amqp/specs/0-9-1-rabbit DOC "AMQP 0-9-1 with RabbitMQ's extensions, in XML")
if(NOT BROKERSIM_AMQP_SPEC)
  message(FATAL_ERROR "The build needs AMQP's specification: install amqp-specs, or give "
    "-DBROKERSIM_AMQP_SPEC the path of amqp0-9-1.stripped.extended.xml")
endif()

# This is done here, not in the build, so that clang-tidy finds the header too.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS generate.py extensions.xml)
execute_process(COMMAND ${Python3_EXECUTABLE} generate.py ${BROKERSIM_AMQP_SPEC} extensions.xml
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} OUTPUT_VARIABLE header COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT generated/amqp_spec.hpp CONTENT "${header}" @ONLY)

brokersim_library(wire FOLDERS . PUBLIC brokersim::engine PRIVATE brokersim::input fmt::fmt)
target_include_directories(brokersim_wire SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
