# The manual page and the shells' completions, which the program prints from its own options.

# brokersim_printed_file(NAME DESTINATION ARGUMENT...)
function(brokersim_printed_file name destination)
  set(file ${PROJECT_BINARY_DIR}/help/${name})
  add_custom_command(OUTPUT ${file} DEPENDS brokersim COMMAND brokersim ${ARGN} > ${file})
  target_sources(command_help PRIVATE ${file})
  install(FILES ${file} DESTINATION ${destination} OPTIONAL)
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/help)
add_custom_target(command_help ALL)
brokersim_printed_file(brokersim.1 ${CMAKE_INSTALL_MANDIR}/man1 man)
brokersim_printed_file(brokersim ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
brokersim_printed_file(_brokersim ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions completion zsh)
brokersim_printed_file(brokersim.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completion fish)
