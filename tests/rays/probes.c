#include "probes.h"

#include <string.h>

#include "probe.comp.h"
#include "probe.rahit.h"
#include "probe.rchit.h"
#include "probe.rgen.h"
#include "probe.rmiss.h"
#include "sphere.rint.h"

tuff_ray_desc probe_desc(void) {
    static const tuff_shader miss = TUFF_SHADER(probe_rmiss_spv);
    static const tuff_hit_group groups[] = {
        {.closest_hit = TUFF_SHADER(probe_rchit_spv), .any_hit = TUFF_SHADER(probe_rahit_spv)},
        {.closest_hit = TUFF_SHADER(probe_rchit_spv), .intersection = TUFF_SHADER(sphere_rint_spv)}};
    return (tuff_ray_desc){.name = "probe",
                           .generation = TUFF_SHADER(probe_rgen_spv),
                           .misses = &miss,
                           .miss_count = 1,
                           .hit_groups = groups,
                           .hit_group_count = 2};
}

tuff_compute_desc probe_query_desc(void) {
    return (tuff_compute_desc){.shader = TUFF_SHADER(probe_comp_spv)};
}

tuff_device *probe_device(void) {
    tuff_device *device = test_gpu();
    test_gpu_need(device, TUFF_FEATURE_RAY_TRACING);
    return device;
}

tuff_memory probe_upload(tuff_device *device, const void *data, uint64_t size) {
    tuff_memory memory = tuff_malloc(device, size, TUFF_MEMORY_GPU);
    assert_ok(tuff_upload(device, memory.gpu, data, size).status);
    return memory;
}

tuff_geometry probe_triangle(tuff_device *device) {
    const float vertices[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    return (tuff_geometry){.count = 1, .vertices = probe_upload(device, vertices, sizeof vertices).gpu};
}

tuff_blas probe_blas(tuff_device *device, const tuff_blas_desc *desc) {
    tuff_blas blas = tuff_blas_create(device, desc);
    assert_made(blas);
    tuff_cmd *cmd = tuff_cmd_begin(device, TUFF_QUEUE_COMPUTE);
    tuff_cmd_build_blases(cmd, &blas, 1);
    assert_ok(test_run(device, cmd));
    return blas;
}

tuff_blas probe_triangle_blas(tuff_device *device) {
    tuff_geometry triangle = probe_triangle(device);
    return probe_blas(device, &(tuff_blas_desc){.geometries = &triangle, .geometry_count = 1});
}

tuff_tlas probe_tlas(tuff_device *device, const tuff_ray_instance *instances, uint32_t count) {
    tuff_tlas tlas = tuff_tlas_create(
        device, &(tuff_tlas_desc){.instances = instances, .instance_count = count, .refittable = true});
    assert_made(tlas);
    tuff_cmd *cmd = tuff_cmd_begin(device, TUFF_QUEUE_COMPUTE);
    tuff_cmd_build_tlases(cmd, &tlas, 1);
    assert_ok(test_run(device, cmd));
    return tlas;
}

tuff_ray_instance probe_place(tuff_blas blas, float x, float y, float z) {
    return (tuff_ray_instance){blas, .transform = {{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}};
}

void probe_trace(tuff_device *device, tuff_cmd *cmd, probe_args args, const probe_ray *rays, uint32_t count,
                 probe_hit *hits) {
    tuff_memory out = tuff_malloc(device, count * sizeof *hits, TUFF_MEMORY_READBACK);
    args.rays = tuff_cmd_args(cmd, rays, count * sizeof *rays);
    args.hits = out.gpu;
    tuff_cmd_barrier(cmd, TUFF_STAGE_STRUCTURE_BUILD, TUFF_STAGE_RAY_TRACING);
    tuff_cmd_trace(cmd, tuff_cmd_args(cmd, &args, sizeof args), count, 1, 1);
    assert_ok(test_run(device, cmd));
    memcpy(hits, out.cpu, out.size);
    assert_ok(tuff_free(device, out));
}

void probe_all(tuff_device *device, tuff_cmd *cmd, tuff_tlas tlas, const probe_ray *rays, uint32_t count,
               probe_hit *hits) {
    tuff_ray_desc desc = probe_desc();
    tuff_pipeline pipeline = tuff_ray_pipeline_create(device, &desc); // the same one each time
    assert_made(pipeline);
    if (!cmd) cmd = tuff_cmd_begin(device, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_set_pipeline(cmd, pipeline);
    probe_trace(device, cmd, (probe_args){.scene = tuff_tlas_address(device, tlas)}, rays, count, hits);
}

probe_hit probe(tuff_device *device, tuff_cmd *cmd, tuff_tlas tlas, probe_ray ray) {
    probe_hit hit;
    probe_all(device, cmd, tlas, &ray, 1, &hit);
    return hit;
}

uint64_t probe_bytes_in_use(tuff_device *device) {
    assert_ok(tuff_wait_idle(device));
    tuff_heap_stats heaps[TUFF_MAX_HEAPS];
    uint64_t bytes = 0;
    for (uint32_t i = tuff_memory_statistics(device, heaps); i-- > 0;) bytes += heaps[i].handed_out;
    return bytes;
}
