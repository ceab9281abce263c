// Traces a pyramid and its shadow on a floor, and prints the picture as text.
#include <stdio.h>
#include <tuff/gpu.h>

#include "raytrace.rchit.h"
#include "raytrace.rgen.h"

enum { WIDTH = 72, HEIGHT = 28 };

typedef struct trace_args {
    tuff_address scene, vertices, indices, brightness;
} trace_args;

static const float vertices[][3] = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}, {0, 1.6f, 0}};
static const uint32_t indices[][3] = {{0, 2, 1}, {0, 3, 2}, {1, 0, 4}, {2, 1, 4}, {3, 2, 4}, {0, 3, 4}};

static tuff_address upload(tuff_device *gpu, const void *data, uint64_t size) {
    tuff_memory memory = tuff_malloc(gpu, size, TUFF_MEMORY_GPU);
    tuff_upload(gpu, memory.gpu, data, size);
    return memory.gpu;
}

int main(void) {
    tuff_device *gpu = tuff_device_create(&(tuff_device_desc){.required_features = TUFF_FEATURE_RAY_TRACING});
    if (!gpu) return fprintf(stderr, "%s\n", tuff_last_error()), 3;
    tuff_memory out = tuff_malloc(gpu, sizeof(float[HEIGHT][WIDTH]), TUFF_MEMORY_READBACK);
    trace_args args = {.vertices = upload(gpu, vertices, sizeof vertices),
                       .indices = upload(gpu, indices, sizeof indices),
                       .brightness = out.gpu};

    // The floor is the pyramid's base alone, made larger.
    tuff_geometry base = {.count = 2, .vertices = args.vertices, .vertex_count = 5, .indices = args.indices};
    tuff_geometry whole = base;
    whole.count = 6;
    tuff_blas blases[] = {tuff_blas_create(gpu, &(tuff_blas_desc){.geometries = &base, .geometry_count = 1}),
                          tuff_blas_create(gpu, &(tuff_blas_desc){.geometries = &whole, .geometry_count = 1})};
    tuff_ray_instance instances[] = {{.blas = blases[0], .transform = {{3, 0, 0, 0}, {0, 3, 0, 0}, {0, 0, 3, 0}}},
                                     {.blas = blases[1]}};
    tuff_tlas scene = tuff_tlas_create(gpu, &(tuff_tlas_desc){.instances = instances, .instance_count = 2});
    args.scene = tuff_tlas_address(gpu, scene);
    tuff_ray_desc shaders = {.generation = TUFF_SHADER(raytrace_rgen_spv),
                             .hit_groups = &(tuff_hit_group){.closest_hit = TUFF_SHADER(raytrace_rchit_spv)},
                             .hit_group_count = 1};

    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_COMPUTE);
    tuff_cmd_build_blases(cmd, blases, 2);
    tuff_cmd_barrier(cmd, TUFF_STAGE_STRUCTURE_BUILD, TUFF_STAGE_STRUCTURE_BUILD);
    tuff_cmd_build_tlases(cmd, &scene, 1);
    tuff_cmd_barrier(cmd, TUFF_STAGE_STRUCTURE_BUILD, TUFF_STAGE_RAY_TRACING);
    tuff_cmd_set_pipeline(cmd, tuff_ray_pipeline_create(gpu, &shaders));
    tuff_cmd_trace(cmd, tuff_cmd_args(cmd, &args, sizeof args), WIDTH, HEIGHT, 1);
    if (tuff_wait(gpu, tuff_submit(cmd), TUFF_FOREVER) != TUFF_OK) return fprintf(stderr, "%s\n", tuff_last_error()), 1;

    const float *brightness = out.cpu;
    for (int i = 1; i <= WIDTH * HEIGHT; i++) {
        putchar(" .:-=+*#%@"[(int)(*brightness++ * 9.9f)]);
        if (i % WIDTH == 0) putchar('\n');
    }
    tuff_device_destroy(gpu);
    return 0;
}
