#version 460
// One thread a pixel: adds a round's samples to the pixel's planes.
#include "render/post/output.glsl"
#include "render/shared/tracing.h"

TUFF_ARGS(gpu_gather_args);
layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

vec4 sample_value(uint plane, uint slice, uvec2 pixel) {
    vec4 value = args.samples.planes[plane].at[pixel_index(args.batch.size, slice, pixel)];
    if (plane == PLANE_LIGHT) value.w = square(min(luminance(value.rgb), 1e15));
    if (plane == PLANE_PLAIN && args.shows_environment != 0u && value.a == 0.0)
        value = over_environment(args.environment, args.batch.slices.at[slice], pixel, value);
    return value;
}

void main() {
    uvec3 pixel = gl_GlobalInvocationID;
    if (any(greaterThanEqual(pixel.xy, args.batch.size))) return;
    uint place = pixel_index(args.batch.size, pixel.z, pixel.xy);
    for (uint plane = 0u; plane < PLANE_COUNT; plane++) {
        precise vec4 sum = args.is_first != 0u ? vec4(0) : args.pixels.planes[plane].at[place];
        for (uint i = 0u; i < args.batch.samples; i++) sum += sample_value(plane, pixel.z * args.batch.samples + i, pixel.xy);
        args.pixels.planes[plane].at[place] = mean_of(sum, args.weight);
    }
}
