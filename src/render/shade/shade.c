#include "render/shade/shade.h"

#include <assert.h>

#include "base/sizes.h"
#include "light_tiles.comp.h"
#include "shade.comp.h"
#include "shade_cpu.comp.h"

static_assert(sizeof(gpu_light) == LIGHT_BYTES, "shaders step through lights by this size");

static const kernel shade_kernel = SCALARIZED_KERNEL("shade", shade);
static const kernel pixels_kernel = SCALARIZED_KERNEL("shade and resolve", shade);
static const kernel tiles_kernel = KERNEL("light tiles", light_tiles);

enum { MOST_UNTILED_LIGHTS = 8 };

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

void shade_record(const frame *f, const batch *b, gpu_shade_args args, bool finishes, uint32_t aovs) {
    bool in_rows = finishes && !f->request->keep_on_gpu && !f->rec->on_cpu;
    uint32_t variant = frame_shading_features(f, f->scene->usage.opaque_features) | aovs << AOV_VARIANT_SHIFT |
                       (finishes ? SHADE_FINISHES : 0) | (shade_multisamples(f->request) ? SHADE_MULTISAMPLES : 0) |
                       (b->gpu.samples == 1 ? SHADE_ONE_SAMPLE : 0);
    uint32_t width = in_rows ? WIDE_GROUP : GROUP_SIDE;
    args.group_width_log2 = tuff_lowest_bit(width);
    recorder_expect(f->rec, batch_samples(b) * (b->round->most_lights / 16));
    record_dispatch(f->rec, finishes ? &pixels_kernel : &shade_kernel, variant, RECORD_ARGS(f->rec, args),
                    (uvec3){(uint32_t)tuff_divide_up(b->gpu.size[0], width),
                            (uint32_t)tuff_divide_up(b->gpu.size[1], GROUP_SIZE / width), b->round->view_count});
}
