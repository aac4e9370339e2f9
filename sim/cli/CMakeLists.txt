brokersim_sources(sources .)
add_executable(brokersim ${sources})
brokersim_configure(brokersim)
set_target_properties(brokersim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(brokersim PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(brokersim PRIVATE BROKERSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(brokersim PRIVATE CLI11::CLI11 brokersim::capture brokersim::chaos brokersim::input
  brokersim::live brokersim::review brokersim::scenario brokersim::server
  brokersim::script brokersim::theory brokersim::terminal brokersim::playback brokersim::ui)
