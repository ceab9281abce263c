function(add_gpu_example name)
  tuff_add_program(example_${name} SOURCES ${name}.c SHADERS ${ARGN} LIBRARIES tuff)
  tuff_add_gpu_run(example_${name} example_${name})
endfunction()

add_gpu_example(compute square.comp)
add_gpu_example(emulator guest.vert guest.frag)
add_gpu_example(triangle triangle.vert triangle.frag)
add_gpu_example(raytrace raytrace.rgen raytrace.rchit)

# These need a display, so tests/present runs them.
find_package(glfw3 3.4 CONFIG QUIET)
if(glfw3_FOUND)
  tuff_add_program(example_window SOURCES window.c SHADERS cube.vert cube.frag LIBRARIES tuff glfw)
endif()
find_package(SDL3 CONFIG QUIET)
if(SDL3_FOUND)
  tuff_add_program(example_two_windows SOURCES two_windows.c LIBRARIES tuff SDL3::SDL3)
endif()
