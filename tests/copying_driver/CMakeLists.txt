# docs/contributing.md says how to put this driver in front of a GPU's.
if(NOT TARGET test_present_windows)
  return()
endif()
add_library(copying_driver MODULE driver.c)
tuff_configure_target(copying_driver)
target_include_directories(copying_driver PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(copying_driver SYSTEM PRIVATE ${TUFF_XCB_INCLUDE_DIR})
target_link_libraries(copying_driver PRIVATE tuff_base tuff_gpu_headers ${TUFF_XCB_LIBRARY})
set(manifest ${PROJECT_BINARY_DIR}/share/copying_driver.json)
file(CONFIGURE OUTPUT ${manifest} CONTENT [[
{"file_format_version": "1.0.0", "ICD": {"library_path": "../lib/libcopying_driver.so", "api_version": "1.4.0"}}
]])

add_test(NAME present_by_copying COMMAND test_present_windows)
set_tests_properties(present_by_copying PROPERTIES
  ENVIRONMENT "VK_DRIVER_FILES=${manifest};TUFF_REAL_DRIVER=libvulkan_lvp.so")
