#include "render/shade/shade.h"

#include "aovs.comp.h"
#include "base/sizes.h"
#include "light_tiles.comp.h"
#include "shade.comp.h"
#include "shade_pixels.comp.h"

static const kernel shade_kernel = {"shade", TUFF_SHADER(shade_comp_spv)};
static const kernel pixels_kernel = {"shade and resolve", TUFF_SHADER(shade_pixels_comp_spv)};
static const kernel aovs_kernel = {"AOVs", TUFF_SHADER(aovs_comp_spv)};
static const kernel tiles_kernel = {"light tiles", TUFF_SHADER(light_tiles_comp_spv)};

enum { MOST_UNTILED_LIGHTS = 8 };

uint32_t shade_variant(const frame *f, uint32_t material_features) {
    return material_features | (f->scene->lights.count > 0 ? FEATURE_LIGHTS : 0);
}

tuff_address shade_light_tiles(frame *f, const batch *b) {
    const lights *set = &f->scene->lights;
    if (set->count <= MOST_UNTILED_LIGHTS) return 0;
    uint64_t words = b->gpu.slice_count * tuff_divide_up(b->gpu.size[0], LIGHT_TILE) *
                     tuff_divide_up(b->gpu.size[1], LIGHT_TILE) * tuff_divide_up(set->count, 32);
    gpu_light_tile_args args = {.batch = b->gpu,
                                .lights = set->table.gpu,
                                .tiles = recorder_scratch(f->rec, SCRATCH_LIGHT_TILES, words * sizeof(uint32_t)),
                                .light_count = set->count};
    record_row(f->rec, &tiles_kernel, 0, RECORD_ARGS(f->rec, args), words);
    return args.tiles;
}

void shade_record(frame *f, const batch *b, const gpu_shade_args *args) {
    uint32_t variant = shade_variant(f, f->scene->materials.opaque_features);
    tuff_address on_gpu = RECORD_ARGS(f->rec, *args);
    const uvec3 rows = {(uint32_t)tuff_divide_up(b->gpu.size[0], WIDE_GROUP),
                        (uint32_t)tuff_divide_up(b->gpu.size[1], GROUP_SIZE / WIDE_GROUP), b->view_count};
    if (args->to.target)
        record_dispatch(f->rec, &pixels_kernel, variant, on_gpu, rows);
    else
        record_pixels(f->rec, &shade_kernel, variant, on_gpu, b->gpu.size, b->gpu.slice_count);
}

static tuff_address aov_of_batch(const frame *f, const batch *b, tuff_aov aov, size_t pixel_size) {
    return f->aovs[aov] ? f->aovs[aov] + b->first_view * batch_pixels(b) * pixel_size : 0;
}

void shade_aovs(frame *f, const batch *b, tuff_address visibility) {
    gpu_aov_args args = {.batch = b->gpu,
                         .visibility = visibility,
                         .depth = aov_of_batch(f, b, TUFF_AOV_DEPTH, sizeof(float)),
                         .normal = aov_of_batch(f, b, TUFF_AOV_NORMAL, sizeof(vec3)),
                         .instance = aov_of_batch(f, b, TUFF_AOV_INSTANCE, sizeof(uint32_t)),
                         .material = aov_of_batch(f, b, TUFF_AOV_MATERIAL, sizeof(uint32_t)),
                         .albedo = aov_of_batch(f, b, TUFF_AOV_ALBEDO, sizeof(vec3)),
                         .position = aov_of_batch(f, b, TUFF_AOV_POSITION, sizeof(vec3))};
    vec3d_store_floats(args.origin, f->scene->instances.origin);
    record_pixels(f->rec, &aovs_kernel, FEATURE_MAPS | FEATURE_LINES, RECORD_ARGS(f->rec, args), b->gpu.size,
                  b->gpu.slice_count);
}
