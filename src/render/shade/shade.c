#include "render/shade/shade.h"

#include <assert.h>

#include "background.comp.h"
#include "base/sizes.h"
#include "light_tiles.comp.h"
#include "shade.comp.h"
#include "shade_cpu.comp.h"

static_assert(sizeof(gpu_light) == LIGHT_BYTES, "shaders step through lights by this size");
static_assert((CHEAP_AOVS << AOV_VARIANT_SHIFT & SHADE_LISTED) == 0, "each bit of the VARIANT has one meaning");

static const kernel shade_kernel = SCALARIZED_KERNEL("shade", shade);
static const kernel pixels_kernel = SCALARIZED_KERNEL("shade and resolve", shade);
static const kernel background_kernel = KERNEL("background", background);
static const kernel tiles_kernel = KERNEL("light tiles", light_tiles);

enum {
    MOST_UNTILED_LIGHTS = 8,
    MIN_LISTED_PIXELS = 1 << 22, // fewer gain less than another kernel costs
    MOST_SPREAD_PIXELS = 1 << 14,
};

bool shade_multisamples(const tuff_request *request) {
    return request_has_standard_samples(request) && !mode_is_traced(request->mode);
}

void shade_sort_lights(const frame *f, shade_pass *pass, const batch *b, gpu_lighting *lighting) {
    if (b->round->most_lights <= MOST_UNTILED_LIGHTS) return;
    lighting->tile_words = (uint32_t)tuff_divide_up(b->round->most_lights, 32);
    uint64_t words = b->round->view_count * tuff_divide_up(b->gpu.size[0], LIGHT_TILE) *
                     tuff_divide_up(b->gpu.size[1], LIGHT_TILE) * lighting->tile_words;
    lighting->light_tiles = scratch_reserve(f->rec, &pass->light_tiles, "light tiles", words * sizeof(uint32_t));
    gpu_light_tile_args args = {b->gpu, lighting->light_tiles, lighting->tile_words, b->round->first_view};
    record_overlap(f->rec);
    record_row(f->rec, &tiles_kernel, frame_features(f) & FEATURE_LENSES, RECORD_ARGS(f->rec, args), words);
}

// Rows suit writes to the host, and squares the caches.
static bool shades_rows(const frame *f, bool finishes) {
    return finishes && !f->request->keep_on_gpu && !f->rec->on_cpu;
}

void shade_begin_tiles(const frame *f, shade_pass *pass, const batch *b, gpu_shade_args *args) {
    // The background's way to the host takes so long that shading must overlap it.
    if (!b->gpu.occupancy || args->to.shows_environment || shades_rows(f, true)) return;
    if (batch_pixels(b) * b->round->view_count < MIN_LISTED_PIXELS && !f->rec->on_cpu) return;
    uint64_t count = b->round->view_count * tuff_divide_up(b->gpu.size[0], LISTED_TILE) *
                     tuff_divide_up(b->gpu.size[1], LISTED_TILE);
    args->listed.tiles =
        scratch_reserve(f->rec, &pass->listed_tiles, "tiles to shade", (count + LISTED_ROW) * sizeof(uvec2));
    args->listed.counters =
        scratch_reserve(f->rec, &pass->tile_counters, "count of tiles to shade", sizeof(gpu_tile_counters));
    record_clear(f->rec, args->listed.counters, sizeof(gpu_tile_counters));
}

void shade_background(const frame *f, const batch *b, const gpu_shade_args *args, uint32_t aovs) {
    record_overlap(f->rec);
    record_dispatch(f->rec, &background_kernel, aovs << AOV_VARIANT_SHIFT, RECORD_ARGS(f->rec, *args),
                    (uvec3){(uint32_t)tuff_divide_up(b->gpu.size[0], (uint64_t)BACKGROUND_TILES * LISTED_TILE),
                            (uint32_t)tuff_divide_up(b->gpu.size[1], LISTED_TILE), b->round->view_count});
}

void shade_record(const frame *f, const batch *b, gpu_shade_args args, bool finishes, uint32_t aovs) {
    bool multisamples = shade_multisamples(f->request);
    uint32_t variant = frame_shading_features(f, f->scene->usage.opaque_features) | aovs << AOV_VARIANT_SHIFT |
                       (finishes ? SHADE_FINISHES : 0) | (multisamples ? SHADE_MULTISAMPLES : 0) |
                       (b->gpu.samples == 1 ? SHADE_ONE_SAMPLE : 0) | (args.listed.counters ? SHADE_LISTED : 0);
    uint32_t width = shades_rows(f, finishes) ? WIDE_GROUP : GROUP_SIDE, threads_each = 1;
    // A few pixels leave a GPU idle, so each gets a thread for every part that it may have.
    if (multisamples && !f->rec->on_cpu && batch_pixels(b) * b->round->view_count <= MOST_SPREAD_PIXELS) {
        width = GROUP_SIDE;
        threads_each = MULTISAMPLES;
    }
    args.group_width_log2 = tuff_lowest_bit(width);
    args.group_height = GROUP_SIZE / threads_each / width;
    const kernel *code = finishes ? &pixels_kernel : &shade_kernel;
    recorder_expect(f->rec, batch_samples(b) * (b->round->most_lights / 16));
    if (args.listed.counters)
        record_indirect(f->rec, code, variant, RECORD_ARGS(f->rec, args),
                        args.listed.counters + offsetof(gpu_tile_counters, quarter_groups));
    else
        record_dispatch(f->rec, code, variant, RECORD_ARGS(f->rec, args),
                        (uvec3){(uint32_t)tuff_divide_up(b->gpu.size[0], width),
                                (uint32_t)tuff_divide_up(b->gpu.size[1], args.group_height), b->round->view_count});
}
