if(NOT TARGET tuff_cli)
  return()
endif()

tuff_add_program(tuff_bench
  SOURCES
    check.c
    frames.c
    harness.c
    main.c
    models.c
    stage.c
    wide.c
  LIBRARIES tuff_cli_support tuff_io tuff_models tuff_programs tuff_render)
add_dependencies(tuff_bench tuff_cli)
tuff_add_gpu_run(bench tuff_bench --tiny)
