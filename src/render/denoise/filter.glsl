// What the a-trous filter's kernels share.
#ifndef TUFF_RENDER_FILTER_GLSL
#define TUFF_RENDER_FILTER_GLSL

#include "render/shared/geometry.glsl"
#include "render/shared/tracing.h"

TUFF_ARGS(gpu_denoise_args);
layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

bool is_inside(ivec2 pixel) { return all(lessThan(uvec2(pixel), args.batch.size)); }
uint place_of(ivec2 pixel) { return pixel_index(args.batch.size, gl_WorkGroupID.z, uvec2(pixel)); }

// Every lit sample leaves some albedo, so a pixel with none has nothing to filter.
vec3 albedo_at(uint place) { return args.pixels.planes[PLANE_ALBEDO].at[place].rgb; }
bool is_lit(vec3 albedo) { return smallest(albedo) > 1e-8; }

// The unit normal, which is zero where nothing is lit, and the depth.
vec4 geometry_at(uint place) {
    vec4 mean = args.pixels.planes[PLANE_NORMAL].at[place];
    return vec4(unit_or(mean.xyz, vec3(0)), mean.w / max(args.pixels.planes[PLANE_MOTION].at[place].w, 1e-8));
}

// How much a pixel `span` pixels away has in common with another.
float likeness(vec4 own, vec4 other, float span) {
    float facing = max(dot(own.xyz, other.xyz), 0.0);
    for (int i = 0; i < 5; i++) facing *= facing;
    float texel = pixel_size(args.batch.slices.at[gl_WorkGroupID.z * args.batch.samples], own.w);
    return facing * exp(-abs(own.w - other.w) / (4.0 * texel * span + 1e-30));
}

#endif
