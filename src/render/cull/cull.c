#include "render/cull/cull.h"

#include <assert.h>

#include "base/sizes.h"
#include "cull_draws.comp.h"
#include "cull_meshlets.comp.h"
#include "hiz.comp.h"
#include "split.comp.h"

static_assert(sizeof(gpu_visible_draw) == VISIBLE_DRAW_BYTES, "shaders step through them by this size");

static const kernel draws_kernel = KERNEL("cull draws", cull_draws);
static const kernel meshlets_kernel = KERNEL("cull meshlets", cull_meshlets);
static const kernel split_kernel = KERNEL("choose occluders", split);
static const kernel hiz_kernel = KERNEL("Hi-Z", hiz);

enum {
    GPU_OCCLUSION_MESHLETS = 1 << 18,
    CPU_OCCLUSION_MESHLETS = 1 << 13,
    MAX_HIZ_LAYERS = 256, // what every device allows
};

static void pyramid_free(tuff_device *device, hiz_pyramid *pyramid) {
    for (size_t i = 0; i < MAX_HIZ_LEVELS; i++) tuff_texture_destroy(device, pyramid->levels[i]);
    tuff_texture_destroy(device, pyramid->texture);
    tuff_sampler_destroy(device, pyramid->sampler);
    *pyramid = (hiz_pyramid){0};
}

void cull_pass_free(tuff_device *device, cull_pass *pass) {
    pyramid_free(device, &pass->hiz);
}

uint32_t cull_band_count(const frame *f, const batch *b, uint32_t drawn_count) {
    uint32_t size = b->round->most_meshlets / (f->rec->on_cpu ? CPU_OCCLUSION_MESHLETS : GPU_OCCLUSION_MESHLETS);
    bool is_possible = drawn_count <= MAX_HIZ_LAYERS && !f->views.has_lenses &&
                       (tuff_device_info(f->rec->device)->features & TUFF_FEATURE_MIN_MAX_SAMPLERS);
    if (f->request->no_culling || !is_possible || size == 0) return 1;
    return TUFF_MIN(2 + size / 10, MAX_SPLITS - 1);
}

void cull_choose_splits(recorder *rec, cull_pass *pass, gpu_raster_args *args) {
    args->splits =
        scratch_reserve(rec, &pass->splits, "occluder depths", args->drawn_count * sizeof(float[MAX_SPLITS]));
    record_groups(rec, &split_kernel, 0, RECORD_ARGS(rec, *args), args->drawn_count);
}

static bool make_pyramid(recorder *rec, hiz_pyramid *pyramid, uint32_t level_count, uint32_t layers) {
    uint32_t side = 1u << (level_count - 1);
    pyramid->sampler = tuff_sampler_create(rec->device, &(tuff_sampler_desc){.name = "Hi-Z",
                                                                             .mip = TUFF_MIP_NEAREST,
                                                                             .wrap_u = TUFF_WRAP_CLAMP,
                                                                             .wrap_v = TUFF_WRAP_CLAMP,
                                                                             .reduction = TUFF_REDUCE_MIN});
    if (!recorder_check_made(rec, pyramid->sampler.id)) return false;
    pyramid->texture =
        tuff_texture_create(rec->device, &(tuff_texture_desc){.name = "Hi-Z",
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

void cull_build_hiz(recorder *rec, cull_pass *pass, uint32_t variant, gpu_raster_args *args) {
    hiz_pyramid *pyramid = &pass->hiz;
    uint32_t level_count = 1;
    while (1u << (level_count - 1 + HIZ_SHIFT) < TUFF_MAX(args->batch.size[0], args->batch.size[1])) level_count++;
    if (pyramid->side < 1u << (level_count - 1) || pyramid->layers < args->drawn_count) {
        pyramid_free(rec->device, pyramid);
        if (!make_pyramid(rec, pyramid, level_count, args->drawn_count)) return;
    }
    args->hiz = (gpu_hiz){tuff_texture_index(rec->device, pyramid->texture),
                          tuff_sampler_index(rec->device, pyramid->sampler), pyramid->side, level_count};

    gpu_hiz_args level = {.slices = args->batch.slices,
                          .keys = args->target + (args->key_stride - 1) * sizeof(uint32_t),
                          .source_size = {args->batch.size[0], args->batch.size[1]},
                          .key_stride = args->key_stride,
                          .source_texture = args->hiz.texture_index,
                          .first_drawn = args->first_drawn};
    for (; level.level < level_count; level.level++) {
        uint32_t texel = 1u << (level.level + HIZ_SHIFT);
        const uvec2 size = {(uint32_t)tuff_divide_up(args->batch.size[0], texel),
                            (uint32_t)tuff_divide_up(args->batch.size[1], texel)};
        level.target_image = tuff_texture_storage_index(rec->device, pyramid->levels[level.level]);
        record_pixels(rec, &hiz_kernel, variant & RASTER_SAMPLING, RECORD_ARGS(rec, level), size, args->drawn_count);
        memcpy(level.source_size, size, sizeof size);
    }
}

void cull_record(recorder *rec, uint32_t variant, const gpu_raster_args *args, tuff_address on_gpu) {
    variant &= FEATURE_LENSES | RASTER_SAMPLING;
    record_row(rec, &draws_kernel, variant, on_gpu, (uint64_t)args->drawn_count * args->max_draws);
    record_indirect(rec, &meshlets_kernel, variant, on_gpu, args->counters + offsetof(gpu_queue_counters, cull_groups));
}
