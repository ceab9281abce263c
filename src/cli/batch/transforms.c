// transforms.json, as nerfstudio has it: cameras look down -Z with +Y up, and the image's centre is at W/2.
#include <stdlib.h>

#include "cli/batch/batch.h"
#include "cli/facts.h"
#include "scene/math3d.h"

typedef struct frame_source {
    const json_t *root, *frame;
} frame_source;

// A frame's own value overrides the file's.
static const json_t *field(frame_source from, const char *key) {
    const json_t *own = json_object_get(from.frame, key);
    return own ? own : json_object_get(from.root, key);
}

static double number(frame_source from, const char *key, double fallback) {
    const json_t *value = field(from, key);
    return !value ? fallback : json_is_number(value) ? json_number_value(value) : NAN;
}

static tuff_status read_pose(const json_t *rows, tuff_camera *camera) {
    mat4d pose = mat4d_identity();
    for (size_t i = 0; i < (json_array_size(rows) == 3 ? 12 : 16); i++) {
        const json_t *value = json_array_get(json_array_get(rows, i / 4), i % 4);
        if (!json_is_number(value))
            return TUFF_FAIL(TUFF_ERROR_DATA, "transform_matrix must be four rows of four numbers");
        pose.m[i % 4 * 4 + i / 4] = json_number_value(value);
    }
    vec3d eye = mat4d_column(&pose, 3);
    double scale = mat4d_max_scale(&pose);
    if (!mat4d_is_affine(&pose) || !(mat4d_determinant(&pose) > 0.99 * scale * scale * scale))
        return TUFF_FAIL(TUFF_ERROR_DATA, "transform_matrix is not a rotation with a translation in its last column");
    vec3d_store(camera->eye, eye);
    vec3d_store(camera->target, vec3d_sub(eye, vec3d_normalize(mat4d_column(&pose, 2))));
    vec3d_store(camera->up, mat4d_column(&pose, 1));
    return TUFF_OK;
}

static tuff_status refuse_distortion(frame_source from) {
    static const char *const terms[] = {"k1", "k2", "k3", "k4", "p1", "p2"};
    const json_t *list = field(from, "distortion_params");
    const char *found = json_is_true(field(from, "is_fisheye")) ? "is_fisheye" : NULL;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_number_value(json_array_get(list, i)) != 0) found = "distortion_params";
    for (size_t i = 0; i < TUFF_COUNT(terms) && !found; i++)
        if (number(from, terms[i], 0) != 0) found = terms[i];
    return found ? TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "%s is not 0, and Tuff renders no lens distortion", found)
                 : TUFF_OK;
}

// The file's pixels are stretched to the size that is rendered.
static tuff_status read_lens(frame_source from, const tuff_request *request, tuff_camera *camera) {
    const char *kind = json_string_value(field(from, "camera_model"));
    bool is_flat = kind && strcmp(kind, "ORTHOPHOTO") == 0;
    if (kind && !is_flat && !strstr(kind, "PINHOLE") && strcmp(kind, "OPENCV") != 0)
        return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "Tuff has no camera_model %.50s", kind);
    TUFF_TRY(refuse_distortion(from));
    if (!field(from, "fl_x") && !field(from, "camera_angle_x"))
        return TUFF_FAIL(TUFF_ERROR_DATA, "it has neither fl_x nor camera_angle_x; --fov gives all frames a lens");
    double width = number(from, "w", request->width), height = number(from, "h", request->height);
    double fx = number(from, "fl_x", width / 2 / tan(number(from, "camera_angle_x", NAN) / 2));
    double fy = number(from, "fl_y",
                       field(from, "camera_angle_y") && !field(from, "fl_x")
                           ? height / 2 / tan(number(from, "camera_angle_y", NAN) / 2)
                           : fx);
    camera->projection = is_flat ? TUFF_PROJECTION_ORTHOGRAPHIC : TUFF_PROJECTION_INTRINSICS;
    camera->height = height / fy;
    camera->fx = fx * request->width / width;
    camera->fy = fy * request->height / height;
    camera->cx = number(from, "cx", width / 2) * request->width / width - 0.5;
    camera->cy = number(from, "cy", height / 2) * request->height / height - 0.5;
    return TUFF_OK;
}

// --size, if it is given, overrides the file's.
static tuff_status read_size(frame_source from, batch_job *job) {
    tuff_request *request = &job->picture.request;
    if (json_object_get(job->recorded, "size")) return TUFF_OK;
    double width = number(from, "w", request->width), height = number(from, "h", request->height);
    if (!(width >= 1 && width <= TUFF_MAX_RENDER_SIDE && height >= 1 && height <= TUFF_MAX_RENDER_SIDE))
        return TUFF_FAIL(TUFF_ERROR_DATA, "w and h must be numbers from 1 to %d", TUFF_MAX_RENDER_SIDE);
    if (from.frame == json_array_get(json_object_get(from.root, "frames"), 0)) {
        request->width = (uint32_t)width;
        request->height = (uint32_t)height;
    }
    if (width == request->width && height == request->height) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "w and h differ from those of the first frame; --size gives all one size");
}

// --fov, --ortho and --intrinsics override the file's lens.
static tuff_status read_frame(frame_source from, batch_job *job, tuff_camera *camera) {
    const cli_camera_settings *chosen = &job->camera;
    const tuff_request *request = &job->picture.request;
    TUFF_TRY(read_size(from, job));
    TUFF_TRY(batch_chosen_lens(job, camera));
    if (!chosen->fov.given && !chosen->ortho.given && !chosen->intrinsics.given)
        TUFF_TRY(read_lens(from, request, camera));
    TUFF_TRY(read_pose(json_object_get(from.frame, "transform_matrix"), camera));
    return tuff_camera_pinhole(camera, request->width, request->height, &(tuff_pinhole){0});
}

static tuff_status read_frames(const json_t *root, batch_job *job) {
    batch_views *views = &job->views;
    const json_t *frames = json_object_get(root, "frames");
    if (json_array_size(frames) == 0 || json_array_size(frames) > BATCH_MAX_VIEWS)
        return TUFF_FAIL(TUFF_ERROR_DATA, "%s: frames must be an array of 1 to %d views", views->path, BATCH_MAX_VIEWS);
    views->count = (uint32_t)json_array_size(frames);
    views->cameras = calloc(views->count, sizeof *views->cameras);
    if (!views->cameras) return TUFF_FAIL_MEMORY("the cameras");
    for (uint32_t i = 0; i < views->count; i++)
        if (read_frame((frame_source){root, json_array_get(frames, i)}, job, &views->cameras[i]) != TUFF_OK)
            return TUFF_FAIL(TUFF_ERROR_DATA, "%s: frames[%u]: %s", views->path, i, tuff_last_error());
    return TUFF_OK;
}

tuff_status batch_read_transforms(batch_job *job) {
    void *text;
    size_t size;
    TUFF_TRY(tuff_os_file_read(job->views.path, 4 * TUFF_GIB, &text, &size));
    size_t mark = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_t *root = json_loadb((const char *)text + mark, size - mark, JSON_DECODE_INT_AS_REAL, &error);
    free(text);
    if (!root) return TUFF_FAIL(TUFF_ERROR_DATA, "%s: line %d: %s", job->views.path, error.line, error.text);
    tuff_status status = read_frames(root, job);
    json_decref(root);
    return status;
}

static json_t *lens_json(const tuff_pinhole *lens, const tuff_request *request) {
    return json_pack("{ss si si sf sf sf sf sf sf}", "camera_model", lens->orthographic ? "ORTHOPHOTO" : "OPENCV", "w",
                     (int)request->width, "h", (int)request->height, "fl_x", lens->fx, "fl_y", lens->fy, "cx", lens->cx,
                     "cy", lens->cy, "camera_angle_x",
                     lens->orthographic ? 0 : 2 * atan(request->width / (2 * lens->fx)), "camera_angle_y",
                     lens->orthographic ? 0 : 2 * atan(request->height / (2 * lens->fy)));
}

static json_t *frame_json(const batch_job *job, const tuff_pinhole *view, uint32_t index) {
    json_t *frame = json_object(), *rows = json_array();
    char name[BATCH_NAME_SIZE], key[BATCH_NAME_SIZE];
    batch_file_name(job, BATCH_COLOR, index, name);
    json_object_set_new(frame, "file_path", json_string(name));
    for (uint32_t aov = 0; aov < TUFF_AOV_COUNT; aov++) {
        if (!job->aovs[aov].wanted) continue;
        batch_file_name(job, aov, index, name);
        snprintf(key, sizeof key, "%.*s_file_path", (int)strcspn(name, "/"), name);
        json_object_set_new(frame, key, json_string(name));
    }
    for (int i = 0; i < 3; i++)
        json_array_append_new(
            rows, json_pack("[ffff]", view->right[i], 0 - view->down[i], 0 - view->forward[i], view->eye[i]));
    json_array_append_new(rows, json_pack("[ffff]", 0.0, 0.0, 0.0, 1.0));
    json_object_set_new(frame, "transform_matrix", rows);
    return frame;
}

static json_t *units_json(const batch_shoot *shoot) {
    const batch_aov *aovs = shoot->job->aovs;
    json_t *units = json_pack("{sf so s[oo]}", "scale", shoot->scale, "offset", cli_vector_json(shoot->offset), "aabb",
                              cli_vector_json(shoot->bounds.min), cli_vector_json(shoot->bounds.max));
    if (aovs[TUFF_AOV_DEPTH].wanted)
        json_object_set_new(units, "depth_unit_scale_factor",
                            json_real(aovs[TUFF_AOV_DEPTH].ending == BATCH_PNG ? shoot->depth_unit : 1));
    if (aovs[TUFF_AOV_POSITION].wanted && aovs[TUFF_AOV_POSITION].ending == BATCH_PNG)
        json_object_set_new(units, "position_unit_scale_factor", json_real(batch_position_unit(&shoot->bounds)));
    return units;
}

// nerfstudio takes a lens from the frames only where the file has none, so it stands in one place or the other.
tuff_status batch_write_transforms(const batch_shoot *shoot) {
    const batch_job *job = shoot->job;
    const tuff_request *request = &job->picture.request;
    tuff_pinhole first, view;
    bool one_lens = true;
    TUFF_TRY(tuff_camera_pinhole(shoot->cameras, request->width, request->height, &first));
    for (uint32_t i = 1; i < job->views.count; i++) {
        TUFF_TRY(tuff_camera_pinhole(&shoot->cameras[i], request->width, request->height, &view));
        one_lens &= view.fx == first.fx && view.fy == first.fy && view.cx == first.cx && view.cy == first.cy &&
                    view.orthographic == first.orthographic;
    }
    json_t *root = one_lens ? lens_json(&first, request) : json_object(), *frames = json_array();
    bool is_whole = json_object_update_new(root, units_json(shoot)) == 0;
    for (uint32_t i = 0; is_whole && i < job->views.count; i++) {
        tuff_camera_pinhole(&shoot->cameras[i], request->width, request->height, &view);
        json_t *frame = frame_json(job, &view, i);
        if (!one_lens) json_object_update_new(frame, lens_json(&view, request));
        is_whole = json_array_append_new(frames, frame) == 0;
    }
    if (json_object_set_new(root, "frames", frames) == 0 && is_whole)
        return batch_write_json(shoot->folder, "transforms.json", root);
    json_decref(root);
    return TUFF_FAIL_MEMORY("transforms.json");
}
