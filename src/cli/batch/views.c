// Normalising a model, and the cameras around it.
#include <float.h>
#include <stdlib.h>

#include "base/path.h"
#include "cli/batch/batch.h"
#include "scene/math3d.h"

tuff_status batch_parse_views(const cli_option *option, const char *text, void *field) {
    (void)option;
    batch_views *views = field;
    size_t length = strcspn(text, ":");
    uint32_t pattern = BATCH_FROM_FILE;
    uint64_t count = 0;
    const char *digits = text + length + (text[length] != 0);
    bool names_file = strpbrk(text, "./") && strcspn(text, "./") < length;
    if (!names_file && (cli_read_choice("orbit|sphere|random", text, length, &pattern) != TUFF_OK ||
                        !cli_read_digits(&digits, &count) || *digits || count == 0 || count > BATCH_MAX_VIEWS))
        return TUFF_FAIL(TUFF_ERROR_USAGE,
                         "expected orbit:N, sphere:N or random:N with N from 1 to %d, or a .json file",
                         BATCH_MAX_VIEWS);
    views->pattern = pattern;
    views->count = (uint32_t)count;
    views->path = names_file ? text : NULL;
    return TUFF_OK;
}

tuff_status batch_check_views(batch_job *job) {
    const batch_views *views = &job->views;
    const cli_camera_settings *camera = &job->camera;
    if (views->pattern != BATCH_ONE_VIEW && (camera->name || camera->eye.given))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "--views places the eye, so it cannot be combined with --eye or --camera");
    if (views->pattern == BATCH_FROM_FILE && (camera->target.given || camera->up.given))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "a file of views cannot be combined with --target or --up");
    if (views->elevation.given && (views->pattern != BATCH_ORBIT || fabs(views->elevation.values[0]) >= 90))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "--elevation needs --views orbit:N, and an angle between -90 and 90");
    if (views->distance.given && (views->pattern > BATCH_RANDOM || views->distance.values[0] <= 0))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "--distance needs orbit, sphere or random --views, and a length above 0");
    return views->pattern == BATCH_FROM_FILE ? batch_read_transforms(job) : TUFF_OK;
}

static void move_point(const mat4d *fit, double point[3]) {
    vec3d_store(point, mat4d_point(fit, vec3d_load(point)));
}

// Lights, cameras and volumes go along, so that the model looks as it did.
tuff_status batch_normalize(tuff_scene *scene, batch_shoot *shoot) {
    tuff_bounds *bounds = &shoot->bounds;
    vec3d size = vec3d_sub(vec3d_load(bounds->max), vec3d_load(bounds->min));
    double scale = shoot->scale = 1 / fmax(size.x, fmax(size.y, size.z));
    if (!isfinite(scale)) return TUFF_FAIL(TUFF_ERROR_DATA, "the model is a single point, which cannot be normalised");
    vec3d_store(shoot->offset, vec3d_scale(vec3d_load(bounds->center), -scale));
    mat4d fit = mat4d_compose(shoot->offset, (double[4]){0}, (double[3]){scale, scale, scale});
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        mat4d placed = mat4d_load(scene->instances[i].transform);
        memcpy(scene->instances[i].transform, mat4d_mul(&fit, &placed).m, sizeof placed.m);
    }
    for (uint32_t i = 0; i < scene->light_count; i++) {
        tuff_light *light = &scene->lights[i];
        move_point(&fit, light->position);
        light->range = (float)(light->range * scale);
        if (light->kind != TUFF_LIGHT_DIRECTIONAL) light->intensity = (float)(light->intensity * scale * scale);
    }
    for (uint32_t i = 0; i < scene->camera_count; i++) {
        move_point(&fit, scene->cameras[i].eye);
        move_point(&fit, scene->cameras[i].target);
        scene->cameras[i].height *= scale;
    }
    for (uint32_t i = 0; i < scene->material_count; i++) {
        double distance = scene->materials[i].attenuation_distance * scale;
        scene->materials[i].attenuation_distance = distance < FLT_MAX ? (float)distance : 0;
    }
    move_point(&fit, bounds->min);
    move_point(&fit, bounds->max);
    move_point(&fit, bounds->center);
    bounds->radius *= scale;
    return TUFF_OK;
}

// The bits of `index` mirrored about the binary point.
static double radical_inverse(uint32_t index) {
    double value = 0;
    for (int bit = 1; index > 0; index >>= 1, bit++) value += ldexp(index & 1, -bit);
    return value;
}

static double random_share(uint64_t seed, uint64_t counter) {
    return ldexp((double)(batch_hash(&counter, sizeof counter, seed) >> 11), -53);
}

// With +Y up. An orbit starts where tuff render's own view is.
static vec3d view_direction(const batch_views *views, uint64_t seed, uint32_t index) {
    double height, turns;
    if (views->pattern == BATCH_ORBIT) {
        height = views->elevation.given ? sin(tuff_radians(views->elevation.values[0])) : 0.8 / sqrt(2.64);
        turns = 0.125 + (double)index / views->count;
    } else if (views->pattern == BATCH_SPHERE) {
        height = 1 - 2 * (index + 0.5) / views->count;
        turns = radical_inverse(index);
    } else {
        height = 1 - 2 * random_share(seed, 2 * (uint64_t)index);
        turns = random_share(seed, 2 * (uint64_t)index + 1);
    }
    double ring = sqrt(1 - height * height);
    return (vec3d){ring * sin(2 * TUFF_PI * turns), height, ring * cos(2 * TUFF_PI * turns)};
}

// The shortest turn from +Y to `up`.
static mat4d upright(const cli_optional *up) {
    vec3d to = up->given ? vec3d_normalize(vec3d_load(up->values)) : (vec3d){0, 1, 0};
    double rotation[4] = {to.y > -1 ? to.z : 1, 0, -to.x, 1 + to.y};
    return mat4d_compose((double[3]){0}, rotation, (double[3]){1, 1, 1});
}

// The name leaves out the folders, so that a model has the same views wherever it lies and however it is listed. Its
// size tells apart the many that are called scene.gltf.
static uint64_t model_seed(const batch_job *job, const batch_model *model) {
    const char *name = tuff_path_name(model->name);
    tuff_file_info info = {0};
    tuff_os_file_info(model->path, &info);
    return batch_hash(name, strlen(name), batch_hash(&info.size, sizeof info.size, job->picture.request.seed));
}

static void surround(const batch_job *job, const batch_model *model, tuff_camera first, const tuff_bounds *bounds,
                     tuff_camera *cameras) {
    const batch_views *views = &job->views;
    // The sphere that is framed lies about the target, wherever that is.
    tuff_bounds around = *bounds;
    if (job->camera.target.given) memcpy(around.center, job->camera.target.values, sizeof around.center);
    around.radius += vec3d_length(vec3d_sub(vec3d_load(around.center), vec3d_load(bounds->center)));
    uint64_t seed = model_seed(job, model);
    mat4d turn = upright(&job->camera.up);
    vec3d_store(first.up, mat4d_column(&turn, 1));
    for (uint32_t i = 0; i < views->count; i++) {
        double direction[3];
        vec3d_store(direction, mat4d_direction(&turn, view_direction(views, seed, i)));
        cameras[i] = first;
        tuff_camera_frame(&cameras[i], &around, direction, job->picture.request.width, job->picture.request.height);
        if (views->distance.given)
            vec3d_store(cameras[i].eye, vec3d_add(vec3d_load(around.center),
                                                  vec3d_scale(vec3d_load(direction), views->distance.values[0])));
    }
}

tuff_status batch_place_cameras(const batch_model *model, batch_shoot *shoot) {
    const batch_job *job = shoot->job;
    const tuff_request *request = &job->picture.request;
    shoot->cameras = calloc(job->views.count, sizeof *shoot->cameras);
    if (!shoot->cameras) return TUFF_FAIL_MEMORY("the cameras");
    if (job->views.pattern == BATCH_ONE_VIEW)
        return cli_camera_choose(&job->camera, shoot->scene, request->width, request->height, shoot->cameras);
    if (job->views.pattern == BATCH_FROM_FILE) {
        memcpy(shoot->cameras, job->views.cameras, job->views.count * sizeof *shoot->cameras);
        return TUFF_OK;
    }
    tuff_camera lens;
    TUFF_TRY(batch_chosen_lens(job, &lens));
    surround(job, model, lens, &shoot->bounds, shoot->cameras);
    return TUFF_OK;
}

// With the eye and the target given, choosing needs no scene.
tuff_status batch_chosen_lens(const batch_job *job, tuff_camera *lens) {
    cli_camera_settings settings = job->camera;
    settings.eye = (cli_optional){.given = true, .values = {0, 0, 1}};
    settings.target = (cli_optional){.given = true};
    settings.up.given = false;
    return cli_camera_choose(&settings, NULL, job->picture.request.width, job->picture.request.height, lens);
}
