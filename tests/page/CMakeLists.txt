if(TARGET page AND NOT BROKERSIM_SANITIZE)
  brokersim_npm_packages(packages)
  add_custom_target(page_tests ALL DEPENDS ${packages}/.package-lock.json)
  add_test(NAME page COMMAND ${BROKERSIM_NODE} ${PROJECT_SOURCE_DIR}/analysis/page/scripts/test.js)
  set_tests_properties(page PROPERTIES COST 3 ENVIRONMENT
    "NODE_PATH=${packages};BROKERSIM=;BROKERSIM_BUILD=${PROJECT_BINARY_DIR};CMAKE=${CMAKE_COMMAND}")
endif()
