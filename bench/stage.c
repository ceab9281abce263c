#include "stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <tuff/io.h>

enum { FRAME_ROUNDS = 200, PASS_ROUNDS = 20, RING_ROUNDS = 30, RING_REQUESTS = 24, TINY_DIVISOR = 24, TINY_SIDE = 32 };

typedef struct staged_case {
    stage_fn *run;
    const void *argument;
} staged_case;

static tuff_status run_on_stage(bench *b, const void *argument) {
    const staged_case *staged = argument;
    const bench_settings *settings = bench_options(b);
    stage s = {.b = b, .tiny = settings->tiny};
    s.scene = &s.model.scene;
    s.request = (tuff_request){.cameras = &s.camera,
                               .view_count = 1,
                               .mode = settings->mode,
                               .raster = settings->raster,
                               .samples = 1,
                               .no_shadows = true,
                               .no_ambient_occlusion = true};
    stage_resize(&s, 1920, 1080);
    tuff_status status = staged->run(&s, staged->argument);
    if (s.renderer) tuff_renderer_destroy(s.renderer);
    model_free(&s.model);
    return status;
}

void stage_case(bench *b, const char *name, stage_fn *run, const void *argument) {
    bench_case(b, name, run_on_stage, &(staged_case){run, argument});
}

tuff_status stage_open(stage *s) {
    tuff_device *device = bench_device(s->b);
    s->renderer = device ? tuff_renderer_create(device, NULL) : NULL;
    if (!s->renderer) return tuff_last_status();
    uint64_t start = tuff_os_now_ns();
    TUFF_TRY(tuff_renderer_set_scene(s->renderer, s->scene));
    bench_record(s->b, &(bench_figure){.label = "set scene"}, bench_since(start));
    return TUFF_OK;
}

char *stage_find_sample(const stage *s, const char *name) {
    if (bench_options(s->b)->model || s->tiny) return NULL;
    const char *assets = getenv("TUFF_ASSETS");
    char *path = tuff_os_format("%s/%s", assets ? assets : "../shared/assets", name);
    char *found = path ? tuff_os_real_path(path) : NULL;
    free(path);
    return found;
}

void stage_use_defaults(stage *s) {
    s->request.samples = 0;
    s->request.no_shadows = s->request.no_ambient_occlusion = false;
}

void stage_resize(stage *s, uint32_t width, uint32_t height) {
    s->request.width = s->tiny ? TUFF_MAX(width / TINY_DIVISOR, TINY_SIDE) : width;
    s->request.height = s->tiny ? TUFF_MAX(height / TINY_DIVISOR, TINY_SIDE) : height;
}

tuff_status stage_surround(stage *s, uint32_t count) {
    tuff_bounds bounds;
    TUFF_TRY(tuff_scene_bounds(s->scene, &bounds));
    tuff_camera *cameras = model_alloc(&s->model, count, sizeof *cameras);
    for (uint32_t i = 0; i < count; i++) {
        double angle = 2 * TUFF_PI * (i + 1) / count;
        tuff_camera_frame(&cameras[i], &bounds, (double[]){sin(angle), 0.5, cos(angle)}, s->request.width,
                          s->request.height);
    }
    s->request.cameras = cameras;
    return TUFF_OK;
}

tuff_status stage_save_picture(const stage *s, const char *label, const tuff_image *image) {
    const char *folder = bench_options(s->b)->pictures;
    if (!folder) return TUFF_OK;
    char *path = tuff_os_format("%s/%s-%s.png", folder, bench_case_name(s->b), label);
    if (!path) return TUFF_ERROR_OUT_OF_MEMORY;
    for (char *c = path + strlen(folder) + 1; *c; c++)
        if (*c == '/' || *c == ' ') *c = '-';
    tuff_status status = tuff_image_save(path, image);
    free(path);
    return status;
}

// The timed request has no AOVs, so its depth comes from another.
tuff_status stage_check(stage *s, const char *label, const tuff_result *timed) {
    uint32_t view = timed->view_count - 1;
    tuff_request request = s->request;
    request.aovs[TUFF_AOV_DEPTH] = true;
    request.keep_on_gpu = false;
    tuff_result result;
    TUFF_TRY(tuff_render(s->renderer, &request, &result));
    tuff_image color = tuff_output_view(s->request.keep_on_gpu ? &result.color : &timed->color, view);
    tuff_image depth = tuff_output_view(&result.aovs[TUFF_AOV_DEPTH], view);
    TUFF_TRY(stage_save_picture(s, label, &color));
    if (timed->mode != request.mode) return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "the renderer fell back to another mode");
    return check_view(s->scene, &request.cameras[view], request.worlds ? request.worlds[view] : 0, &depth, &color,
                      CHECK_TOLERANCE);
}

static void record(const stage *s, const char *label, const char *kind, bench_figure figure, double ns) {
    char text[64];
    snprintf(text, sizeof text, "%s %s", label, kind);
    figure.label = text;
    bench_record(s->b, &figure, ns);
}

// Profiling costs a little time, so it has rounds of its own.
tuff_status stage_time_passes(stage *s, const char *label) {
    if (!bench_options(s->b)->passes) return TUFF_OK;
    tuff_request request = s->request;
    request.profile = true;
    for (uint32_t frame = 0; bench_repeat(s->b, PASS_ROUNDS); frame++) {
        tuff_result result;
        if (s->animate) TUFF_TRY(s->animate(s, frame));
        TUFF_TRY(tuff_render(s->renderer, &request, &result));
        char indented[32];
        snprintf(indented, sizeof indented, "  %s:", label);
        for (uint32_t i = 0; i < result.pass_count; i++)
            record(s, indented, result.passes[i].name, (bench_figure){0}, result.passes[i].ms * 1e6);
    }
    return TUFF_OK;
}

tuff_status stage_time_frames(stage *s, const char *label, double wall_goal, double gpu_goal) {
    tuff_result result = {0};
    for (uint32_t frame = 0; bench_repeat(s->b, FRAME_ROUNDS); frame++) {
        uint64_t start = tuff_os_now_ns();
        if (s->animate) TUFF_TRY(s->animate(s, frame));
        TUFF_TRY(tuff_render(s->renderer, &s->request, &result));
        record(s, label, "wall", (bench_figure){.target = wall_goal}, bench_since(start));
        record(s, label, "gpu", (bench_figure){.target = gpu_goal}, result.gpu_ms * 1e6);
    }
    TUFF_TRY(stage_check(s, label, &result));
    return stage_time_passes(s, label);
}

tuff_status stage_time_ring(stage *s, const char *label, bench_unit unit, double goal) {
    // A round has enough requests to even out their arrival, but few where each is slow.
    tuff_result result = {0};
    TUFF_TRY(tuff_render(s->renderer, &s->request, &result));
    uint32_t requests = s->tiny ? 1 : (uint32_t)fmin(RING_REQUESTS, TUFF_RENDER_SLOTS + 100 / (result.gpu_ms + 1e-3));
    const bench_figure figure = {.unit = unit, .items = (uint64_t)requests * s->request.view_count, .target = goal};
    for (uint32_t i = 1; i < TUFF_RENDER_SLOTS; i++) TUFF_TRY(tuff_render_submit(s->renderer, &s->request, NULL));
    while (bench_repeat(s->b, RING_ROUNDS)) {
        uint64_t start = tuff_os_now_ns();
        for (uint32_t i = 0; i < requests; i++) {
            TUFF_TRY(tuff_render_submit(s->renderer, &s->request, NULL));
            TUFF_TRY(tuff_render_wait(s->renderer, TUFF_FOREVER, &result));
        }
        record(s, label, "ring", figure, bench_since(start));
    }
    for (uint32_t i = 1; i < TUFF_RENDER_SLOTS; i++) TUFF_TRY(tuff_render_wait(s->renderer, TUFF_FOREVER, &result));
    return stage_check(s, label, &result);
}

uint32_t stage_add_clay_and_sun(model *m, vec3d light_direction) {
    tuff_light sun = {.color = {1, 1, 1}, .intensity = 3};
    vec3d_store(sun.direction, light_direction);
    model_add_light(m, &sun);
    tuff_material clay = model_plastic("clay", 0.8f, 0.5f, 0.3f, 0.4f);
    clay.metallic = 0.3f;
    return model_add_material(m, &clay);
}

void stage_place_spheres(model *m, uint32_t mesh, uint32_t rows, double depth, uint32_t world) {
    for (uint32_t i = 0; i < 2 * rows * rows; i++) {
        uint32_t column = i % (2 * rows), row = i / (2 * rows);
        vec3d centre = {((column + 0.5) / rows - 1) * 7, ((row + 0.5) / rows * 2 - 1) * 3.9,
                        10.3 + 0.5 * sin(i * 5.1) + depth};
        mat4d outer = model_transform(centre, 4.5 / rows, (vec3d){1, 0, 0}, i * 2.4 + 1);
        mat4d inner = model_transform((vec3d){0, 0, 0}, 1, (vec3d){0, 0, 1}, i + 0.3);
        model_place(m, mesh, mat4d_mul(&outer, &inner))->world = world;
    }
}

void stage_face_spheres(stage *s, uint32_t width, uint32_t height) {
    stage_resize(s, width, height);
    double w = s->request.width, h = s->request.height, focal = 0.5 / tan(tuff_radians(45) / 2);
    s->camera = (tuff_camera){.target = {0, 0, 1},
                              .up = {0, -1, 0},
                              .projection = TUFF_PROJECTION_INTRINSICS,
                              .fx = focal * w * 9 / 16,
                              .fy = focal * h,
                              .cx = (w - 1) / 2,
                              .cy = (h - 1) / 2};
}
