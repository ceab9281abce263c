#version 460
// Averages the occlusion among the pixels that lie on the same surface: first over a whole period of its pattern, and
// then, with VARIANT 1, over the neighbouring periods.
#include "render/shared/geometry.glsl"
#include "render/shared/occupancy.glsl"
#include "render/ssao/args.h"

KERNEL_ARGS(gpu_ssao_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

uint view; // in the batch

vec2 noisy_at(ivec2 pixel) {
    uvec2 at = uvec2(clamp(pixel, ivec2(0), ivec2(args.batch.size) - 1));
    return args.noisy.at[pixel_index(args.batch.size, view, at)];
}

float gentler_slope(ivec2 pixel, float depth, ivec2 axis) {
    float ahead = noisy_at(pixel + axis).y - depth, behind = depth - noisy_at(pixel - axis).y;
    float slope = abs(ahead) < abs(behind) ? ahead : behind;
    return abs(slope) < depth ? slope : 0.0;
}

void main() {
    uvec3 found;
    if (!find_occupied_pixel(args.batch, args.listed, found)) return;
    ivec2 pixel = ivec2(found.xy);
    view = found.z;
    vec2 own = noisy_at(pixel);
    if (own.y < FARTHEST) {
        vec2 slope = vec2(gentler_slope(pixel, own.y, ivec2(1, 0)), gentler_slope(pixel, own.y, ivec2(0, 1)));
        float tolerance = 4.0 * pixel_size(args.batch.slices.at[view * args.batch.samples], own.y) + length(slope);
        vec2 sum = vec2(0);
        const int SIDE = VARIANT == 0u ? 4 : 3;
        for (int i = 0; i < SIDE * SIDE; i++) {
            ivec2 offset = VARIANT == 0u ? ivec2(i % 4, i / 4) - 2 : 3 * (ivec2(i % 3, i / 3) - 1);
            vec2 other = noisy_at(pixel + offset);
            if (abs(other.y - own.y - dot(slope, vec2(offset))) <= tolerance) sum += vec2(1.0 - other.x, 1);
        }
        own.x = 1.0 - sum.x / sum.y;
    }
    args.smoothed.at[pixel_index(args.batch.size, view, uvec2(pixel))] = own;
}
