// The arguments of the kernels that pose and place instances and lights.
#ifndef TUFF_RENDER_SCENE_ARGS_H
#define TUFF_RENDER_SCENE_ARGS_H

#include "render/shared/batch.h"

// One posed primitive. `first_group` and `first_meshlet` are prefix sums over a dispatch's poses.
SHARED_STRUCT(gpu_pose) {
    Primitives rest, posed;
    ReadVec4s joint_columns; // twelve floats a joint; null if it is not skinned
    ReadFloats morph_weights;
    uint first_group, first_meshlet;
    uint is_new, unused; // it had no pose before
};
SHARED_READ_POINTER(Poses, gpu_pose, 16);

SHARED_STRUCT(gpu_pose_args) {
    Poses poses;
    uint pose_count, group_count, meshlet_count, unused;
};

// A tuff_gpu_array with its defaults filled in. Its address may be null.
SHARED_STRUCT(gpu_array) {
    uint64_t address;
    uint stride, unused;
};

// The same as tuff_pose_layout.
#define POSE_COLUMN_MAJOR 0u
#define POSE_ROW_MAJOR 1u
#define POSE_ROW_MAJOR_3X3 2u
#define POSE_QUATERNION_WXYZ 3u
#define POSE_QUATERNION_XYZW 4u

SHARED_STRUCT(gpu_pose_array) {
    gpu_array values, positions;
    uint pose_layout, unused;
};

SHARED_STRUCT(gpu_instance_update) {
    uint first_instance, instance_count, instances_each, keeps_transform;
    gpu_pose_array poses;
    gpu_array colors, visible;
};
SHARED_READ_POINTER(InstanceUpdates, gpu_instance_update, 8);

SHARED_STRUCT(gpu_place_args) {
    InstanceSources sources;
    Instances placed;
    Worlds worlds;
    WorldBounds bounds;
    InstanceUpdates updates;
    Report report;
    uint instance_count, update_count;
};

SHARED_STRUCT(gpu_light_update) {
    uint first_world, count, light, unused;
    gpu_array positions, directions, colors;
};
SHARED_READ_POINTER(LightUpdates, gpu_light_update, 8);

SHARED_POINTER(ChangedLights, gpu_light, 16);
SHARED_STRUCT(gpu_place_lights_args) {
    ChangedLights lights;
    Worlds worlds;
    ReadWords world_ids;
    LightUpdates updates;
    Report report;
    uint world_count, update_count;
};

#endif
