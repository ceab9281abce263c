tuff_add_library(tuff_scene
  SOURCES bounds.c camera.c check.c find.c meshlet_chunk.c meshlets.c pose.c scene.c
  PUBLIC tuff_status
  PRIVATE tuff_base meshoptimizer::meshoptimizer)
