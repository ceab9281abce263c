// What the built-in filter's kernels share.
#ifndef TUFF_RENDER_DENOISE_FILTER_GLSL
#define TUFF_RENDER_DENOISE_FILTER_GLSL

#extension GL_EXT_control_flow_attributes : require

#include "render/denoise/args.h"
#include "render/shared/geometry.glsl"

KERNEL_ARGS(gpu_denoise_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

#define FOR_EACH_SIGNAL(name)                                                                                          \
    [[unroll]] for (uint name = 0u; name < 2u; name++)                                                                 \
        if (name == 0u || has_feature(FEATURE_LIGHTS))

// A signal's variance where there is no light to filter.
const float UNLIT = -1.0;

bool is_inside(ivec2 pixel) {
    return all(lessThan(uvec2(pixel), args.batch.size));
}
uint place_of(ivec2 pixel) {
    return pixel_index(args.batch.size, gl_WorkGroupID.z, uvec2(pixel));
}
uint nearest_place(ivec2 pixel) {
    return place_of(clamp(pixel, ivec2(0), ivec2(args.batch.size) - 1));
}
ivec2 neighbor(int i) {
    return ivec2(i % 3, i / 3) - 1;
}

#define OWN_VIEW args.batch.views.at[args.batch.slices.at[gl_WorkGroupID.z * args.batch.samples].view]

// What a signal is divided by. No channel is far below the others, so that their ratios stay comparable.
vec3 modulation(uint signal, uint place) {
    vec3 value = args.pixels.planes[signal == 0u ? PLANE_ALBEDO : PLANE_UNSHADOWED].at[place].rgb;
    return signal == 0u ? value : max(value, 1e-4 * largest(value));
}

// A ratio's brightness is its dot product with this, so each channel counts as much as it will show.
vec3 channel_weights(uint signal, uint place) {
    vec3 value = modulation(signal, place);
    return value / max(value.r + value.g + value.b, 1e-30);
}

float samples_at(uint place) {
    return is_null(args.weights) ? args.weight : args.weights.at[place];
}

// Of the brightness of a signal's mean, by the spread of the pixel's own samples.
float own_variance(uint signal, uint place) {
    vec4 light = args.pixels.planes[signal == 0u ? PLANE_LIGHT : PLANE_LAMPS].at[place];
    return max(light.w - square(dot(light.rgb, vec3(1))), 0.0) / max(samples_at(place) - 1.0, 1.0) /
           max(square(dot(modulation(signal, place), vec3(1))), 1e-36);
}

// In view space.
struct Geometry {
    vec3 position, normal;
};

Geometry geometry_at(uint place) {
    vec4 stored = args.geometry.at[place];
    return Geometry(stored.xyz, unpackSnorm4x8(floatBitsToUint(stored.w)).xyz);
}

// The logarithm of how much two pixels' surfaces have in common: they face the same way, and lie in one plane.
float log_likeness(Geometry own, Geometry other, float texel) {
    vec3 apart = (other.position - own.position) / texel, turn = other.normal - own.normal;
    return -3.0 * dot(turn, turn) - 8.0 * square(dot(apart, own.normal)) / (dot(apart, apart) + 4.0);
}

float texel_at(Geometry own) {
    return max(pixel_size(OWN_VIEW.slice, largest(abs(own.position))), 1e-30);
}

#endif
