#version 460
// Writes one level of the depth pyramid, from the depth keys or from the level below.
#include "render/shared/math.glsl"

TUFF_ARGS(gpu_pyramid_args);
layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

void main() {
    uvec3 texel = gl_GlobalInvocationID;
    uint span = args.level == 0u ? 1u << PYRAMID_SHIFT : 2u;
    if (any(greaterThanEqual(texel.xy * span, args.source_size))) return;
    float farthest = 0.0;
    for (uint i = 0u; i < span * span; i++) {
        uvec2 at = min(texel.xy * span + uvec2(i % span, i / span), args.source_size - 1u);
        if (args.level == 0u)
            farthest = max(farthest, key_depth(args.keys.at[pixel_index(args.source_size, texel.z, at) * args.key_stride]));
        else
            farthest = max(farthest, -texelFetch(tuff_texture_2d_array(args.source_texture), ivec3(at, texel.z),
                                                 int(args.level) - 1).x);
    }
    imageStore(tuff_image_2d_array(args.target_image), ivec3(texel), vec4(-farthest));
}
