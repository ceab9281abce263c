foreach(name bounds_cameras check meshlets)
  tuff_add_test(scene_${name} SOURCES ${name}.c LIBRARIES tuff_models)
endforeach()
