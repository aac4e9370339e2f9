find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)

# yaml-cpp 0.8 put its target in a namespace.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

foreach(folder kernel input wire scenario script model experiment chaos results terminal playback ui
  review theory capture serve http cli)
  add_subdirectory(${folder})
endforeach()
