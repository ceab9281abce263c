add_library(tuff_test_support STATIC gpu.c)
tuff_configure_target(tuff_test_support)
target_include_directories(tuff_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tuff_test_support PUBLIC tuff tuff_base cmocka::cmocka)
