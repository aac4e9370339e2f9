# The half of `./dev validate-cluster` that reads scenarios and plays clients. It is not installed.
add_executable(cluster_player cluster_player.cpp)
brokersim_configure(cluster_player)
target_compile_options(cluster_player PRIVATE -O0)
target_link_libraries(cluster_player PRIVATE brokersim::live brokersim::results fmt::fmt)
if(NOT BUILD_TESTING)
  set_target_properties(cluster_player PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
