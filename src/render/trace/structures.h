// Acceleration structures: a BLAS for each mesh, or for an instance that cannot share it, and a TLAS for each world.
#ifndef TUFF_RENDER_TRACE_STRUCTURES_H
#define TUFF_RENDER_TRACE_STRUCTURES_H

#include "render/scene/resident_scene.h"

typedef struct traced_mesh {
    tuff_memory data; // the transform that takes the pivot away, then each primitive's indices
    vec3d pivot;      // not zero only for a mesh that lies far from its own origin
    tuff_blas blas;
} traced_mesh;

// The BLAS of an instance that is posed or baked. A baked one has its transform applied to its corners.
typedef struct own_blas {
    tuff_blas blas;
    tuff_memory corners; // if it is baked
    // What it was built from.
    uint32_t mesh;
    uint64_t pose_id, pose_revision;
    gpu_instance row;
} own_blas;

typedef struct structures {
    traced_mesh *meshes;
    uint32_t mesh_count;
    tuff_address *indices;        // for each primitive
    bool *any_hit;                // for each primitive, as its BLASes were built
    TUFF_ARRAY(own_blas) own;     // for each instance
    TUFF_ARRAY(tuff_tlas) worlds; // in the order of the scene's
} structures;

// Also what a failed update needs.
void structures_free(tuff_device *device, structures *built);

// Records the builds that the scene's changes call for. `built` is all zero, or was last updated for the same meshes.
void structures_update(recorder *rec, structures *built, const resident_scene *scene);

#endif
