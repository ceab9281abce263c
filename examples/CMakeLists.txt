tuff_add_program(example_julia SOURCES julia.c SHADERS julia.comp LIBRARIES tuff tuff_io)
tuff_add_program(example_render SOURCES render.c LIBRARIES tuff_io tuff_render)
tuff_add_program(example_live_scene SOURCES live_scene.c LIBRARIES tuff_io tuff_render m)
