#version 460
// Writes one level of the Hi-Z pyramid, from the depth keys or from the level below.
#include "render/raster/samples.glsl"
#include "render/shared/geometry.glsl"

KERNEL_ARGS(gpu_hiz_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

float farthest_key(gpu_slice slice, uvec3 texel) {
    const uint SPAN = 1u << HIZ_SHIFT;
    ReadWords keys = args.keys;
    uint stride = args.key_stride, least = ~0u;
    uvec2 last = min(args.source_size, slice.size) - 1u;
    for (uint j = 0u; j < SAMPLE_COUNT; j++) {
        uint place_step = sample_place_step(slice.size, args.first_drawn + texel.z, args.first_drawn, j);
        for (uint i = 0u; i < SPAN * SPAN; i++) {
            uvec2 pixel = min(texel.xy * SPAN + uvec2(i % SPAN, i / SPAN), last);
            least = min(least, keys.at[(slice_pixel(slice, pixel) + place_step) * stride]);
        }
    }
    return key_depth(least);
}

float farthest_texel(uvec3 texel) {
    float farthest = 0.0;
    for (uint i = 0u; i < 4u; i++) {
        ivec3 at = ivec3(min(texel.xy * 2u + uvec2(i % 2u, i / 2u), args.source_size - 1u), texel.z);
        farthest = max(farthest, -texelFetch(tuff_texture_2d_array(args.source_texture), at, int(args.level) - 1).x);
    }
    return farthest;
}

void main() {
    uvec3 texel = gl_GlobalInvocationID;
    uint span = args.level == 0u ? 1u << HIZ_SHIFT : 2u;
    // A shadow map may be smaller than its batch.
    gpu_slice slice = args.slices.at[args.first_drawn + texel.z];
    if (any(greaterThanEqual(texel.xy * span, args.source_size)) || slice.size.x == 0u) return;
    float farthest = args.level == 0u ? farthest_key(slice, texel) : farthest_texel(texel);
    imageStore(tuff_image_2d_array(args.target_image), ivec3(texel), vec4(-farthest));
}
