find_package(PNG REQUIRED)

add_library(tuff_models STATIC demo.c julia.c model.c save.c shapes.c)
tuff_configure_target(tuff_models)
target_include_directories(tuff_models PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(tuff_models PUBLIC tuff_base tuff_scene PRIVATE PkgConfig::cli_jansson PNG::PNG)

tuff_add_program(demo_model SOURCES main.c LIBRARIES tuff_models)
