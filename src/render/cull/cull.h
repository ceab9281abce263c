// Culling on the GPU: draws, then meshlets, by frustum, normal cone and Hi-Z.
#ifndef TUFF_RENDER_CULL_CULL_H
#define TUFF_RENDER_CULL_CULL_H

#include "render/frame.h"
#include "render/raster/args.h"

enum { MAX_HIZ_LEVELS = 13 };

typedef struct hiz_pyramid {
    tuff_texture texture, levels[MAX_HIZ_LEVELS];
    tuff_sampler sampler;
    uint32_t side, layers;
} hiz_pyramid;

typedef struct cull_pass {
    hiz_pyramid hiz;
    scratch splits;
} cull_pass;

void cull_pass_free(tuff_device *device, cull_pass *pass);

// The bands of depth to draw one after another: one, unless occlusion culling would save more than its passes cost.
uint32_t cull_band_count(const frame *f, const batch *b, uint32_t drawn_count);

// Sets `splits`.
void cull_choose_splits(recorder *rec, cull_pass *pass, gpu_raster_args *args);

// Sets `hiz`, built from the target so far.
void cull_build_hiz(recorder *rec, cull_pass *pass, uint32_t variant, gpu_raster_args *args);

// Fills the queue of visible meshlets. `on_gpu` is the address of a copy of `args`.
void cull_record(recorder *rec, uint32_t variant, const gpu_raster_args *args, tuff_address on_gpu);

#endif
