#version 460
// Spreads a part of each pixel's light over every scale of blur. Alpha spreads with it, so a glow survives on a
// transparent background.
#include "render/post/args.h"
#include "render/post/blur.glsl"

KERNEL_ARGS(gpu_bloom_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

void main() {
    uvec3 pixel = gl_GlobalInvocationID;
    if (any(greaterThanEqual(pixel.xy, args.size))) return;
    vec4 glow = vec4(0);
    for (uint level = 1u; level < args.blur.level_count; level++)
        glow += read_blur_level(ReadVec4s(args.blur.levels[level]), level, args.size, pixel.z, vec2(pixel.xy) + 0.5);
    glow /= float(args.blur.level_count - 1u);
    uint place = pixel_index(args.size, pixel.z, pixel.xy);
    vec4 color = args.blur.levels[0].at[place], mixed = mix(color, glow, args.strength);
    args.target.at[place] = vec4(mixed.rgb, max(mixed.a, color.a));
}
