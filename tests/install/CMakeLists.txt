foreach(route fetch_content find_package tarball)
  tuff_add_gpu_run(install_${route} ${CMAKE_CURRENT_SOURCE_DIR}/route ${route} ${PROJECT_BINARY_DIR})
  # cmake --install writes its list of files into the build folder.
  set_tests_properties(install_${route} PROPERTIES LABELS install RESOURCE_LOCK install)
endforeach()
add_test(NAME install_missing_packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/route missing_packages ${PROJECT_BINARY_DIR})
set_tests_properties(install_missing_packages PROPERTIES LABELS install)
