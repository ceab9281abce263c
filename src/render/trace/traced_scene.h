// What the traced modes need beyond the resident scene. None of it exists until one of them is asked for.
#ifndef TUFF_RENDER_TRACE_TRACED_SCENE_H
#define TUFF_RENDER_TRACE_TRACED_SCENE_H

#include "render/shared/tracing.h"
#include "render/trace/structures.h"

typedef struct traced_scene {
    structures built;
    TUFF_ARRAY(gpu_traced_draw) draws;
    TUFF_ARRAY(uint32_t) emitting_draws;
    TUFF_ARRAY(gpu_traced_world) worlds; // the scene's, then the empty one
    tuff_memory draw_table, emitting_table, emitter_sums;
    bool has_emitters;
    bool is_current; // until an instance or a material changes
} traced_scene;

// The environment's cells, by how much light they give.
typedef struct traced_sky {
    tuff_memory sums;
    gpu_distribution cells;
    uvec2 size;
    bool is_current;
} traced_sky;

void traced_scene_free(tuff_device *device, traced_scene *traced);

// Each does nothing if nothing has changed.
tuff_status traced_scene_prepare(recorder *rec, traced_scene *traced, const resident_scene *scene);
tuff_status traced_sky_prepare(recorder *rec, traced_sky *sky, const gpu_environment *source);

#endif
