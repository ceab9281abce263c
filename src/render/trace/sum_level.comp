#version 460
// Sums one level of distributions into the level above it. With VARIANT 1 the groups' y goes through the worlds.
#include "render/trace/distribution.glsl"

KERNEL_ARGS(gpu_weigh_args);
layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint world = gl_WorkGroupID.y;
    do {
        gpu_distribution d = args.sky.cells;
        if (VARIANT == 1u) d = args.emitters.at[world].triangles;
        uint level = d.level_count - 1u - args.height;
        FOR_EACH_THREAD(i, args.height + 1u < d.level_count ? 1u << 2u * level : 0u)
        Floats(d.nodes).at[4u * level_start(level - 1u) + i] = sum_of(d.nodes.at[level_start(level) + i]);
    } while ((world += gl_NumWorkGroups.y) < args.world_count);
}
