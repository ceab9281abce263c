// The frames that have goals: instanced spheres at each scale, occlusion, overdraw, and many small worlds.
#include "stage.h"

static const vec3d FROM_THE_EYE = {0, 0, 1};

// A sphere of 12 n^2 triangles in clay, and the light.
static uint32_t add_sphere(stage *s, uint32_t n) {
    uint32_t material = stage_add_clay_and_sun(&s->model, FROM_THE_EYE);
    tuff_primitive sphere = model_bumpy_sphere(&s->model, material, s->tiny ? TUFF_MIN(n, 3) : n);
    return model_add_mesh(&s->model, &sphere);
}

typedef struct spheres {
    const char *name;
    uint32_t n;
    double wall_goal, gpu_goal, ring_goal, small_goal;
} spheres;

static tuff_status spheres_case(stage *s, const void *argument) {
    const spheres *scale = argument;
    stage_place_spheres(&s->model, add_sphere(s, scale->n), 4, 0, 0);
    TUFF_TRY(stage_open(s));
    stage_face_spheres(s, 1920, 1080);
    TUFF_TRY(stage_time_frames(s, "1080p", scale->wall_goal, scale->gpu_goal));
    TUFF_TRY(stage_time_ring(s, "1080p", BENCH_MS, scale->ring_goal));
    TUFF_TRY(stage_time_pyrender(s, "1080p pyrender"));
    stage_face_spheres(s, 512, 512);
    TUFF_TRY(stage_time_frames(s, "512", scale->small_goal, 0));
    TUFF_TRY(stage_time_ring(s, "512", BENCH_MS, 0));
    return stage_time_pyrender(s, "512 pyrender");
}

static tuff_status sway(stage *s, uint32_t frame) {
    s->camera.eye[0] = 0.3 * sin(frame * 0.1);
    return TUFF_OK;
}

// 1,024 spheres of 995,328 triangles, as 32 walls behind each other.
static tuff_status billion_walls_case(stage *s, const void *argument) {
    (void)argument;
    uint32_t mesh = add_sphere(s, 288);
    for (uint32_t wall = 0; wall < (s->tiny ? 3 : 32); wall++) stage_place_spheres(&s->model, mesh, 4, 2.5 * wall, 0);
    TUFF_TRY(stage_open(s));
    stage_face_spheres(s, 1920, 1080);
    TUFF_TRY(stage_time_frames(s, "still", 0, 5));
    s->animate = sway;
    return stage_time_frames(s, "moving", 0, 5);
}

// As many, in a block seen from a corner: a third of them show, so occlusion helps less.
static tuff_status billion_block_case(stage *s, const void *argument) {
    (void)argument;
    uint32_t mesh = add_sphere(s, 288), side = s->tiny ? 2 : 8;
    for (uint32_t z = 0; z < side; z++)
        for (uint32_t y = 0; y < side; y++)
            for (uint32_t x = 0; x < 2 * side; x++)
                model_place(&s->model, mesh,
                            model_transform((vec3d){1.5 * x, 1.5 * y, 1.5 * z}, 1, (vec3d){1, 2, 3}, x + 7.0 * y + z));
    s->camera =
        (tuff_camera){.eye = {-0.6 * side, 2.2 * side, -1.5 * side}, .target = {1.2 * side, 0.6 * side, 0.4 * side}};
    TUFF_TRY(stage_open(s));
    return stage_time_frames(s, "1080p", 0, 5);
}

// 400 x 250 spheres of 48 triangles, each about four pixels wide, and none hidden.
static tuff_status instances_case(stage *s, const void *argument) {
    (void)argument;
    uint32_t mesh = add_sphere(s, 2), columns = s->tiny ? 16 : 400, rows = s->tiny ? 10 : 250;
    for (uint32_t y = 0; y < rows; y++)
        for (uint32_t x = 0; x < columns; x++) {
            vec3d centre = {14.4 * ((x + 0.5) / columns - 0.5), 8.1 * ((y + 0.5) / rows - 0.5), 10};
            model_place(&s->model, mesh,
                        model_transform(centre, 4.0 / rows, (vec3d){1, 2, 3}, 6 * model_random(&s->model)));
        }
    TUFF_TRY(stage_open(s));
    stage_face_spheres(s, 1920, 1080);
    return stage_time_frames(s, "1080p", 0, 1);
}

// 32 spheres behind each other, each of which fills the screen.
static tuff_status layers_case(stage *s, const void *argument) {
    const bool *far_first = argument;
    uint32_t mesh = add_sphere(s, 3);
    for (uint32_t i = 0; i < 32; i++) {
        double z = 10 * pow(1.2, *far_first ? 31 - i : i);
        model_place(&s->model, mesh, model_move((vec3d){0, 0, z}, 0.72 * z));
    }
    TUFF_TRY(stage_open(s));
    stage_face_spheres(s, 1920, 1080);
    return stage_time_frames(s, "1080p", 0, 1);
}

// 1,024 worlds, each of 18 spheres and 10,584 triangles, with one 128x128 camera each.
static tuff_status worlds_case(stage *s, const void *argument) {
    (void)argument;
    uint32_t mesh = add_sphere(s, 7), count = s->tiny ? 3 : 1024;
    tuff_camera *cameras = model_alloc(&s->model, count, sizeof *cameras);
    uint32_t *worlds = model_alloc(&s->model, count, sizeof *worlds);
    stage_face_spheres(s, 128, 128);
    for (uint32_t world = 0; world < count; world++) {
        stage_place_spheres(&s->model, mesh, 3, 2 * model_random(&s->model), world);
        cameras[world] = s->camera;
        cameras[world].eye[0] = 0.1 * model_random(&s->model);
        worlds[world] = world;
    }
    s->request.cameras = cameras;
    s->request.worlds = worlds;
    s->request.view_count = count;
    TUFF_TRY(stage_open(s));
    TUFF_TRY(stage_time_ring(s, "views to host", BENCH_PER_S, 0));
    s->request.keep_on_gpu = true;
    TUFF_TRY(stage_time_frames(s, "all", 0, 0));
    return stage_time_ring(s, "views on GPU", BENCH_PER_S, 500000);
}

void bench_frames(bench *b) {
    static const spheres scales[] = {
        {"frame/spheres-100k", 16, .wall_goal = 0.5, .ring_goal = 0.3, .small_goal = 0.2},
        {"frame/spheres-1M", 52, .wall_goal = 0.5, .ring_goal = 0.3, .small_goal = 0.2},
        {"frame/spheres-10M", 160, .wall_goal = 0.7, .ring_goal = 0.5, .small_goal = 0.35},
        {"frame/spheres-100M", 512, .gpu_goal = 1.5},
    };
    for (size_t i = 0; i < TUFF_COUNT(scales); i++) stage_case(b, scales[i].name, spheres_case, &scales[i]);
    stage_case(b, "frame/billion-walls", billion_walls_case, NULL);
    stage_case(b, "frame/billion-block", billion_block_case, NULL);
    stage_case(b, "frame/instances-100k", instances_case, NULL);
    stage_case(b, "frame/layers-near-first", layers_case, &(bool){false});
    stage_case(b, "frame/layers-far-first", layers_case, &(bool){true});
    stage_case(b, "frame/worlds-1024", worlds_case, NULL);
}
