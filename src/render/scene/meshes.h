// Meshes on the GPU.
#ifndef TUFF_RENDER_SCENE_MESHES_H
#define TUFF_RENDER_SCENE_MESHES_H

#include "base/math3d.h"
#include "render/scene/materials.h"

// Around the vertices that a joint moves.
typedef struct joint_box {
    float center[3], half[3]; // a negative half if it moves none
} joint_box;

typedef struct resident_primitive {
    gpu_primitive gpu;
    uint32_t material; // its id
    box3d box;
    double *target_extents; // how far each morph target moves a vertex
    joint_box *joint_boxes;
    uint32_t joint_count;
    uint32_t meshlet_vertex_count;
    tuff_memory corner_tangents;
    uint64_t tangent_claim; // the last of the scene's `tangent_reviews` in which a material claimed them
} resident_primitive;

// Primitives that draw nothing are left out.
typedef struct resident_mesh {
    pool_item item;
    uint64_t serial; // no other mesh of any renderer has had it, so it can be the key of a cache
    resident_primitive *primitives;
    uint32_t primitive_count;
    uint32_t joint_count, target_count; // the most that a primitive uses
    uint32_t tangent_version;
    box3d box;
    tuff_memory rows;            // a gpu_primitive for each
    TUFF_ARRAY(uint32_t) arrays; // the ids of those that it uses
} resident_mesh;

typedef struct meshes {
    pool items;
    pool arrays; // of vertices and meshlets; primitives that are added together share those that they share on the host
} meshes;

static inline resident_mesh *mesh_at(const meshes *set, uint32_t id) {
    return pool_at(&set->items, id);
}

void meshes_init(meshes *set);
void meshes_free(tuff_device *device, meshes *set);

// The meshes have been checked. Their primitives' materials are indices into `material_ids`, or if that is NULL ids. A
// failure changes nothing.
tuff_status meshes_add(tuff_device *device, meshes *set, materials *used, const tuff_mesh *sources, uint32_t count,
                       const uint32_t *material_ids, uint32_t *ids);

// It has no users.
void meshes_remove(tuff_device *device, meshes *set, materials *used, uint32_t id);

// Sends the rows again, after a change to them.
tuff_status mesh_upload_rows(tuff_device *device, resident_mesh *mesh);

#endif
