// The skinned and morphed copy of a mesh that one instance draws.
#ifndef TUFF_RENDER_SCENE_POSE_H
#define TUFF_RENDER_SCENE_POSE_H

#include "render/recorder.h"
#include "render/scene/geometry.h"

typedef struct pose {
    const resident_mesh *mesh;
    tuff_memory memory; // the mesh's posed gpu_primitives, then their arrays
    uint64_t revision;  // counts the poses that it has had
    bool is_skinned, is_stale;
    float values[]; // the mesh's joint matrices, then its morph weights
} pose;

bool pose_is_needed(const resident_mesh *mesh, const tuff_instance *instance);

// NULL after a failure.
pose *pose_create(tuff_device *device, const geometry *meshes, const resident_mesh *mesh);
void pose_destroy(tuff_device *device, pose *posed);

// Takes the instance's joints and weights, and gives a box around the posed mesh.
box3d pose_set(pose *posed, const geometry *meshes, const tuff_instance *instance);

// Points the geometries of the mesh's primitives at the posed vertices.
void pose_move_geometries(const pose *posed, const geometry *meshes, tuff_geometry *geometries);

// Vertices come first, and their bounds after a barrier.
typedef enum pose_step { POSE_VERTICES, POSE_BOUNDS } pose_step;
void pose_record(recorder *rec, const pose *posed, const geometry *meshes, pose_step step);

#endif
