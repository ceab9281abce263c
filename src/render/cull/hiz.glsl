// Culling a band of depths against the bands that were drawn before it. `args` is a gpu_raster_args.
#ifndef TUFF_RENDER_CULL_HIZ_GLSL
#define TUFF_RENDER_CULL_HIZ_GLSL

#include "render/cull/cull.glsl"

vec2 band_of(uint slice) {
    uint first = (slice - args.first_drawn) * MAX_SPLITS + args.band;
    return vec2(args.splits.at[first], args.splits.at[first + 1u]);
}

float farthest_in_pyramid(uint slice, ivec4 pixels) {
    ivec4 texels = pixels >> HIZ_SHIFT;
    int span = max(texels.z - texels.x, texels.w - texels.y);
    int level = span <= 1 ? 0 : min(findMSB(span - 1) + 1, int(args.hiz.level_count) - 1);
    texels >>= level;
    // At most 2x2 texels remain, and the sampler takes the minimum of those that have any weight.
    vec2 at = (0.5 * vec2(texels.xy + texels.zw) + 0.5) / float(args.hiz.side >> level);
    return -textureLod(tuff_sampler_2d_array(args.hiz.texture_index, args.hiz.sampler_index),
                       vec3(at, slice - args.first_drawn), float(level))
                .x;
}

bool is_behind_samples(gpu_slice slice, uint place_step, ivec4 pixels, float depth) {
    uvec2 extent = uvec2(max(pixels.zw - pixels.xy + 1, 0));
    if (extent.x * extent.y > 1u << 2u * HIZ_SHIFT) return false;
    for (uint i = 0u; i < extent.x * extent.y; i++) {
        uint place = slice_pixel(slice, uvec2(pixels.xy) + uvec2(i % extent.x, i / extent.x)) + place_step;
        if (!(depth > key_depth(args.target.at[(place + 1u) * args.key_stride - 1u]))) return false;
    }
    return true;
}

// True only if the sphere is strictly behind every sample that it may cover.
bool is_occluded(gpu_slice slice, uint slice_index, vec4 sphere, float margin) {
    if (args.band == 0u || !is_in_front(slice, sphere)) return false;
    vec4 rectangle = sphere_rectangle(slice, sphere, margin);
    ivec4 pixels = pixels_within(slice.size, rectangle + vec4(-1, -1, 1, 1) * float(SAMPLE_REACH) / float(PIXEL));
    float nearest = (sphere.z - sphere.w) * 0.9999;
    if (nearest > farthest_in_pyramid(slice_index, pixels)) return true;

    // The pyramid is too coarse for what covers a few samples, and those are quick to read.
    bool is_behind = true;
    for (uint i = 0u; i < SAMPLE_COUNT && is_behind; i++)
        is_behind = is_behind_samples(slice, sample_place_step(slice.size, slice_index, args.first_drawn, i),
                                      samples_within(slice.size, rectangle, i), nearest);
    return is_behind;
}

#endif
