// Culling on the GPU: draws, then meshlets, by frustum, cone and depth pyramid.
#ifndef TUFF_RENDER_CULL_H
#define TUFF_RENDER_CULL_H

#include "render/frame.h"

enum { MAX_PYRAMID_LEVELS = 13 };

typedef struct depth_pyramid {
    tuff_texture texture, levels[MAX_PYRAMID_LEVELS];
    tuff_sampler sampler;
    uint32_t side, layers;
} depth_pyramid;

void depth_pyramid_free(tuff_device *device, depth_pyramid *pyramid);

// The bands of depth to draw one after another: one, unless occlusion culling would save more than its passes cost.
uint32_t cull_band_count(const frame *f, const batch *b);

// Sets `splits`.
void cull_choose_splits(frame *f, const batch *b, gpu_raster_args *args);

// Sets `pyramid`, built from the target so far.
void cull_build_pyramid(frame *f, const batch *b, gpu_raster_args *args);

// Fills the queue of jobs. `args` is the address of a gpu_raster_args, and `counters` its counters.
void cull_record(frame *f, uint32_t variant, tuff_address args, tuff_address counters, uint64_t draw_threads);

#endif
