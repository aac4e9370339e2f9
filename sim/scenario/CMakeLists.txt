find_package(date REQUIRED)
find_path(LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)

brokersim_library(scenario COLD FOLDERS .
  PUBLIC brokersim::engine brokersim::input brokersim::kernel
  PRIVATE date::date nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp ${LIBCSV_LIBRARY})
brokersim_second_unit(scenario frameworks load)
target_include_directories(brokersim_scenario SYSTEM PRIVATE ${LIBCSV_INCLUDE_DIR})

# The shipped profile is part of the program, since even a run without a profile is judged by it.
set(profile profiles/rabbitmq-4.2.5.yaml)
file(READ ${profile} text)
file(CONFIGURE OUTPUT shipped_profile.inc CONTENT "R\"yaml(@text@)yaml\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profile})
target_include_directories(brokersim_scenario PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Each file of that folder is a framework, so adding one touches nothing else.
file(GLOB frameworks CONFIGURE_DEPENDS frameworks/known/*.cpp)
foreach(framework IN LISTS frameworks)
  cmake_path(GET framework STEM name)
  string(APPEND declarations "namespace ${name} { Framework describe(); }\n")
  string(APPEND descriptions "${name}::describe(), ")
endforeach()
configure_file(frameworks/known_frameworks.hpp.in known_frameworks.hpp @ONLY)
