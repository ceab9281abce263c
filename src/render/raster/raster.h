// Turns a batch's geometry into fragments, with whichever rasteriser the frame has.
#ifndef TUFF_RENDER_RASTER_RASTER_H
#define TUFF_RENDER_RASTER_RASTER_H

#include "render/cull/cull.h"
#include "render/frame.h"
#include "render/shadow/args.h"

typedef struct raster_pass {
    scratch occupancy, counters, visible_draws, draw_starts, visible_meshlets, coarse_meshlets, large_triangles,
        mesh_groups;
    uint32_t counters_left; // of those that were cleared together
    bool is_clearing;       // no barrier has followed the clearing of the target yet
    bool is_clear;          // set by the caller, if the next target needs no clearing
    cull_pass cull;
} raster_pass;

void raster_pass_free(tuff_device *device, raster_pass *pass);

// Call it before each request's first use.
void raster_begin(raster_pass *pass);

// Gives a batch that holds all its views' samples a map of where they show anything, if that pays. It must come before
// the batch is drawn.
void raster_track_occupancy(const frame *f, raster_pass *pass, batch *b);

// These four clear their target first.

// For SSAO in forward mode: the depths of the triangles that are not layered, in the first slice of each view.
void raster_first_depths(const frame *f, raster_pass *pass, const batch *b, tuff_address fragments);

// The nearest fragments of the `shapes` that are not layered. SHAPES_WITHOUT_AREA alone are added to what is there.
void raster_opaque(const frame *f, raster_pass *pass, const batch *b, tuff_address fragments, uint32_t shapes);

// The nearest fragments of any material whose alpha is at least a half.
void raster_surfaces(const frame *f, raster_pass *pass, const batch *b, tuff_address fragments);

// What traced modes take from the rasteriser: lines and points, and if asked the triangles that are not layered.
void raster_for_rays(const frame *f, raster_pass *pass, const batch *b, tuff_address fragments, bool with_triangles);

// The depth keys of the nearest surfaces that stop at least half of the light, from either side. The batch's slices are
// some of `maps`, whose clearing has begun.
void raster_shadows(const frame *f, raster_pass *pass, const batch *b, const gpu_shadow_maps *maps);

// Counts the layered fragments that are not behind the `opaque` ones. Gives the address of the sizes of its three
// dispatches, or zero if it had none.
tuff_address raster_count_layers(const frame *f, raster_pass *pass, const batch *b, gpu_layers layers,
                                 tuff_address opaque);

// Stores those of one window. Nothing else may have been drawn since they were counted, because their queues serve
// again.
void raster_store_layers(const frame *f, raster_pass *pass, const batch *b, gpu_layers layers, tuff_address opaque);

#endif
