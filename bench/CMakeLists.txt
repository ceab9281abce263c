tuff_add_program(tuff_bench
  SOURCES
    check.c
    frames.c
    harness.c
    julia.c
    load_batch.c
    load_models.c
    long_batch.c
    main.c
    models.c
    pyrender.c
    rays.c
    robots.c
    stage.c
    views.c
    wide.c
  LIBRARIES tuff_cli_support tuff_io tuff_models tuff_programs tuff_render)
tuff_add_shaders(tuff_bench ${PROJECT_SOURCE_DIR}/examples/julia.comp)
tuff_embed_text(tuff_bench pyrender_peer.py)
add_dependencies(tuff_bench tuff_cli)
tuff_add_gpu_run(bench tuff_bench --tiny)

include(gpu_cases.cmake)
