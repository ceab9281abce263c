#version 460
// Halves an image with a 1 3 3 1 filter.
#include "render/post/args.h"
#include "render/shared/math.glsl"

KERNEL_ARGS(gpu_blur_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

void main() {
    const vec4 WEIGHTS = vec4(1, 3, 3, 1) / 8.0;
    uvec3 texel = gl_GlobalInvocationID;
    if (any(greaterThanEqual(texel.xy, args.target_size))) return;
    vec4 sum = vec4(0);
    for (int y = 0; y < 4; y++) {
        for (int x = 0; x < 4; x++) {
            uvec2 at = uvec2(clamp(2 * ivec2(texel.xy) + ivec2(x, y) - 1, ivec2(0), ivec2(args.source_size) - 1));
            sum += WEIGHTS[x] * WEIGHTS[y] * args.source.at[pixel_index(args.source_size, texel.z, at)];
        }
    }
    args.target.at[pixel_index(args.target_size, texel.z, texel.xy)] = sum;
}
