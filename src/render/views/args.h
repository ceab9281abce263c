// The arguments of the kernels that turn cameras into views, and views into slices.
#ifndef TUFF_RENDER_VIEWS_ARGS_H
#define TUFF_RENDER_VIEWS_ARGS_H

#include "render/scene/args.h"

// A camera as the host gives it: in the world, or in its mount's space.
SHARED_STRUCT(gpu_camera) {
    vec3 axes[3]; // right, down, forward
    gpu_far_point eye;
    vec2 focal, center;
    float near, far;
    gpu_lens lens;
    uint flags, mount, mount_step;
};
SHARED_READ_POINTER(Cameras, gpu_camera, 4);

// What a view sees. Views in a row that see one world are a run, and share that world's shadow maps.
SHARED_STRUCT(gpu_view_world) {
    uint row, id, run;
    uint sun_size, cascade_size, face_size; // of its shadow maps; zero if it has none
};
SHARED_READ_POINTER(ViewWorlds, gpu_view_world, 8);

SHARED_STRUCT(gpu_view_args) {
    Views views;
    Cameras cameras;
    ViewWorlds view_worlds;
    Worlds worlds;
    WorldBounds bounds;
    Environments environments;
    Instances instances;
    InstanceSources sources;
    Report report;
    gpu_pose_array poses;
    gpu_array intrinsics;
    uvec2 size;
    vec2 environment_rotation;
    uint view_count, camera_count, has_opengl_axes, z_is_up;
    uint albedo_table, linear_sampler;
    uint item_count, unused; // in the caller's arrays
};

// Each view gets a slice for each offset. One more for each view, through its pixels' centres, follows all of those.
SHARED_STRUCT(gpu_slice_args) {
    Views views;
    Slices slices;
    ReadVec2s offsets;
    Vec4s rays;
    uint first_view, view_count, samples;
    uint lens_period; // views this far apart are likely to have the same lens
};

#endif
