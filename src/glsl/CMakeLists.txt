find_package(glslang CONFIG REQUIRED)

# <tuff.glsl> is built in, so that programs need no installed header at run time.
set(header ${TUFF_SHADER_INCLUDE_DIR}/tuff.glsl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
file(CONFIGURE OUTPUT tuff_glsl_text.h CONTENT "static const unsigned char tuff_glsl_text[] = {${bytes} 0};\n")

tuff_add_library(tuff_glsl
  SOURCES compiler.c glsl.c sources.c
  PUBLIC tuff
  PRIVATE tuff_base glslang::glslang glslang::glslang-default-resource-limits)
target_include_directories(tuff_glsl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
