find_package(Catch2 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

brokersim_library(test_support COLD FOLDERS support PUBLIC Catch2::Catch2 fmt::fmt)
target_compile_definitions(brokersim_test_support PUBLIC BROKERSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(brokersim_test_support PRIVATE -O0)

# Clang 22 calls Catch2's __COUNTER__ an extension.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  target_compile_options(brokersim_test_support INTERFACE -Wno-c2y-extensions)
endif()

# brokersim_tests(NAME FOLDERS ... LIBRARIES ...): one Catch2 program, which is one CTest test.
function(brokersim_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES")
  brokersim_sources(sources ${arg_FOLDERS})
  add_executable(${name}_tests ${sources})
  brokersim_configure(${name}_tests)
  # Optimising the tests' own code would take longer than it saves.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE brokersim::test_support ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name}_tests)
  # CTest starts the costliest first, so that the short runs of the scenarios fill the end.
  set_tests_properties(${name} PROPERTIES COST 2)
endfunction()

# The first python3 on PATH is often not the one that has the system's packages.
if(NOT BROKERSIM_TEST_PYTHON)
  cmake_path(CONVERT "$ENV{PATH}:/usr/bin" TO_CMAKE_PATH_LIST folders)
  foreach(folder IN LISTS folders)
    execute_process(COMMAND ${folder}/python3 -c "import distributed, jinja2, jsonschema, matplotlib, pandas, pika, pip, pytest, yaml"
      RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(BROKERSIM_TEST_PYTHON ${folder}/python3 CACHE FILEPATH "The Python that runs tests" FORCE)
      break()
    endif()
  endforeach()
endif()
if(NOT BROKERSIM_TEST_PYTHON)
  message(FATAL_ERROR "The tests need python3-distributed, python3-jinja2, python3-jsonschema, "
    "python3-matplotlib, python3-pandas, python3-pika, python3-pip, python3-pytest and "
    "python3-yaml: install them, or configure with "
    "-DBUILD_TESTING=OFF")
endif()

# brokersim_pytest(NAME FILE...): one CTest test, which finds the program in $BROKERSIM.
function(brokersim_pytest name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_test(NAME ${name} COMMAND ${BROKERSIM_TEST_PYTHON} -B -m pytest -q ${ARGN})
  set_tests_properties(${name} PROPERTIES COST 1 ENVIRONMENT
    "BROKERSIM=$<TARGET_FILE:brokersim>;BROKERSIM_BUILD=${PROJECT_BINARY_DIR};CMAKE=${CMAKE_COMMAND}")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
