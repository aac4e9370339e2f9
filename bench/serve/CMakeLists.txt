# The client of `./dev bench serve`. It is not installed.
add_executable(serve_load EXCLUDE_FROM_ALL serve_load.cpp)
brokersim_configure(serve_load)
target_link_libraries(serve_load PRIVATE brokersim::live brokersim::wire fmt::fmt)
