#include "render/environment/environment.h"

#include <stdlib.h>

#include "albedo.comp.h"
#include "base/error.h"
#include "base/sizes.h"
#include "diffuse.comp.h"
#include "prefilter.comp.h"
#include "project.comp.h"
#include "render/environment/survey.h"
#include "render/scene/table.h"
#include "scene/math3d.h"

static const kernel albedo_kernel = {"albedo table", TUFF_SHADER(albedo_comp_spv)};
static const kernel diffuse_kernel = {"diffuse environment", TUFF_SHADER(diffuse_comp_spv)};
static const kernel project_kernel = {"environment to cube", TUFF_SHADER(project_comp_spv)};
static const kernel prefilter_kernel = {"prefilter environment", TUFF_SHADER(prefilter_comp_spv)};

enum {
    MIN_CUBE_SIDE = 128,
    MAX_CUBE_SIDE = 512,
    ROUGHEST_SIDE = 8,
    DIFFUSE_SIDE = 32,
    ALBEDO_SAMPLES = 256,
    MAX_ENVIRONMENT_PIXELS = 1 << 27,
};

static void baked_free(tuff_device *device, baked_environment *baked) {
    tuff_free(device, baked->pixels);
    tuff_texture_destroy(device, baked->specular);
    tuff_texture_destroy(device, baked->diffuse);
}

void environment_free(tuff_device *device, environment *env) {
    baked_free(device, &env->baked);
    tuff_texture_destroy(device, env->albedo_table);
    tuff_sampler_destroy(device, env->sampler);
}

static tuff_status make_sampler(tuff_device *device, environment *env) {
    if (!env->sampler.id)
        env->sampler = tuff_sampler_create(
            device, &(tuff_sampler_desc){.name = "environment", .wrap_u = TUFF_WRAP_CLAMP, .wrap_v = TUFF_WRAP_CLAMP});
    return env->sampler.id ? TUFF_OK : tuff_last_status();
}

static tuff_texture make_texture(recorder *rec, const char *name, tuff_texture_kind kind, uint32_t side,
                                 uint32_t mips) {
    tuff_texture texture =
        tuff_texture_create(rec->device, &(tuff_texture_desc){.name = name,
                                                              .kind = kind,
                                                              .format = TUFF_FORMAT_RGBA16_FLOAT,
                                                              .width = side,
                                                              .height = side,
                                                              .mips = mips,
                                                              .usage = TUFF_USAGE_SAMPLED | TUFF_USAGE_STORAGE});
    recorder_check_made(rec, texture.id);
    return texture;
}

static void record_cube_level(recorder *rec, const kernel *code, gpu_bake_args args, tuff_texture cube,
                              uint32_t level) {
    if (rec->status != TUFF_OK) return;
    tuff_texture view = tuff_texture_view_create(
        rec->device, cube,
        &(tuff_view_desc){.kind = TUFF_TEXTURE_2D_ARRAY, .first_mip = level, .mips = 1, .layers = 6});
    if (!recorder_check_made(rec, view.id)) return;
    args.target_image = tuff_texture_storage_index(rec->device, view);
    record_pixels(rec, code, 0, RECORD_ARGS(rec, args), (uvec2){args.target_side, args.target_side}, 6);
    tuff_texture_destroy(rec->device, view);
}

static tuff_status bake_cubes(recorder *rec, baked_environment *baked, const sky_survey *survey) {
    gpu_environment *gpu = &baked->gpu;
    uint32_t texels_around = TUFF_MAX(gpu->size[0], 2 * gpu->size[1]), side = MIN_CUBE_SIDE, last_level = 0;
    while (side < MAX_CUBE_SIDE && 4 * side < texels_around) side *= 2;
    while (side >> last_level > ROUGHEST_SIDE) last_level++;

    recorder_begin(rec);
    tuff_texture source = make_texture(rec, "environment", TUFF_TEXTURE_CUBE, side, TUFF_ALL_MIPS);
    baked->specular = make_texture(rec, "glossy environment", TUFF_TEXTURE_CUBE, side, last_level + 1);
    baked->diffuse = make_texture(rec, "diffuse environment", TUFF_TEXTURE_CUBE, DIFFUSE_SIDE, 1);
    if (rec->status == TUFF_OK) {
        gpu->specular_cube = tuff_texture_index(rec->device, baked->specular);
        gpu->diffuse_cube = tuff_texture_index(rec->device, baked->diffuse);
        gpu->last_level = (float)last_level;
        gpu_bake_args args = {*gpu, RECORD_ARGS(rec, survey->fluxes), tuff_texture_index(rec->device, source), side,
                              .target_side = side};
        args.sample_count = (uint32_t)TUFF_MIN(tuff_divide_up(texels_around, 2 * (uint64_t)side), 16);
        record_cube_level(rec, &project_kernel, args, source, 0);
        tuff_cmd_generate_mips(rec->cmd, source);
        record_barrier(rec);

        // Level 0 is the mirror. Each level has a quarter of the texels of the one before, and affords more samples.
        for (uint32_t level = 0; level <= last_level; level++) {
            args.target_side = side >> level;
            args.roughness = 1 - sqrtf(1 - (float)level / (float)last_level);
            args.sample_count = level == 0 ? 1 : TUFF_MIN(4096 / args.target_side, 512);
            // The roughest lobe is the cosine itself.
            record_cube_level(rec, level < last_level ? &prefilter_kernel : &diffuse_kernel, args, baked->specular,
                              level);
        }
        args.target_side = DIFFUSE_SIDE;
        record_cube_level(rec, &diffuse_kernel, args, baked->diffuse, 0);
    }
    tuff_texture_destroy(rec->device, source);
    return recorder_submit(rec, NULL);
}

static tuff_status bake_image(recorder *rec, const environment *env, const tuff_image *image,
                              baked_environment *baked) {
    if (!image || !image->pixels || image->type != TUFF_PIXEL_F32 || image->channels != 4 || !image->width ||
        !image->height)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "an environment's image needs pixels of four F32 channels");
    size_t pixel_count = (size_t)image->width * image->height;
    if (pixel_count > MAX_ENVIRONMENT_PIXELS)
        return TUFF_FAIL(TUFF_ERROR_LIMIT, "the environment has %zu pixels; the limit is %d", pixel_count,
                         MAX_ENVIRONMENT_PIXELS);
    sky_survey survey;
    TUFF_TRY(survey_sky(image, &survey));
    TUFF_TRY(table_upload(rec->device, &baked->pixels,
                          (table_rows){"environment", image->pixels, sizeof(vec4), pixel_count}, 0, 0));
    baked->gpu = (gpu_environment){.pixels = baked->pixels.gpu,
                                   .size = {image->width, image->height},
                                   .cube_scale = exp2f(ceilf(log2f(fmaxf(survey.peak, 1e-20f))) - 14),
                                   .rotation = {1, 0},
                                   .linear_sampler = tuff_sampler_index(rec->device, env->sampler)};
    return bake_cubes(rec, baked, &survey);
}

static tuff_status bake(recorder *rec, const environment *env, const tuff_environment *source,
                        baked_environment *baked) {
    bool has_color = source->color[0] != 0 || source->color[1] != 0 || source->color[2] != 0;
    if ((source->image && source->kind != TUFF_ENVIRONMENT_IMAGE) ||
        (has_color && source->kind != TUFF_ENVIRONMENT_COLOR))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "the environment has %s, which its `kind` does not use",
                         has_color && source->kind != TUFF_ENVIRONMENT_COLOR ? "a colour" : "an image");
    if (source->kind == TUFF_ENVIRONMENT_IMAGE) return bake_image(rec, env, source->image, baked);
    if (source->kind == TUFF_ENVIRONMENT_STUDIO) return TUFF_OK;
    if (source->kind != TUFF_ENVIRONMENT_COLOR)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%d is no kind of environment", source->kind);
    memcpy(baked->gpu.color, source->color, sizeof source->color);
    return check_radiance(source->color);
}

tuff_status environment_set(recorder *rec, environment *env, const tuff_environment *source) {
    TUFF_TRY(make_sampler(rec->device, env));
    baked_environment baked = {0};
    tuff_status status = bake(rec, env, source, &baked);
    baked_free(rec->device, status == TUFF_OK ? &env->baked : &baked);
    if (status != TUFF_OK) return status;
    env->baked = baked;
    env->is_baked = source->kind != TUFF_ENVIRONMENT_STUDIO;
    return TUFF_OK;
}

static tuff_status bake_studio(recorder *rec, environment *env) {
    tuff_image image;
    TUFF_TRY(studio_paint(&image));
    tuff_status status =
        environment_set(rec, env, &(tuff_environment){.kind = TUFF_ENVIRONMENT_IMAGE, .image = &image});
    free(image.pixels);
    return status;
}

static tuff_status bake_albedo_table(recorder *rec, environment *env) {
    recorder_begin(rec);
    tuff_texture table = make_texture(rec, "albedo table", TUFF_TEXTURE_2D, ALBEDO_TABLE_SIZE, 1);
    gpu_bake_args args = {.target_image = table.id ? tuff_texture_storage_index(rec->device, table) : 0,
                          .sample_count = ALBEDO_SAMPLES};
    record_pixels(rec, &albedo_kernel, 0, RECORD_ARGS(rec, args), (uvec2){ALBEDO_TABLE_SIZE, ALBEDO_TABLE_SIZE}, 1);
    tuff_status status = recorder_submit(rec, NULL);
    if (status == TUFF_OK)
        env->albedo_table = table;
    else
        tuff_texture_destroy(rec->device, table);
    return status;
}

tuff_status environment_prepare(recorder *rec, environment *env, float rotation, gpu_environment *out) {
    if (!env->albedo_table.id) TUFF_TRY(bake_albedo_table(rec, env));
    if (!env->is_baked) TUFF_TRY(bake_studio(rec, env));
    *out = env->baked.gpu;
    out->rotation[0] = (float)cos(tuff_radians(rotation));
    out->rotation[1] = (float)sin(tuff_radians(rotation));
    out->albedo_table = tuff_texture_index(rec->device, env->albedo_table);
    out->linear_sampler = tuff_sampler_index(rec->device, env->sampler);
    return TUFF_OK;
}
