// Acceleration structures: a BLAS for each mesh and each posed instance, and a TLAS for each world.
#ifndef TUFF_RENDER_TRACE_STRUCTURES_H
#define TUFF_RENDER_TRACE_STRUCTURES_H

#include "render/scene/resident_scene.h"

typedef struct traced_mesh {
    tuff_memory data; // the transform that takes the pivot away, then each primitive's indices
    vec3d pivot;      // not zero only for a mesh that lies far from its own origin
    tuff_blas blas;
} traced_mesh;

typedef struct traced_pose {
    tuff_blas blas;
    uint64_t memory_id, revision; // of the pose that it was built from
} traced_pose;

typedef struct structures {
    traced_mesh *meshes;
    uint32_t mesh_count;
    tuff_address *indices;         // for each primitive
    bool *any_hit;                 // for each primitive, as its BLASes were built
    TUFF_ARRAY(traced_pose) poses; // for each instance
    TUFF_ARRAY(tuff_tlas) worlds;  // in the order of the scene's
} structures;

// Also what a failed update needs.
void structures_free(tuff_device *device, structures *built);

// Records the builds that the scene's changes call for. `built` is all zero, or was last updated for the same meshes.
void structures_update(recorder *rec, structures *built, const resident_scene *scene);

#endif
