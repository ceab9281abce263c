// The one instance table that culling, shading and the id image all follow.
#ifndef TUFF_RENDER_SCENE_INSTANCES_H
#define TUFF_RENDER_SCENE_INSTANCES_H

#include "render/scene/pose.h"
#include "render/scene/worlds.h"

typedef struct placed_mesh {
    mat4d transform;
    box3d box; // in the world; empty if hidden
    pose *posed;
    uint32_t mesh, world;
    bool hidden, changed;
} placed_mesh;

typedef struct instances {
    TUFF_ARRAY(placed_mesh) placed;
    TUFF_ARRAY(gpu_instance) rows;
    TUFF_ARRAY(uint32_t) changed; // since the last commit
    tuff_memory table;
    worlds layout;
    // What shaders take as zero: a multiple of `origin_step` near the scene, so it moves only if the scene moves far.
    vec3d origin;
    double origin_step;
} instances;

void instances_free(tuff_device *device, instances *set);

// Checks and copies. `first` is at most the count so far. A failure changes nothing.
tuff_status instances_set(tuff_device *device, instances *set, const geometry *meshes, uint32_t first, uint32_t count,
                          const tuff_instance *sources);
tuff_status instances_hide(instances *set, uint32_t index);

// Brings the worlds, the origin and the GPU's tables and posed meshes up to date.
tuff_status instances_commit(recorder *rec, instances *set, const geometry *meshes);

// A copy of the table, for one list, with the transforms of the first `count` instances read from GPU memory.
tuff_address instances_record_placed(recorder *rec, const instances *set, tuff_address matrices, uint32_t count);

#endif
