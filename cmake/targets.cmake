# How every target of the project is compiled.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

function(brokersim_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # Fused multiply-adds would make a seed give other results on other processors.
  target_compile_options(${target} PRIVATE -ffp-contract=off
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers $<$<BOOL:${BROKERSIM_WERROR}>:-Werror>)
  # Clang warns of libstdc++ 12's own stable_sort.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  # On units of this size, GCC would spend a tenth of its time collecting its garbage.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BROKERSIM_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(BROKERSIM_SANITIZE)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    # The tests start the program thousands of times, and relocating it would slow each start.
    target_link_options(${target} PUBLIC -fsanitize=address,undefined -no-pie)
  endif()
endfunction()

# Every .cpp file in and below the folders.
function(brokersim_sources result)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# brokersim_library(NAME FOLDERS ... [PUBLIC ...] [PRIVATE ...] [COLD])
# COLD marks code that no message passes through, where a quick build matters more than speed.
function(brokersim_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD" "" "FOLDERS;PUBLIC;PRIVATE")
  brokersim_sources(sources ${arg_FOLDERS})
  add_library(brokersim_${name} STATIC ${sources})
  add_library(brokersim::${name} ALIAS brokersim_${name})
  brokersim_configure(brokersim_${name})
  target_link_libraries(brokersim_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_COLD)
    target_compile_options(brokersim_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  else()
    # Vector loads of structs that were just written field by field stall the processor.
    target_compile_options(brokersim_${name} PRIVATE $<$<CONFIG:Release>:-O2 -fno-tree-vectorize>)
    # Long tests would crawl under sanitizers. All other code is left at -O0, which builds sooner.
    target_compile_options(brokersim_${name} PRIVATE $<$<BOOL:${BROKERSIM_SANITIZE}>:-Og>)
    # GCC would guess that the engine's observer is the base class, the only one it can see.
    target_compile_options(brokersim_${name} PRIVATE
      $<$<CXX_COMPILER_ID:GNU>:-fno-devirtualize-speculatively>)
  endif()
endfunction()

# brokersim_second_unit(NAME FOLDER...): that library's files in the folders are compiled apart from
# its others, so that a change rebuilds less.
function(brokersim_second_unit name)
  get_target_property(all brokersim_${name} SOURCES)
  brokersim_sources(second ${ARGN})
  set_source_files_properties(${all} PROPERTIES UNITY_GROUP first)
  set_source_files_properties(${second} PROPERTIES UNITY_GROUP second)
  set_target_properties(brokersim_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()
