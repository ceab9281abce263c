// Mistakes are errors that name their cause, and never reach the driver.
#include <math.h>

#include "probes.h"

#define assert_refused(gpu, record, expected, part_of_message)                                                         \
    do {                                                                                                               \
        tuff_cmd *cmd = tuff_cmd_begin((gpu), TUFF_QUEUE_GRAPHICS);                                                    \
        (record);                                                                                                      \
        assert_fails(test_run((gpu), cmd), (expected), (part_of_message));                                             \
    } while (0)

static tuff_blas blas_of(tuff_device *gpu, tuff_geometry geometry) {
    return tuff_blas_create(gpu, &(tuff_blas_desc){.name = "rock", .geometries = &geometry, .geometry_count = 1});
}

static tuff_tlas tlas_of(tuff_device *gpu, tuff_ray_instance instance) {
    return tuff_tlas_create(gpu, &(tuff_tlas_desc){.instances = &instance, .instance_count = 1, .refittable = true});
}

static void bad_geometry_is_refused(void **state) {
    (void)state;
    tuff_device *gpu = probe_device();
    tuff_address at = probe_triangle(gpu).vertices;
    const struct {
        tuff_geometry geometry;
        const char *message;
    } at_creation[] = {{{.count = 1}, "\"rock\"): geometry 0: it has neither"},
                       {{1, .vertices = at, .stride = 14}, "multiple of 4"},
                       {{1, .boxes = at, .stride = 28}, "multiple of 8"},
                       {{1, .vertices = at, .boxes = at}, "takes no vertices"},
                       {{1, .vertices = at, .indices = at}, "vertex_count of 0"},
                       {{2, .vertices = at, .vertex_count = 5}, "vertex_count of 5"},
                       {{1, .vertices = at, .vertex_count = 3, .indices = at, .index_size = 1}, "2 or 4 bytes"}},
      at_build[] = {{{2, .vertices = at}, "entry 0, \"rock\": geometry 0: the address of the vertices, 72 bytes"},
                    {{1, .vertices = at + 2}, "aligned to 4"},
                    {{4, .vertices = at, .vertex_count = 3, .indices = at}, "indices, 48 bytes"},
                    {{1, .vertices = at, .transform = at}, "transform, 48 bytes"},
                    {{2, .boxes = at}, "boxes, 48 bytes"},
                    {{1, .vertices = 256}, "in no allocation"}};
    for (size_t i = 0; i < sizeof at_creation / sizeof *at_creation; i++)
        assert_not_made(blas_of(gpu, at_creation[i].geometry), TUFF_ERROR_USAGE, at_creation[i].message);
    for (size_t i = 0; i < sizeof at_build / sizeof *at_build; i++) {
        tuff_blas blas = blas_of(gpu, at_build[i].geometry);
        assert_refused(gpu, tuff_cmd_build_blases(cmd, &blas, 1), TUFF_ERROR_USAGE, at_build[i].message);
    }
    tuff_geometry mixed[] = {{1, .vertices = at}, {1, .boxes = at}};
    assert_not_made(tuff_blas_create(gpu, &(tuff_blas_desc){.geometries = mixed, .geometry_count = 2}),
                    TUFF_ERROR_USAGE, "a BLAS of boxes");
    assert_not_made(blas_of(gpu, (tuff_geometry){UINT32_MAX, .vertices = at}), TUFF_ERROR_LIMIT, NULL);
    assert_not_made(tuff_blas_create(gpu, NULL), TUFF_ERROR_USAGE, "NULL");
    assert_not_made(tuff_blas_create(gpu, &(tuff_blas_desc){.geometry_count = 1}), TUFF_ERROR_USAGE, "NULL");
}

static void bad_instances_are_refused_and_change_nothing(void **state) {
    (void)state;
    tuff_device *gpu = probe_device();
    tuff_blas blas = probe_triangle_blas(gpu), gone = probe_triangle_blas(gpu);
    assert_ok(tuff_blas_destroy(gpu, gone));
    assert_not_made(tlas_of(gpu, (tuff_ray_instance){0}), TUFF_ERROR_USAGE, "instance 0: the BLAS is none");
    assert_not_made(tlas_of(gpu, (tuff_ray_instance){blas, .custom_index = 1 << 24}), TUFF_ERROR_LIMIT, "24 bits");
    assert_not_made(tlas_of(gpu, probe_place(blas, NAN, 0, 0)), TUFF_ERROR_USAGE, "not finite");
    assert_not_made(tuff_tlas_create(gpu, &(tuff_tlas_desc){.capacity = UINT32_MAX}), TUFF_ERROR_LIMIT, "allows");

    tuff_ray_instance instances[3] = {{.blas = blas}, {.blas = blas}};
    tuff_tlas tlas = probe_tlas(gpu, instances, 2);
    instances[0] = probe_place(blas, 0, 0, 5);
    instances[1].blas = gone;
    assert_fails(tuff_tlas_set_instances(gpu, tlas, instances, 2), TUFF_ERROR_USAGE, "instance 1: the BLAS is stale");
    assert_fails(tuff_tlas_set_instances(gpu, tlas, instances, 3), TUFF_ERROR_USAGE, "capacity of 2");
    tuff_cmd *list = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_refit_tlases(list, &tlas, 1);
    assert_hit_at(probe(gpu, list, tlas, (probe_ray){RAY_AT(0.2f, 0.2f)}), 10);
    assert_ok(tuff_tlas_set_instances(gpu, tlas, instances, 1));
    assert_refused(gpu, tuff_cmd_refit_tlases(cmd, &tlas, 1), TUFF_ERROR_USAGE, "built with 2 instances");
}

static void steps_out_of_order_are_refused(void **state) {
    (void)state;
    tuff_device *gpu = probe_device();
    tuff_geometry triangle = probe_triangle(gpu);
    tuff_blas_desc desc = {.geometries = &triangle, .geometry_count = 1, .refittable = true, .compactable = true};
    tuff_blas plain = probe_triangle_blas(gpu), pair[] = {probe_blas(gpu, &desc), tuff_blas_create(gpu, &desc)};
    tuff_blas copies[2];
    tuff_tlas tlas = tlas_of(gpu, (tuff_ray_instance){.blas = pair[1]});
    assert_refused(gpu, tuff_cmd_build_tlases(cmd, &tlas, 1), TUFF_ERROR_USAGE, "its BLAS has not been built");
    assert_refused(gpu, tuff_cmd_refit_blases(cmd, pair, 2), TUFF_ERROR_USAGE, "entry 1: it has not been built");
    assert_refused(gpu, tuff_cmd_refit_blases(cmd, &plain, 1), TUFF_ERROR_USAGE, "refittable");
    assert_refused(gpu, tuff_cmd_build_blases(cmd, (tuff_blas[]){plain, pair[0], plain}, 3), TUFF_ERROR_USAGE, "twice");
    assert_refused(gpu, tuff_cmd_build_tlases(cmd, &(tuff_tlas){plain.id}, 1), TUFF_ERROR_USAGE, "the TLAS is stale");
    assert_refused(gpu, tuff_cmd_compact_blases(cmd, &plain, 1, copies), TUFF_ERROR_USAGE, "compactable");
    assert_refused(gpu, (tuff_cmd_build_blases(cmd, &pair[1], 1), tuff_cmd_compact_blases(cmd, pair, 2, copies)),
                   TUFF_ERROR_USAGE, "entry 1: its size is not known yet");
    assert_true(!copies[0].id && !copies[1].id);
    assert_refused(gpu, (tuff_cmd_compact_blases(cmd, pair, 1, copies), tuff_cmd_build_blases(cmd, copies, 1)),
                   TUFF_ERROR_USAGE, "not built again");

    tuff_cmd *transfer = tuff_cmd_begin(gpu, TUFF_QUEUE_TRANSFER);
    tuff_cmd_build_blases(transfer, &plain, 1);
    assert_fails(test_run(gpu, transfer), TUFF_ERROR_USAGE, "compute queue");
}

static void bad_pipelines_and_traces_are_refused(void **state) {
    (void)state;
    tuff_device *gpu = probe_device();
    tuff_ray_desc good = probe_desc(), desc = good;
    assert_not_made(tuff_ray_pipeline_create(gpu, &(tuff_ray_desc){0}), TUFF_ERROR_USAGE,
                    "ray generation shader: it is missing");
    desc.misses = &good.generation;
    assert_not_made(tuff_ray_pipeline_create(gpu, &desc), TUFF_ERROR_DATA, "the miss shader");
    desc.misses = NULL;
    assert_not_made(tuff_ray_pipeline_create(gpu, &desc), TUFF_ERROR_USAGE, "NULL");
    desc = good;
    desc.recursion = 1000;
    assert_not_made(tuff_ray_pipeline_create(gpu, &desc), TUFF_ERROR_LIMIT, "recursion");

    tuff_pipeline pipeline = tuff_ray_pipeline_create(gpu, &good);
    assert_refused(gpu, tuff_cmd_trace(cmd, 16, 1, 1, 1), TUFF_ERROR_USAGE, "no ray-tracing pipeline");
    assert_refused(gpu, (tuff_cmd_set_pipeline(cmd, pipeline), tuff_cmd_dispatch(cmd, 16, 1, 1, 1)), TUFF_ERROR_USAGE,
                   "no compute pipeline");
    assert_refused(gpu, (tuff_cmd_set_pipeline(cmd, pipeline), tuff_cmd_trace(cmd, 0, 1, 1, 1)), TUFF_ERROR_USAGE,
                   "`args` is zero");
    assert_refused(gpu, tuff_cmd_trace(cmd, 16, 65536, 65536, 2), TUFF_ERROR_LIMIT, "in parts");
    assert_refused(gpu, tuff_cmd_trace_indirect(cmd, 16, 256), TUFF_ERROR_USAGE, "in no allocation");
}

static void a_device_without_the_feature_says_so(void **state) {
    (void)state;
    tuff_device *gpu = test_gpu_create(&(tuff_device_desc){.disabled_features = TUFF_FEATURE_RAY_TRACING});
    tuff_ray_desc desc = probe_desc();
    tuff_compute_desc query = probe_query_desc();
    const char *message = "needs the feature \"ray tracing\"";
    assert_not_made(tuff_blas_create(gpu, &(tuff_blas_desc){0}), TUFF_ERROR_UNSUPPORTED, message);
    assert_not_made(tuff_tlas_create(gpu, &(tuff_tlas_desc){0}), TUFF_ERROR_UNSUPPORTED, message);
    assert_not_made(tuff_ray_pipeline_create(gpu, &desc), TUFF_ERROR_UNSUPPORTED, message);
    assert_not_made(tuff_compute_pipeline_create(gpu, &query), TUFF_ERROR_UNSUPPORTED, "ray queries");
    assert_refused(gpu, tuff_cmd_build_blases(cmd, NULL, 0), TUFF_ERROR_UNSUPPORTED, message);
    assert_refused(gpu, tuff_cmd_trace(cmd, 16, 1, 1, 1), TUFF_ERROR_UNSUPPORTED, message);
    test_gpu_destroy(gpu);
}

static void a_device_frees_the_structures_that_are_left(void **state) {
    (void)state;
    tuff_device *gpu = test_gpu_create(&(tuff_device_desc){.required_features = TUFF_FEATURE_RAY_TRACING});
    tuff_ray_instance instances[] = {{.blas = probe_triangle_blas(gpu)}, {.blas = probe_triangle_blas(gpu)}};
    probe_tlas(gpu, instances, 2);
    tuff_tlas retired = probe_tlas(gpu, instances, 2);
    tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    assert_ok(tuff_blas_destroy(gpu, instances[0].blas));
    assert_ok(tuff_tlas_destroy(gpu, retired));
    test_gpu_destroy(gpu); // validation reports any that leak
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(bad_geometry_is_refused),
        GPU_TEST(bad_instances_are_refused_and_change_nothing),
        GPU_TEST(steps_out_of_order_are_refused),
        GPU_TEST(bad_pipelines_and_traces_are_refused),
        GPU_TEST(a_device_without_the_feature_says_so),
        GPU_TEST(a_device_frees_the_structures_that_are_left),
    };
    return RUN_GPU_TESTS(tests);
}
