#include "render/cull/cull.h"

#include "base/sizes.h"
#include "cull_draws.comp.h"
#include "cull_meshlets.comp.h"
#include "pyramid.comp.h"
#include "render/renderer.h"
#include "split.comp.h"

static const kernel draws_kernel = {"cull draws", TUFF_SHADER(cull_draws_comp_spv)};
static const kernel meshlets_kernel = {"cull meshlets", TUFF_SHADER(cull_meshlets_comp_spv)};
static const kernel split_kernel = {"choose occluders", TUFF_SHADER(split_comp_spv)};
static const kernel pyramid_kernel = {"depth pyramid", TUFF_SHADER(pyramid_comp_spv)};

enum {
    GPU_OCCLUSION_MESHLETS = 1 << 18,
    CPU_OCCLUSION_MESHLETS = 1 << 13,
    MAX_PYRAMID_LAYERS = 256, // what every device allows
};

void depth_pyramid_free(tuff_device *device, depth_pyramid *pyramid) {
    for (size_t i = 0; i < MAX_PYRAMID_LEVELS; i++) tuff_texture_destroy(device, pyramid->levels[i]);
    tuff_texture_destroy(device, pyramid->texture);
    tuff_sampler_destroy(device, pyramid->sampler);
    *pyramid = (depth_pyramid){0};
}

uint32_t cull_band_count(const frame *f, const batch *b) {
    uint32_t size = b->slices[0].meshlet_count / (f->on_cpu ? CPU_OCCLUSION_MESHLETS : GPU_OCCLUSION_MESHLETS);
    bool is_possible = b->gpu.slice_count <= MAX_PYRAMID_LAYERS &&
                       (tuff_device_info(f->rec->device)->features & TUFF_FEATURE_MIN_MAX_SAMPLERS);
    if (f->request.no_culling || !is_possible || size == 0) return 1;
    return TUFF_MIN(2 + size / 10, MAX_SPLITS - 1);
}

void cull_choose_splits(frame *f, const batch *b, gpu_raster_args *args) {
    args->splits = recorder_scratch(f->rec, SCRATCH_SPLITS, b->gpu.slice_count * sizeof(float[MAX_SPLITS]));
    record_groups(f->rec, &split_kernel, 0, RECORD_ARGS(f->rec, *args), b->gpu.slice_count);
}

static bool make_pyramid(recorder *rec, depth_pyramid *pyramid, uint32_t level_count, uint32_t layers) {
    uint32_t side = 1u << (level_count - 1);
    pyramid->sampler = tuff_sampler_create(rec->device, &(tuff_sampler_desc){.name = "depth pyramid",
                                                                             .mip = TUFF_MIP_NEAREST,
                                                                             .wrap_u = TUFF_WRAP_CLAMP,
                                                                             .wrap_v = TUFF_WRAP_CLAMP,
                                                                             .reduction = TUFF_REDUCE_MIN});
    if (!recorder_check_made(rec, pyramid->sampler.id)) return false;
    pyramid->texture =
        tuff_texture_create(rec->device, &(tuff_texture_desc){.name = "depth pyramid",
                                                              .kind = TUFF_TEXTURE_2D_ARRAY,
                                                              .format = TUFF_FORMAT_R32_FLOAT,
                                                              .width = side,
                                                              .height = side,
                                                              .layers = layers,
                                                              .mips = level_count,
                                                              .usage = TUFF_USAGE_SAMPLED | TUFF_USAGE_STORAGE});
    if (!recorder_check_made(rec, pyramid->texture.id)) return false;
    for (uint32_t i = 0; i < level_count; i++) {
        tuff_view_desc level = {.kind = TUFF_TEXTURE_2D_ARRAY, .first_mip = i, .mips = 1, .layers = layers};
        pyramid->levels[i] = tuff_texture_view_create(rec->device, pyramid->texture, &level);
        if (!recorder_check_made(rec, pyramid->levels[i].id)) return false;
    }
    pyramid->side = side;
    pyramid->layers = layers;
    return true;
}

void cull_build_pyramid(frame *f, const batch *b, gpu_raster_args *args) {
    recorder *rec = f->rec;
    depth_pyramid *pyramid = &f->renderer->pyramid;
    uint32_t level_count = 1;
    while (1u << (level_count - 1 + PYRAMID_SHIFT) < TUFF_MAX(b->gpu.size[0], b->gpu.size[1])) level_count++;
    if (pyramid->side < 1u << (level_count - 1) || pyramid->layers < b->gpu.slice_count) {
        depth_pyramid_free(rec->device, pyramid);
        if (!make_pyramid(rec, pyramid, level_count, b->gpu.slice_count)) return;
    }
    args->pyramid = (gpu_pyramid){tuff_texture_index(rec->device, pyramid->texture),
                                  tuff_sampler_index(rec->device, pyramid->sampler), pyramid->side, level_count};

    gpu_pyramid_args level = {.keys = args->target + (args->key_stride - 1) * sizeof(uint32_t),
                              .source_size = {b->gpu.size[0], b->gpu.size[1]},
                              .key_stride = args->key_stride,
                              .source_texture = args->pyramid.texture_index};
    for (; level.level < level_count; level.level++) {
        uint32_t texel = 1u << (level.level + PYRAMID_SHIFT);
        const uvec2 size = {(uint32_t)tuff_divide_up(b->gpu.size[0], texel),
                            (uint32_t)tuff_divide_up(b->gpu.size[1], texel)};
        level.target_image = tuff_texture_storage_index(rec->device, pyramid->levels[level.level]);
        record_pixels(rec, &pyramid_kernel, 0, RECORD_ARGS(rec, level), size, b->gpu.slice_count);
        memcpy(level.source_size, size, sizeof size);
    }
}

void cull_record(frame *f, uint32_t variant, tuff_address args, tuff_address counters, uint64_t draw_threads) {
    // Only the sides of a surface that are drawn matter to these kernels.
    uint32_t sides = (variant & TARGET_MASK) == TARGET_SHADOW ? TARGET_SHADOW : TARGET_VISIBILITY;
    record_row(f->rec, &draws_kernel, 0, args, draw_threads);
    record_indirect(f->rec, &meshlets_kernel, sides, args, counters + offsetof(gpu_counters, meshlet_groups));
}
