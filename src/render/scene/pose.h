// The skinned and morphed copy of a mesh that one instance draws.
#ifndef TUFF_RENDER_SCENE_POSE_H
#define TUFF_RENDER_SCENE_POSE_H

#include "render/scene/args.h"
#include "render/scene/meshes.h"

typedef struct pose {
    tuff_memory memory;       // the mesh's posed gpu_primitives, then their arrays
    uint32_t tangent_version; // of the mesh, when that was laid out
    uint32_t version;         // counts the poses that it has had
    bool is_skinned;
    bool is_new, is_stale; // its vertices have never been posed; they are not in this pose yet
    float values[];        // the mesh's joint matrices without their last rows, then its morph weights
} pose;

// A pose whose vertices are out of date.
typedef struct stale_pose {
    pose *posed;
    const resident_mesh *mesh;
} stale_pose;

bool pose_is_needed(const resident_mesh *mesh, const tuff_instance *instance);

// NULL after a failure.
pose *pose_create(tuff_device *device, const resident_mesh *mesh);
void pose_destroy(tuff_device *device, pose *posed);

// Lays the copy out again after the mesh has gained tangents.
tuff_status pose_follow_mesh(tuff_device *device, pose *posed, const resident_mesh *mesh);

// Takes the instance's joints and weights, and gives a box around the posed mesh.
box3d pose_set(pose *posed, const resident_mesh *mesh, const tuff_instance *instance);

// Poses the vertices of all in one dispatch, and bounds their meshlets in another, which overlaps what follows it: see
// record_overlap.
void poses_record(recorder *rec, const stale_pose *poses, size_t count);

#endif
