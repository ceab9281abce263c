#version 460
// Ambient occlusion from the depths of each view's first sample, after Jimenez et al. 2016. A pixel finds the horizons
// in two planes through the eye; a 4x4 block of pixels covers 32 planes between them.
#extension GL_EXT_control_flow_attributes : require

#include "render/shared/geometry.glsl"
#include "render/shared/occupancy.glsl"
#include "render/ssao/args.h"

KERNEL_ARGS(gpu_ssao_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

const int PLANES = 2, STEPS = 4; // the planes are at right angles
const float RADIUS = 0.16;       // of the image, so that it suits a scene of any scale
const float FLAT_SINE = 0.1;     // lower horizons are facets and rounding

float depth_at(uint slice, ivec2 pixel) {
    if (any(greaterThanEqual(uvec2(pixel), args.batch.size))) return FARTHEST;
    return key_depth(args.visibility.at[pixel_index(args.batch.size, slice, uvec2(pixel))].y);
}

// One pixel along the surface, on the side where the next two pixels continue it best.
vec3 surface_step(gpu_slice slice, uint slice_index, ivec2 pixel, vec3 position, float own_depth, ivec2 axis) {
    vec4 depths = vec4(depth_at(slice_index, pixel + axis), depth_at(slice_index, pixel - axis),
                       depth_at(slice_index, pixel + 2 * axis), depth_at(slice_index, pixel - 2 * axis));
    depths = min(depths, 1e30);
    vec2 bends = abs(2.0 * depths.xy - depths.zw - own_depth);
    bool ahead = bends.x <= bends.y;
    float depth = ahead ? depths.x : depths.y;
    vec3 next = pixel_point(slice, ahead ? pixel + axis : pixel - axis, depth < 1e30 ? depth : own_depth);
    return ahead ? next - position : position - next;
}

// The cosine of the angle from `to_eye` to the highest horizon along a line of pixels, and at least `lowest`.
float horizon_cosine(gpu_slice slice, uint slice_index, ivec2 pixel, vec3 position, vec3 normal, vec3 to_eye,
                     vec2 along, float offset, float lowest) {
    float radius = RADIUS * float(max(args.batch.size.x, args.batch.size.y)), highest = lowest;
    float per_radius = 1.0 / (radius * pixel_size(slice, has_lens(slice) ? safe_length(position) : position.z));
    // The depths come first, so that they wait for memory together.
    ivec2 places[STEPS];
    float depths[STEPS];
    [[unroll]] for (int step = 0; step < STEPS; step++) {
        places[step] = pixel + ivec2(round(along * (1.0 + radius * square((float(step) + offset) / float(STEPS)))));
        depths[step] = depth_at(slice_index, places[step]);
    }
    [[unroll]] for (int step = 0; step < STEPS; step++) {
        if (depths[step] == FARTHEST) continue;
        vec3 to_other = (pixel_point(slice, places[step], depths[step]) - position) * per_radius;
        float span_squared = dot(to_other, to_other), per_span = inversesqrt(span_squared);
        // Far things may be floating in front.
        float weight =
            saturate(dot(to_other, normal) * per_span / FLAT_SINE - 1.0) * saturate(2.0 - span_squared * per_span);
        highest = max(highest, mix(lowest, dot(to_other, to_eye) * per_span, weight));
    }
    return highest;
}

// Within 7e-5 (Abramowitz and Stegun 4.4.45).
float quick_acos(float x) {
    float size = min(abs(x), 1.0);
    float angle = sqrt(1.0 - size) * (1.5707288 + size * (-0.2121144 + size * (0.0742610 - 0.0187293 * size)));
    return x < 0.0 ? PI - angle : angle;
}

// The cosine-weighted part of a plane that lies between the eye and a horizon, times the length of `normal`. That is
// in the plane: towards the eye, and then towards the horizon.
float arc(float cosine, vec2 normal) {
    float sine_squared = max(1.0 - cosine * cosine, 0.0);
    return normal.x * sine_squared + normal.y * (quick_acos(cosine) - cosine * sqrt(sine_squared));
}

float ambient_visibility(uint slice_index, ivec2 pixel, float depth) {
    gpu_slice slice = args.batch.slices.at[slice_index];
    // Where a float cannot tell the depths of neighbours apart, the normal is noise.
    if (pixel_size(slice, depth) < 4e-6 * depth) return 1.0;
    vec3 position = pixel_point(slice, pixel, depth);
    vec3 to_eye = is_orthographic(slice) ? vec3(0, 0, -1) : -normalize(position / depth);
    vec3 normal = unit_or(cross(surface_step(slice, slice_index, pixel, position, depth, ivec2(0, 1)),
                                surface_step(slice, slice_index, pixel, position, depth, ivec2(1, 0))),
                          to_eye);

    uint cell = uint((pixel.y & 3) << 2 | pixel.x & 3);
    // A pattern that repeated exactly would show each of its distances as a band. Roberts' sequence shifts it from
    // block to block, which leaves fine noise instead.
    uvec2 block = uvec2(pixel) >> 2;
    vec2 shift =
        vec2(uvec2(block.x * 3242174889u + block.y * 2447445413u, block.x * 2447445413u + block.y * 1779033703u) >> 8) /
        16777216.0;
    float turn = (float(cell) + shift.y) / 16.0, offset = float(bitfieldReverse(cell) >> 28) / 16.0 + shift.x;
    float hidden = 0.0, total = 1e-6;
    vec2 along = unit_circle(turn / float(2 * PLANES));
    for (int half_plane = 0; half_plane < 2 * PLANES; half_plane++, along = vec2(-along.y, along.x)) {
        vec3 sideways = normalize(vec3(along, 0) - to_eye * dot(along, to_eye.xy));
        vec2 in_plane = vec2(max(dot(normal, to_eye), 1e-4), dot(normal, sideways));
        float lowest = -in_plane.y * inversesqrt(dot(in_plane, in_plane)), whole = arc(lowest, in_plane);
        float highest = horizon_cosine(slice, slice_index, pixel, position, normal, to_eye, along,
                                       fract(offset + 0.25 * float(half_plane)), lowest);
        total += whole;
        if (highest > lowest) hidden += whole - arc(min(highest, 1.0), in_plane);
    }
    return saturate(1.0 - hidden / total);
}

void main() {
    uvec3 pixel;
    if (!find_occupied_pixel(args.batch, args.listed, pixel)) return;
    uint slice = pixel.z * args.batch.samples;
    float depth = depth_at(slice, ivec2(pixel.xy)), visibility = 1.0;
    if (depth < FARTHEST) visibility = ambient_visibility(slice, ivec2(pixel.xy), depth);
    args.noisy.at[pixel_index(args.batch.size, pixel.z, pixel.xy)] = vec2(visibility, depth);
}
