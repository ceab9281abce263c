add_library(tuff_ray_probes STATIC probes.c)
tuff_configure_target(tuff_ray_probes)
target_link_libraries(tuff_ray_probes PUBLIC tuff_test_support)
tuff_add_shaders(tuff_ray_probes probe.rgen probe.rchit probe.rahit probe.rmiss sphere.rint probe.comp)

tuff_add_test(ray_structures SOURCES structures.c LIBRARIES tuff_ray_probes m)
tuff_add_test(ray_pipelines SOURCES pipelines.c SHADERS nested.rchit double.rcall LIBRARIES tuff_ray_probes tuff_programs m)
tuff_add_test(ray_misuse SOURCES misuse.c LIBRARIES tuff_ray_probes)
