// Shadow maps, drawn again only when their lights, their cameras or the shapes have changed.
#ifndef TUFF_RENDER_SHADOW_H
#define TUFF_RENDER_SHADOW_H

#include "render/frame.h"

// One slice for each map, all of one size.
typedef struct shadow_plan {
    TUFF_ARRAY(gpu_slice) slices;
    uint32_t size, cascades;
} shadow_plan;

typedef struct drawn_shadows {
    shadow_plan plan;
    uint64_t shape_revision;
    rasteriser rasteriser;
    bool was_culled;
} drawn_shadows;

typedef struct shadow_cache {
    drawn_shadows directional, local;
    shadow_plan trial;
} shadow_cache;

void shadow_cache_free(shadow_cache *cache);

// Sets the maps in `lighting` for the view `first`, and says how many of the `count` views from there on share them.
uint32_t shadows_record(frame *f, uint32_t first, uint32_t count, gpu_lighting *lighting);

// False when memory runs out.
bool shadow_plan_directional(const frame *f, const view *seen, shadow_plan *plan);
bool shadow_plan_local(const frame *f, const view *seen, shadow_plan *plan);

#endif
