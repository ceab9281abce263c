// Blended and transmissive surfaces.
#ifndef TUFF_RENDER_BLEND_H
#define TUFF_RENDER_BLEND_H

#include "render/frame.h"

// Puts the layered surfaces over the opaque colours in `args`, and gives where the result is.
tuff_address blend_record(frame *f, const batch *b, gpu_shade_args args);

#endif
