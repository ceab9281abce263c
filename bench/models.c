// A real model, through the library and the command line. The goals are ToyCar's.
#include <stdio.h>
#include <tuff/io.h>

#include "programs/programs.h"
#include "stage.h"

tuff_status stage_find_model(stage *s, const char **path) {
    *path = bench_options(s->b)->model;
    if (*path) return TUFF_OK;
    *path = bench_scratch_path(s->b, "demo.glb");
    if (!*path) return tuff_last_status();
    model_demo(&s->model, s->tiny ? 0.05 : 1);
    return model_save(&s->model.scene, *path);
}

typedef struct model_case {
    const char *name;
    tuff_status (*run)(stage *s, const struct model_case *c, const char *path);
    tuff_mode mode;
} model_case;

static tuff_status run_on_model(stage *s, const void *argument) {
    const model_case *c = argument;
    const char *path;
    TUFF_TRY(stage_find_model(s, &path));
    tuff_scene *scene = tuff_scene_load(path, NULL);
    if (!scene) return tuff_last_status();
    s->scene = scene;
    tuff_status status = c->run(s, c, path);
    tuff_scene_destroy(scene);
    return status;
}

static tuff_status frame(const stage *s, const double direction[3], tuff_camera *camera) {
    tuff_bounds bounds;
    TUFF_TRY(tuff_scene_bounds(s->scene, &bounds));
    *camera = (tuff_camera){0};
    tuff_camera_frame(camera, &bounds, direction, s->request.width, s->request.height);
    return TUFF_OK;
}

// Moves the framing camera in until the model fills the picture, which costs far more than the default view.
static void fill_the_frame(stage *s) {
    vec3d target = vec3d_load(s->camera.target);
    vec3d_store(s->camera.eye, vec3d_add(target, vec3d_scale(vec3d_sub(vec3d_load(s->camera.eye), target), 0.25)));
}

static tuff_status defaults_case(stage *s, const model_case *c, const char *path) {
    (void)c, (void)path;
    TUFF_TRY(stage_open(s));
    TUFF_TRY(frame(s, NULL, &s->camera));
    TUFF_TRY(stage_time_frames(s, "plain", 0, 0));
    stage_use_defaults(s);
    TUFF_TRY(stage_time_frames(s, "defaults", 2, 0));
    fill_the_frame(s);
    return stage_time_frames(s, "close", 0, 0);
}

static tuff_status sizes_case(stage *s, const model_case *c, const char *path) {
    (void)c, (void)path;
    static const struct {
        const char *label;
        uint32_t width, height;
    } sizes[] = {{"64x64", 64, 64}, {"4K", 3840, 2160}, {"8K", 7680, 4320}};
    TUFF_TRY(stage_open(s));
    stage_use_defaults(s);
    for (size_t i = 0; i < TUFF_COUNT(sizes); i++) {
        stage_resize(s, sizes[i].width, sizes[i].height);
        TUFF_TRY(frame(s, NULL, &s->camera));
        TUFF_TRY(stage_time_frames(s, sizes[i].label, 0, 0));
    }
    return TUFF_OK;
}

static tuff_status orbit(stage *s, uint32_t frame) {
    (void)frame;
    vec3d target = vec3d_load(s->camera.target);
    mat4d turn = model_transform(target, 1, (vec3d){0, 1, 0}, tuff_radians(0.5));
    vec3d_store(s->camera.eye, mat4d_point(&turn, vec3d_sub(vec3d_load(s->camera.eye), target)));
    return TUFF_OK;
}

static tuff_status time_paths(stage *s) {
    s->request.samples = s->tiny ? 1 : 16;
    s->request.bounces = 4;
    uint64_t samples = (uint64_t)s->request.width * s->request.height * s->request.samples;
    tuff_result result = {0};
    while (bench_repeat(s->b, 20)) {
        uint64_t start = tuff_os_now_ns();
        TUFF_TRY(tuff_render(s->renderer, &s->request, &result));
        double ns = bench_since(start);
        bench_record(s->b, &(bench_figure){"samples", BENCH_PER_S, samples, 600e6}, ns);
        bench_record(s->b, &(bench_figure){"rays", BENCH_PER_S, result.rays_traced, 500e6}, ns);
    }
    TUFF_TRY(stage_check(s, "close", &result));
    return stage_time_passes(s, "close");
}

static tuff_status mode_case(stage *s, const model_case *c, const char *path) {
    (void)path;
    TUFF_TRY(stage_open(s));
    TUFF_TRY(frame(s, NULL, &s->camera));
    fill_the_frame(s);
    stage_use_defaults(s);
    s->request.mode = c->mode;
    if (c->mode == TUFF_MODE_PATH) return time_paths(s);
    if (c->mode != TUFF_MODE_REALTIME) return stage_time_frames(s, "close", c->mode == TUFF_MODE_HYBRID ? 8 : 0, 0);
    s->request.temporal = true;
    s->animate = orbit;
    return stage_time_frames(s, "orbiting", 4, 0);
}

static tuff_status views_case(stage *s, const model_case *c, const char *path) {
    (void)c, (void)path;
    uint32_t count = s->tiny ? 2 : 32;
    stage_resize(s, 512, 512);
    TUFF_TRY(stage_surround(s, count));
    TUFF_TRY(stage_open(s));
    TUFF_TRY(stage_time_ring(s, "1 a request", BENCH_PER_S, 0));
    s->request.view_count = count;
    return stage_time_ring(s, "32 a request", BENCH_PER_S, 10000);
}

static tuff_status check_files(stage *s, const char *color_path, const char *depth_path) {
    tuff_image color = {0};
    tuff_ndarray depth = {0};
    tuff_status status = tuff_image_load(color_path, NULL, &color);
    if (status == TUFF_OK) status = tuff_ndarray_load(depth_path, NULL, &depth);
    if (status == TUFF_OK) status = frame(s, NULL, &s->camera);
    if (status == TUFF_OK)
        status =
            check_view(s->scene, &s->camera, 0, &(tuff_image){color.width, color.height, 1, TUFF_PIXEL_F32, depth.data},
                       &color, CHECK_TOLERANCE);
    tuff_ndarray_free(&depth);
    tuff_image_free(&color);
    return status;
}

// Runs the command until its picture is there, and on until it ends.
static tuff_status time_command(stage *s, const program_desc *desc, const char *picture, const char *caches,
                                double goal) {
    remove(picture);
    program run;
    uint64_t start = tuff_os_now_ns();
    tuff_status status = program_start(desc, &run);
    tuff_file_info info;
    while (status == TUFF_OK && tuff_os_file_info(picture, &info) != TUFF_OK && program_is_running(&run))
        tuff_os_sleep_ns(500000);
    double to_picture = bench_since(start);
    if (status == TUFF_OK) status = program_finish(&run);
    double to_exit = bench_since(start);
    if (status == TUFF_OK && run.status != 0) status = TUFF_FAIL(TUFF_ERROR_DATA, "tuff render failed: %s", run.err);
    program_free(&run);
    char label[32];
    snprintf(label, sizeof label, "%s, to PNG", caches);
    bench_record(s->b, &(bench_figure){.label = label, .target = goal}, to_picture);
    snprintf(label, sizeof label, "%s, to exit", caches);
    bench_record(s->b, &(bench_figure){.label = label}, to_exit);
    return status;
}

static tuff_status command_case(stage *s, const model_case *c, const char *path) {
    (void)c;
    const char *picture = bench_scratch_path(s->b, "picture.png"), *depth = bench_scratch_path(s->b, "depth.npy");
    const char *caches = bench_scratch_path(s->b, "caches"), *adapter = bench_device_desc(s->b).adapter;
    if (!picture || !depth || !caches) return tuff_last_status();
    TUFF_TRY(tuff_os_folder_create(caches));
    stage_resize(s, 1024, 1024);
    char size[32], variable[4096], aov[4096];
    snprintf(size, sizeof size, "--size=%ux%u", s->request.width, s->request.height);
    snprintf(variable, sizeof variable, "XDG_CACHE_HOME=%s", caches); // the drivers' own caches go there too
    snprintf(aov, sizeof aov, "--aov=depth=%s", depth);
    const char *arguments[] = {"render", path, "-o", picture, size, size, adapter ? "--device" : NULL, adapter, NULL};
    const program_desc desc = {.name = "tuff", .arguments = arguments, .variables = (const char *[]){variable, NULL}};

    bench_close_device(s->b);
    TUFF_TRY(time_command(s, &desc, picture, "cold", 0));
    while (bench_repeat(s->b, 9)) TUFF_TRY(time_command(s, &desc, picture, "warm", 500));
    arguments[3] = bench_scratch_path(s->b, "unused.png");
    arguments[5] = aov; // once more, for the depth that the check needs
    TUFF_TRY(program_run(&desc));
    return check_files(s, picture, depth);
}

void bench_models(bench *b) {
    static const model_case cases[] = {
        {"model/frame", .run = defaults_case},
        {"model/views", .run = views_case},
        {"model/command", .run = command_case},
        {"model/sizes", .run = sizes_case},
        {"model/mode-forward", mode_case, TUFF_MODE_FORWARD},
        {"model/mode-hybrid", mode_case, TUFF_MODE_HYBRID},
        {"model/mode-realtime", mode_case, TUFF_MODE_REALTIME},
        {"model/mode-path", mode_case, TUFF_MODE_PATH},
    };
    for (size_t i = 0; i < TUFF_COUNT(cases); i++) stage_case(b, cases[i].name, run_on_model, &cases[i]);
}
