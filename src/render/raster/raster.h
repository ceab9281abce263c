// Turns a batch's geometry into fragments, with whichever rasteriser the frame has.
#ifndef TUFF_RENDER_RASTER_H
#define TUFF_RENDER_RASTER_H

#include "render/frame.h"

// The most slices whose meshlets are sure to fit the queues.
uint32_t raster_max_slices(const frame *f);

// These four clear their target first.

// The nearest fragments of the `shapes` that are not layered. SHAPES_WITHOUT_AREA alone are added to what is there.
void raster_opaque(frame *f, const batch *b, tuff_address fragments, uint32_t shapes);

// The nearest fragments of any material whose alpha is at least a half.
void raster_surfaces(frame *f, const batch *b, tuff_address fragments);

// What traced modes take from the rasteriser: lines and points, and if asked the triangles that are not layered.
void raster_for_rays(frame *f, const batch *b, tuff_address fragments, bool with_triangles);

// The depth keys of the nearest surfaces that stop at least half of the light, from either side.
void raster_shadows(frame *f, const batch *b, tuff_address keys);

// Inserts the layered fragments that are not behind the `opaque` ones.
void raster_layers(frame *f, const batch *b, gpu_layers layers, tuff_address opaque);

#endif
