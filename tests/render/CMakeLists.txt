add_library(tuff_test_stage STATIC stage.c)
tuff_configure_target(tuff_test_stage)
target_link_libraries(tuff_test_stage PUBLIC tuff_render tuff_models tuff_test_support)

set(topics arrays assets culling destinations edits lenses lighting live materials multisampling pictures post raster
           requests sensors tracing transparency)
foreach(topic IN LISTS topics)
  tuff_add_test(render_${topic} SOURCES ${topic}.c LIBRARIES tuff_test_stage)
endforeach()

tuff_add_test(render_lobes SOURCES lobes.c LIBRARIES tuff_test_support)
tuff_add_shaders(test_render_lobes lobes.comp INCLUDES ${PROJECT_SOURCE_DIR}/src)

# The layout test is compiled from the offsets in the renderer's own SPIR-V.
get_target_property(shaders tuff_render SOURCES)
list(FILTER shaders INCLUDE REGEX "_shaders/")
list(TRANSFORM shaders REPLACE "\\.h$" ".spv")
tuff_add_program(list_offsets SOURCES list_offsets.c LIBRARIES tuff_base)
set_target_properties(list_offsets PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT shader_offsets.inc COMMAND list_offsets shader_offsets.inc ${shaders} DEPENDS tuff_render)
tuff_add_test(render_layout SOURCES layout.c ${CMAKE_CURRENT_BINARY_DIR}/shader_offsets.inc LIBRARIES tuff_test_support)
target_include_directories(test_render_layout PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
include(tracing.cmake)
include(other_gpus.cmake)
