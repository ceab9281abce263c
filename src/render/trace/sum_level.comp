#version 460
// Sums one level of a distribution into the level above it.
#include "render/trace/distribution.glsl"

TUFF_ARGS(gpu_weigh_args);
layout(local_size_x = GROUP_SIZE) in;

void main() {
    Vec4s nodes = args.distribution.nodes;
    FOR_EACH_THREAD(i, 1u << 2u * args.level)
    Floats(nodes).at[4u * level_start(args.level - 1u) + i] = sum_of(nodes.at[level_start(args.level) + i]);
}
