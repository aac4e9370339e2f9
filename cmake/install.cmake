# What `cmake --install` and the Debian package hold.

# The program, and the files that come with it, under the names that they have here.
set(share ${CMAKE_INSTALL_DATADIR}/brokersim)
install(TARGETS brokersim)
install(DIRECTORY docs examples scenarios DESTINATION ${share})
include(cmake/python/install.cmake)

# It finds them relative to itself, so that a prefix can be moved.
file(RELATIVE_PATH share_from_program ${CMAKE_INSTALL_FULL_BINDIR}
  ${CMAKE_INSTALL_FULL_DATADIR}/brokersim)
target_compile_definitions(brokersim PRIVATE BROKERSIM_SHARE_FROM_PROGRAM="${share_from_program}"
  BROKERSIM_SOURCE_TREE="${PROJECT_SOURCE_DIR}")

# The engine as a library. docs/library.md says what of these headers is promised.
set(headers
  broker.hpp explanation.hpp observer.hpp outbox.hpp settings.hpp version.hpp
  amqp/ids.hpp amqp/message.hpp amqp/methods.hpp amqp/result.hpp amqp/table.hpp
  cluster/placement_settings.hpp core/id.hpp core/time.hpp routing/exchange_type.hpp)
set(staged ${PROJECT_BINARY_DIR}/include/brokersim)
file(CONFIGURE OUTPUT ${staged}/engine.hpp
  CONTENT "#pragma once\n\n#include \"brokersim/engine/broker.hpp\"\n")
foreach(header IN LISTS headers)
  # "engine/..." could be the name of a user's own header.
  file(READ engine/${header} text)
  string(REPLACE "#include \"engine/" "#include \"brokersim/engine/" text "${text}")
  file(CONFIGURE OUTPUT ${staged}/engine/${header} CONTENT "@text@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS engine/${header})
endforeach()
install(DIRECTORY ${staged} TYPE INCLUDE)

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/brokersim)
set_target_properties(brokersim_engine PROPERTIES EXPORT_NAME engine)
install(TARGETS brokersim_engine EXPORT brokersim-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT brokersim-targets NAMESPACE brokersim:: DESTINATION ${package})
write_basic_package_version_file(brokersim-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/brokersim-config.cmake ${PROJECT_BINARY_DIR}/brokersim-config-version.cmake
  DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The brokersim project")
set(CPACK_PACKAGE_DESCRIPTION "Runs RabbitMQ topologies and their clients under a virtual clock.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libcurl4, python3 (>= 3.10), python3-jinja2, python3-matplotlib, python3-pandas")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "python3-distributed, python3-pytest, fonts-noto-cjk, libfmt-dev, libpcre2-dev, pkg-config")
include(CPack)
