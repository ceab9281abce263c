#include "render/blend/blend.h"

#include "allot_layers.comp.h"
#include "base/sizes.h"
#include "blend.comp.h"
#include "blend_cpu.comp.h"
#include "render/post/blur.h"
#include "render/shade/shade.h"
#include "sort_layers.comp.h"

static const kernel allot_kernel = KERNEL("allot layers", allot_layers);
static const kernel sort_kernel = KERNEL("sort layers", sort_layers);
static const kernel blend_kernel = SCALARIZED_KERNEL("blend", blend);

enum {
    MAX_WINDOW_LAYERS = 1 << 27,
    MIN_WINDOW_LAYERS = 1 << 22,
    // Windows beyond the first cost a few dispatches even when they are empty, so there are only as many as these mean
    // depths would fill: the first in a small batch, and the second in a large one.
    DEEPEST_MEAN = 1024,
    ASSURED_MEAN = 64,
    // A strip's runs may start at the very end of their window.
    WINDOW_OVERHANG = MULTISAMPLES * STRIP * MAX_SAMPLE_LAYERS,
};

uint32_t blend_samples(const frame *f) {
    return shade_multisamples(f->request) ? MULTISAMPLES : 1;
}

static uint64_t strip_count(const batch *b) {
    return tuff_divide_up(b->gpu.size[0], STRIP) * b->gpu.size[1] * b->gpu.slice_count;
}

gpu_layers blend_begin(const frame *f, blend_pass *pass, const batch *b) {
    recorder *rec = f->rec;
    uint64_t strips = strip_count(b), samples = strips * STRIP, elements = f->scene->usage.layered_elements;
    uint64_t largest = MAX_WINDOW_LAYERS;
    while (largest > MIN_WINDOW_LAYERS && largest * sizeof(uvec2) > f->memory_budget / 2) largest /= 2;
    // A line's pixel may hold two of its fragments under a lens.
    uint64_t size = TUFF_MIN(samples * TUFF_MIN(2 * elements, MAX_SAMPLE_LAYERS), largest);
    uint64_t most_windows = TUFF_MIN(
        tuff_divide_up(TUFF_MAX(4 * (uint64_t)MAX_WINDOW_LAYERS, ASSURED_MEAN * samples), largest), MAX_LAYER_WINDOWS);
    gpu_layers layers = {
        scratch_reserve(rec, &pass->counts, "counts of layers", samples * sizeof(uint32_t)),
        scratch_reserve(rec, &pass->runs, "runs of layers", strips * sizeof(uvec2)),
        scratch_reserve(rec, &pass->strips, "strips with layers", strips / blend_samples(f) * sizeof(uint32_t)),
        scratch_reserve(rec, &pass->pool, "transparent layers", (size + WINDOW_OVERHANG) * sizeof(uvec2)),
        scratch_reserve(rec, &pass->counters, "windows of layers", sizeof(gpu_layer_counters)),
        .size = {(uint32_t)tuff_divide_up(b->gpu.size[0], STRIP), b->gpu.size[1]},
        .window_size = (uint32_t)size,
        .window_count =
            (uint32_t)TUFF_MIN(tuff_divide_up(samples * TUFF_MIN(elements, DEEPEST_MEAN), size), most_windows)};
    record_clear(rec, layers.counts, samples * sizeof(uint32_t));
    record_clear(rec, layers.counters, sizeof(gpu_layer_counters));
    return layers;
}

void blend_allot(const frame *f, const batch *b, gpu_layers layers, tuff_address raster_groups) {
    gpu_allot_layers_args args = {b->gpu, layers, raster_groups ? raster_groups : layers.counters,
                                  .strip_count = (uint32_t)(strip_count(b) / blend_samples(f))};
    record_row(f->rec, &allot_kernel, blend_samples(f), RECORD_ARGS(f->rec, args), args.strip_count);
}

gpu_blur blend_reserve_backdrop(const frame *f, blend_pass *pass, const batch *b) {
    if (!(f->scene->usage.layered_features & FEATURE_REFRACTION)) return (gpu_blur){0};
    uint64_t size = batch_samples(b) / blend_samples(f) * sizeof(vec4);
    return (gpu_blur){{scratch_reserve(f->rec, &pass->backdrop, "colours behind glass", size)}, .level_count = 1};
}

void blend_blur_backdrop(const frame *f, blend_pass *pass, const batch *b, gpu_blur *backdrop) {
    *backdrop =
        blur_record(f->rec, &pass->blurred, backdrop->levels[0], b->gpu.size, b->gpu.slice_count / blend_samples(f));
}

static tuff_address window_groups(const gpu_layers *layers) {
    return layers->counters + offsetof(gpu_layer_counters, windows[0].blend) +
           layers->window * sizeof(gpu_window_groups);
}

void blend_sort(const frame *f, const batch *b, const gpu_layers *layers) {
    // The first window is nearly always the only one, and seldom full. Where there are more, none is long.
    recorder_expect(f->rec, TUFF_MIN(layers->window_size / 8, 2 * batch_samples(b)));
    record_overlap(f->rec);
    record_indirect(f->rec, &sort_kernel, blend_samples(f), RECORD_ARGS(f->rec, *layers), window_groups(layers));
}

void blend_record(const frame *f, const gpu_shade_args *args, bool finishes) {
    uint32_t variant = frame_shading_features(f, f->scene->usage.layered_features) | (finishes ? SHADE_FINISHES : 0) |
                       (shade_multisamples(f->request) ? SHADE_MULTISAMPLES : 0);
    record_join(f->rec);
    record_indirect(f->rec, &blend_kernel, variant, RECORD_ARGS(f->rec, *args), window_groups(&args->layers));
}
