find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(check Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check.py $<TARGET_FILE:brokersim>
  ${CMAKE_CURRENT_SOURCE_DIR}/cases)
add_test(NAME conformance COMMAND ${check})
add_test(NAME conformance_on_one_node COMMAND ${check} --nodes 1)
add_test(NAME conformance_on_three_nodes COMMAND ${check} --nodes 3)
