tuff_add_library(tuff_glsl
  SOURCES compiler.c glsl.c sources.c
  PUBLIC tuff
  PRIVATE tuff_base glslang::glslang glslang::glslang-default-resource-limits)

# Built in, so that programs need no installed header at run time.
tuff_embed_text(tuff_glsl ${TUFF_SHADER_INCLUDE_DIR}/tuff.glsl)
