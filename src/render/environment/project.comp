#version 460
// Resamples the equirectangular image as a cube, with enough samples that a small sun keeps its energy.
#include "render/environment/args.h"
#include "render/environment/cube.glsl"
#include "render/environment/environment.glsl"

KERNEL_ARGS(gpu_bake_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

void main() {
    uvec3 texel = gl_GlobalInvocationID;
    uint taps = args.sample_count;
    vec3 sum = vec3(0);
    for (uint i = 0u; i < taps * taps; i++) {
        vec2 at = (vec2(texel.xy) + (vec2(i % taps, i / taps) + 0.5) / float(taps)) / float(args.target_side);
        sum += environment_radiance(args.environment, cube_direction(texel.z, at)) / args.environment.cube_scale;
    }
    imageStore(tuff_image_2d_array(args.target_image), ivec3(texel), vec4(sum / float(taps * taps), 1));
}
