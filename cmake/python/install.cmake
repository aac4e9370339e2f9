# The Python package. It lies beside the scripts that the program runs, and a link makes it known
# to Python. pip_backend.py makes a wheel of the same files.

install(DIRECTORY analysis/brokersim DESTINATION ${share}/analysis PATTERN __pycache__ EXCLUDE)
install(FILES analysis/dask_sweep.py analysis/plot.py analysis/plot_fit.py
  DESTINATION ${share}/analysis)
foreach(name drawing entry figures report results)
  install(FILES cmake/python/former_module.py DESTINATION ${share}/analysis RENAME ${name}.py)
endforeach()

# Debian's python3 looks here under /usr, whatever its version.
set(site lib/python3/dist-packages)
file(RELATIVE_PATH package_from_site ${CMAKE_INSTALL_PREFIX}/${site}
  ${CMAKE_INSTALL_FULL_DATADIR}/brokersim/analysis/brokersim)
# With the wheel's own version, pip would skip a virtual environment that can see this copy.
set(python_version ${PROJECT_VERSION}+system)
configure_file(cmake/python/METADATA python/METADATA @ONLY)
file(CREATE_LINK ${package_from_site} ${PROJECT_BINARY_DIR}/python/brokersim SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/python/brokersim DESTINATION ${site})
install(FILES ${PROJECT_BINARY_DIR}/python/METADATA cmake/python/entry_points.txt
  DESTINATION ${site}/brokersim-${python_version}.dist-info)

set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
  ${CMAKE_CURRENT_LIST_DIR}/postinst ${CMAKE_CURRENT_LIST_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
