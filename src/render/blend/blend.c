#include "render/blend/blend.h"

#include "base/sizes.h"
#include "blend.comp.h"
#include "render/raster/raster.h"
#include "render/renderer.h"
#include "render/shade/shade.h"

static const kernel blend_kernel = {"blend", TUFF_SHADER(blend_comp_spv)};

// Images whose layers would take more are blended in bands of rows.
static uint64_t layer_budget(const frame *f) {
    uint64_t share = tuff_device_info(f->rec->device)->memory_size / 16;
    return TUFF_MIN(share, f->on_cpu ? 160 * TUFF_MIB : 1200 * TUFF_MIB);
}

// Blending empties the layers that it reads, so they are cleared only when they are new.
static tuff_address empty_planes(frame *f, uint64_t size) {
    tuff_address planes = recorder_scratch(f->rec, SCRATCH_LAYERS, size);
    const tuff_memory *memory = &f->rec->scratch[SCRATCH_LAYERS];
    if (f->renderer->empty_layers != memory->id) {
        record_clear(f->rec, planes, memory->size);
        record_barrier(f->rec);
        f->renderer->empty_layers = memory->id;
    }
    return planes;
}

tuff_address blend_record(frame *f, const batch *b, gpu_shade_args args) {
    if (!(f->scene->materials.classes & CLASS_LAYERED)) return args.colors;
    uint32_t variant = shade_variant(f, f->scene->materials.layered_features), height = b->gpu.size[1];
    args.backdrop = (gpu_blur){.levels = {args.colors}, .level_count = 1};
    if (variant & FEATURE_REFRACTION) {
        args.backdrop = post_blur(f, args.colors, b->gpu.size, b->gpu.slice_count);
        args.colors = recorder_scratch(f->rec, SCRATCH_BLENDED, batch_samples(b) * sizeof(vec4));
    }

    uint64_t row_size = batch_samples(b) / height * (MAX_LAYERS + TAIL_PLANES) * sizeof(uvec2);
    uint32_t band = (uint32_t)TUFF_MIN(TUFF_MAX(layer_budget(f) / row_size, 1), height);
    args.layers.planes = empty_planes(f, band * row_size);
    for (args.layers.first_row = 0; args.layers.first_row < height; args.layers.first_row += band) {
        args.layers.row_count = TUFF_MIN(band, height - args.layers.first_row);
        raster_layers(f, b, args.layers, args.visibility);
        record_pixels(f->rec, &blend_kernel, variant, RECORD_ARGS(f->rec, args),
                      (uvec2){b->gpu.size[0], args.layers.row_count}, b->gpu.slice_count);
    }
    return args.colors;
}
