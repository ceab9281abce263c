// The two rasterisers that use the graphics pipeline. Their fragment shader fills the same buffers as the kernels do.
#ifndef TUFF_RENDER_RASTER_HARDWARE_H
#define TUFF_RENDER_RASTER_HARDWARE_H

#include "render/frame.h"

// Draws the culled jobs, of which there are at most `meshlets`. `on_gpu` is the address of a copy of `args`.
void hardware_draw_meshlets(frame *f, const gpu_raster_args *args, tuff_address on_gpu, uint32_t variant,
                            uint64_t meshlets);

// Draws everything, with neither culling nor 64-bit atomics.
void hardware_draw_vertices(frame *f, const batch *b, const gpu_raster_args *args, uint32_t variant);

// What the vertex pipeline needs to know of a draw.
typedef struct vertex_draw {
    tuff_topology topology;
    uint32_t shape, vertex_count, material_flags;
} vertex_draw;

// False if the draw is hidden, or its material is of none of the classes.
bool hardware_describe_draw(const frame *f, uint32_t draw, uint32_t classes, vertex_draw *out);

#endif
