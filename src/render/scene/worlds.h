// Lays the instances' primitives out as draws, world by world, and keeps each world's bounds.
#ifndef TUFF_RENDER_SCENE_WORLDS_H
#define TUFF_RENDER_SCENE_WORLDS_H

#include "render/scene/geometry.h"

typedef struct world {
    uint32_t id;
    uint32_t first_draw, draw_count, meshlet_count;
    box3d box;
    bool box_is_stale;
} world;

typedef struct worlds {
    TUFF_ARRAY(world) list; // by id
    TUFF_ARRAY(gpu_draw) draws;
    TUFF_ARRAY(uint32_t) draw_primitives; // into the geometry's
    tuff_memory table;
    uint32_t laid_out;      // the instances that have their draws
    uint32_t most_meshlets; // in any one world
} worlds;

struct placed_mesh;

void worlds_free(tuff_device *device, worlds *layout);

// The instance needs other draws than it has.
void worlds_note_replaced(worlds *layout, uint32_t instance);
void worlds_note_moved(worlds *layout, uint32_t instance, uint32_t id, const box3d *old_box, const box3d *new_box);

tuff_status worlds_update(tuff_device *device, worlds *layout, const geometry *meshes, const struct placed_mesh *placed,
                          uint32_t count);

// An id that no instance has gives an empty world.
world worlds_find(const worlds *layout, uint32_t id);

// Its place in the list, or the list's length for such an id.
size_t worlds_place(const worlds *layout, uint32_t id);

box3d worlds_box(const worlds *layout);

#endif
