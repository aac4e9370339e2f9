# Bundles the page into page/, beside the program. Nothing is written to the source tree.

find_program(BROKERSIM_NODE node)
find_program(BROKERSIM_NPM npm)
execute_process(COMMAND ${BROKERSIM_NODE} --print process.versions.node OUTPUT_VARIABLE node_version
  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT BROKERSIM_NPM OR NOT node_version VERSION_GREATER_EQUAL 18)
  message(WARNING "Node.js 18 or npm is missing, so `brokersim ui`, the management view and the "
    "picture in report.html are left out. Install nodejs and npm, or pass -DBROKERSIM_PAGE=OFF.")
  return()
endif()

# brokersim_npm_packages(VARIABLE OPTION...): a node_modules in the calling folder's build.
function(brokersim_npm_packages variable)
  set(packages ${CMAKE_CURRENT_BINARY_DIR}/node_modules)
  set(manifest package.json package-lock.json .npmrc)
  list(TRANSFORM manifest PREPEND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/)
  add_custom_command(OUTPUT ${packages}/.package-lock.json
    COMMAND ${CMAKE_COMMAND} -E copy ${manifest} .
    COMMAND ${BROKERSIM_NPM} ci ${ARGN} --prefer-offline --loglevel=error
    DEPENDS ${manifest}
    COMMENT "Fetching the page's packages with npm (-DBROKERSIM_PAGE=OFF builds without the page)"
    VERBATIM)
  set(${variable} ${packages} PARENT_SCOPE)
endfunction()

# Only what bundling needs is installed here: the linters and the tests have their own copy.
brokersim_npm_packages(packages --omit=dev)

set(page ${PROJECT_BINARY_DIR}/page)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* public/*)
add_custom_command(OUTPUT ${page}/app.js
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${packages}
    ${BROKERSIM_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/bundle.js ${page}
  DEPENDS ${packages}/.package-lock.json ${sources} bundle.js tsconfig.json ../brokersim/labels.json
  COMMENT "Bundling the page"
  VERBATIM)
add_custom_target(page ALL DEPENDS ${page}/app.js)
add_dependencies(brokersim page)

install(DIRECTORY ${page} DESTINATION ${CMAKE_INSTALL_DATADIR}/brokersim)
