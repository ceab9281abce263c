// The images and the table of ids in a model's folder.
#include <inttypes.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "cli/batch/batch.h"
#include "cli/facts.h"
#include "cli/report.h"
#include "scene/math3d.h"

enum { MIN_DIGITS = 4 };

void batch_file_name(const batch_job *job, uint32_t output, uint32_t view, char name[BATCH_NAME_SIZE]) {
    int lengths[2], digits = snprintf(NULL, 0, "%" PRIu32, job->views.count - 1);
    const char *folder = cli_choice_word(CLI_AOVS "|images", output, &lengths[0]);
    const char *ending = output == BATCH_COLOR
                             ? cli_choice_word(BATCH_COLOR_ENDINGS, job->color_ending, &lengths[1])
                             : cli_choice_word(BATCH_AOV_ENDINGS, job->aovs[output].ending, &lengths[1]);
    snprintf(name, BATCH_NAME_SIZE, "%.*s/%0*" PRIu32 ".%.*s", lengths[0], folder, TUFF_MAX(digits, MIN_DIGITS), view,
             lengths[1], ending);
}

tuff_status batch_write_json(const char *folder, const char *name, json_t *json) {
    char path[BATCH_PATH_SIZE], *text = json_dumps(json, JSON_INDENT(1));
    json_decref(json);
    tuff_status status = text ? batch_path(path, "%s/%s", folder, name) : TUFF_FAIL_MEMORY(name);
    if (status == TUFF_OK) status = tuff_os_file_write(path, (tuff_bytes[]){{text, strlen(text)}, {"\n", 1}}, 2);
    free(text);
    return status;
}

static json_t *ids_json(const tuff_scene *scene) {
    json_t *instances = json_array(), *materials = json_array();
    for (uint32_t i = 0; i < scene->instance_count; i++)
        json_array_append_new(instances, json_pack("{sI so? so?}", "id", (json_int_t)i + 1, "node",
                                                   cli_name_json(scene->instances[i].name), "mesh",
                                                   cli_name_json(scene->meshes[scene->instances[i].mesh].name)));
    for (uint32_t i = 0; i < scene->material_count; i++)
        json_array_append_new(
            materials, json_pack("{sI so?}", "id", (json_int_t)i + 1, "name", cli_name_json(scene->materials[i].name)));
    bool is_whole =
        json_array_size(instances) == scene->instance_count && json_array_size(materials) == scene->material_count;
    json_t *ids = json_pack("{so so}", "instances", instances, "materials", materials);
    if (is_whole) return ids;
    json_decref(ids);
    return NULL;
}

static bool is_written(const batch_job *job, uint32_t output) {
    return output == BATCH_COLOR || job->aovs[output].wanted;
}

static bool is_packed(const batch_job *job, uint32_t output) {
    return output != BATCH_COLOR && job->aovs[output].wanted && job->aovs[output].ending == BATCH_PNG;
}

tuff_status batch_start_files(batch_shoot *shoot) {
    const batch_job *job = shoot->job;
    if ((is_packed(job, TUFF_AOV_INSTANCE) && shoot->scene->instance_count > UINT16_MAX) ||
        (is_packed(job, TUFF_AOV_MATERIAL) && shoot->scene->material_count > UINT16_MAX))
        return TUFF_FAIL(TUFF_ERROR_LIMIT, "its ids pass 65535, which a PNG cannot hold; npy and exr can");
    for (uint32_t i = 0; i < job->views.count; i++) {
        double reach = vec3d_length(vec3d_sub(vec3d_load(shoot->cameras[i].eye), vec3d_load(shoot->bounds.center)));
        shoot->depth_unit = fmax(shoot->depth_unit, (reach + shoot->bounds.radius) / UINT16_MAX);
    }
    for (uint32_t output = 0; output <= BATCH_COLOR; output++) {
        char name[BATCH_NAME_SIZE], path[BATCH_PATH_SIZE];
        batch_file_name(job, output, 0, name);
        TUFF_TRY(batch_path(path, "%s/%.*s", shoot->folder, (int)strcspn(name, "/"), name));
        if (is_written(job, output)) TUFF_TRY(tuff_os_folder_create(path));
    }
    return batch_write_json(shoot->folder, "ids.json", ids_json(shoot->scene));
}

// A step short of the full range, because zero is the background.
double batch_position_unit(const tuff_bounds *bounds) {
    vec3d size = vec3d_sub(vec3d_load(bounds->max), vec3d_load(bounds->min));
    return fmax(size.x, fmax(size.y, size.z)) / (UINT16_MAX - 1);
}

static double linear_to_srgb(double value) {
    return value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

// A surface never gets all zeros, but for a black albedo.
static void pack_pixel(const batch_shoot *shoot, uint32_t aov, double unit, const float *values, size_t channels,
                       uint16_t *out) {
    for (size_t i = 0; i < channels; i++) {
        double steps = aov == TUFF_AOV_DEPTH    ? fmax(values[i] / unit, 1)
                       : aov == TUFF_AOV_NORMAL ? (values[i] + 1) / 2 * UINT16_MAX
                       : aov == TUFF_AOV_ALBEDO ? linear_to_srgb(values[i]) * UINT16_MAX
                                                : fmax((values[i] - shoot->bounds.min[i]) / unit, 0) + 1;
        out[i] = (uint16_t)(steps < UINT16_MAX ? fmax(steps, 0) + 0.5 : UINT16_MAX);
    }
}

static tuff_status save_packed(const batch_shoot *shoot, uint32_t aov, const tuff_image *image, const char *path) {
    size_t count = (size_t)image->width * image->height, channels = image->channels;
    uint16_t *packed = calloc(count * channels, sizeof *packed);
    if (!packed) return TUFF_FAIL_MEMORY(path);
    double unit = aov == TUFF_AOV_DEPTH ? shoot->depth_unit : batch_position_unit(&shoot->bounds);
    for (size_t i = 0; i < count; i++) {
        const float *values = (const float *)image->pixels + i * channels;
        if (image->type == TUFF_PIXEL_U32)
            packed[i] = (uint16_t)((const uint32_t *)image->pixels)[i];
        else if (values[0] != 0 || values[channels / 2] != 0 || values[channels - 1] != 0)
            pack_pixel(shoot, aov, unit, values, channels, packed + i * channels);
    }
    tuff_status status =
        tuff_image_save(path, &(tuff_image){image->width, image->height, image->channels, TUFF_PIXEL_U16, packed});
    free(packed);
    return status;
}

typedef struct view_group {
    const batch_shoot *shoot;
    const tuff_result *result;
    uint32_t first_view, output_count, outputs[BATCH_COLOR + 1];
} view_group;

static tuff_status write_job(void *context, size_t index) {
    const view_group *group = context;
    const batch_shoot *shoot = group->shoot;
    uint32_t view = (uint32_t)(index / group->output_count), output = group->outputs[index % group->output_count];
    tuff_image image =
        tuff_output_view(output == BATCH_COLOR ? &group->result->color : &group->result->aovs[output], view);
    char name[BATCH_NAME_SIZE], path[BATCH_PATH_SIZE];
    batch_file_name(shoot->job, output, group->first_view + view, name);
    TUFF_TRY(batch_path(path, "%s/%s", shoot->folder, name));
    return is_packed(shoot->job, output) ? save_packed(shoot, output, &image, path) : tuff_image_save(path, &image);
}

tuff_status batch_write_views(const batch_shoot *shoot, const tuff_result *result, uint32_t first_view) {
    view_group group = {.shoot = shoot, .result = result, .first_view = first_view};
    for (uint32_t output = 0; output <= BATCH_COLOR; output++)
        if (is_written(shoot->job, output)) group.outputs[group.output_count++] = output;
    return tuff_parallel_for((size_t)result->view_count * group.output_count, shoot->job->model.load.threads, write_job,
                             &group);
}
