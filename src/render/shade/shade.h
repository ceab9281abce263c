// The kernels that read a visibility buffer.
#ifndef TUFF_RENDER_SHADE_H
#define TUFF_RENDER_SHADE_H

#include "render/frame.h"

// The VARIANT of a shader that lights materials with these features.
uint32_t shade_variant(const frame *f, uint32_t material_features);

// Zero if the lights are too few to be worth sorting into tiles.
tuff_address shade_light_tiles(frame *f, const batch *b);

// Writes the output in `args` if it has one, and else the colours.
void shade_record(frame *f, const batch *b, const gpu_shade_args *args);

// The batch has one sample a view.
void shade_aovs(frame *f, const batch *b, tuff_address visibility);

#endif
