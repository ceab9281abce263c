// The kernels that light a visibility buffer.
#ifndef TUFF_RENDER_SHADE_SHADE_H
#define TUFF_RENDER_SHADE_SHADE_H

#include "render/frame.h"
#include "render/shade/args.h"

typedef struct shade_pass {
    scratch light_tiles, listed_tiles, tile_counters;
} shade_pass;

// Whether a request's samples must come in one batch, so that those which show the same can be shaded once.
bool shade_multisamples(const tuff_request *request);

// Sets the tiles in `lighting`, unless the lights are too few to be worth sorting. It needs no slices, and overlaps
// what follows it: see record_overlap.
void shade_sort_lights(const frame *f, shade_pass *pass, const batch *b, gpu_lighting *lighting);

// For a batch whose shading finishes its pixels. Before it is drawn, the first call sets the tiles in `args` if it pays
// to list them. After that the second lists them and finishes the others; it overlaps what follows it.
void shade_begin_tiles(const frame *f, shade_pass *pass, const batch *b, gpu_shade_args *args);
void shade_background(const frame *f, const batch *b, const gpu_shade_args *args, uint32_t aovs);

// Writes the colours in `args`. If it `finishes`, it writes the output instead for the pixels without layers, and the
// backdrop. `aovs` has a bit for each of CHEAP_AOVS to write as well, from a batch with one sample a view.
void shade_record(const frame *f, const batch *b, gpu_shade_args args, bool finishes, uint32_t aovs);

#endif
