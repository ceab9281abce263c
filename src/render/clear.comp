#version 460
// Clears memory, or copies it.
#include "render/shared/math.glsl"

KERNEL_ARGS(gpu_clear_args);
layout(local_size_x = GROUP_SIZE) in;

void main() {
    FOR_EACH_THREAD(i, args.count) args.target.at[i] = is_null(args.source) ? uvec4(0) : args.source.at[i];
}
