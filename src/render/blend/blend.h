// Blended and transmissive surfaces, through an A-buffer (see gpu_layers).
#ifndef TUFF_RENDER_BLEND_BLEND_H
#define TUFF_RENDER_BLEND_BLEND_H

#include "render/frame.h"
#include "render/shade/args.h"

typedef struct blend_pass {
    scratch counts, runs, strips, pool, counters, backdrop, blurred;
} blend_pass;

// How many slices are blended together, as the samples of one pixel.
uint32_t blend_samples(const frame *f);

// Begins to clear a batch's counts, with no barrier after it. Its layers can then be counted.
gpu_layers blend_begin(const frame *f, blend_pass *pass, const batch *b);

// Makes room for the layers that were counted. `raster_groups` is what counting gave.
void blend_allot(const frame *f, const batch *b, gpu_layers layers, tuff_address raster_groups);

// Refraction reads other pixels' opaque colours. This is room for them, one for each blend_samples, or has no levels
// if nothing refracts. Once it is filled, the second call adds its smaller copies.
gpu_blur blend_reserve_backdrop(const frame *f, blend_pass *pass, const batch *b);
void blend_blur_backdrop(const frame *f, blend_pass *pass, const batch *b, gpu_blur *backdrop);

// Sorts the layers of one window, which have been stored. It overlaps what follows it: see record_overlap.
void blend_sort(const frame *f, const batch *b, const gpu_layers *layers);

// Puts them over the opaque colours: in their place, or in the output if it `finishes` their pixels.
void blend_record(const frame *f, const gpu_shade_args *args, bool finishes);

#endif
