tuff_add_test(glsl_compile SOURCES compile.c LIBRARIES tuff_driver tuff_glsl)
tuff_add_test(glsl_cache SOURCES cache.c LIBRARIES tuff_driver tuff_glsl tuff_test_support)
