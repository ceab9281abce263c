function(add_gpu_example name)
  tuff_add_program(example_${name} SOURCES ${name}.c SHADERS ${ARGN} LIBRARIES tuff)
  tuff_add_gpu_run(example_${name} example_${name})
endfunction()

add_gpu_example(compute square.comp)
add_gpu_example(triangle triangle.vert triangle.frag)
add_gpu_example(raytrace raytrace.rgen raytrace.rchit)
