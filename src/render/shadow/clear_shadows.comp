#version 460
// A row of groups for each shadow map. Those that are not in use cost nothing.
#include "render/shadow/args.h"
#include "render/shared/math.glsl"

KERNEL_ARGS(gpu_shadow_args);
layout(local_size_x = GROUP_SIZE) in;

void main() {
    gpu_slice slice = args.batch.slices.at[gl_WorkGroupID.y];
    FOR_EACH_THREAD(i, slice.size.x * slice.size.y / 4u) Vec4s(args.maps.keys).at[slice.first_pixel / 4u + i] = vec4(0);
}
