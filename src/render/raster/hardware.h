// The two rasterisers that use the graphics pipeline. Their fragment shader fills the same buffers as the kernels do.
#ifndef TUFF_RENDER_RASTER_HARDWARE_H
#define TUFF_RENDER_RASTER_HARDWARE_H

#include "render/frame.h"
#include "render/raster/args.h"
#include "render/shadow/args.h"

// Draws the visible meshlets, of which there are at most `meshlets`. `on_gpu` is the address of a copy of `args`.
void hardware_draw_meshlets(recorder *rec, const gpu_raster_args *args, tuff_address on_gpu, uint32_t variant,
                            uint64_t meshlets);

// Tells the host whose each slice of a batch is. All zero is for the slices of views.
typedef struct slice_layout {
    const gpu_shadow_maps *maps;
    uint32_t first_map;
    bool takes_first_depths; // only each view's first slice is drawn, and without ids
} slice_layout;

// Draws everything, with neither culling nor 64-bit atomics.
void hardware_draw_vertices(const frame *f, const batch *b, const slice_layout *layout, const gpu_raster_args *args,
                            uint32_t variant);

// What the vertex pipeline needs to know of a draw.
typedef struct vertex_draw {
    uint32_t index; // in its world
    tuff_topology topology;
    uint32_t shape, vertex_count, material_flags;
} vertex_draw;

// Walks through the draws of the world that a view sees. Start it with a zeroed cursor.
typedef struct draw_cursor {
    uint32_t next, primitive;
} draw_cursor;

// The next draw that is not hidden and has a material of one of the classes; false if there is none.
bool hardware_next_draw(const frame *f, uint32_t view, uint32_t classes, draw_cursor *cursor, vertex_draw *out);

#endif
