#version 460
// The light on a white diffuse surface, for each direction of its normal. A patch of sky that is wholly in view gives
// exactly the dot product of the normal with its flux vector, so a sun is neither blurred nor missed.
#include "render/environment/args.h"
#include "render/environment/cube.glsl"
#include "render/shared/math.glsl"

KERNEL_ARGS(gpu_bake_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

void main() {
    uvec3 texel = gl_GlobalInvocationID;
    vec3 normal = cube_direction(texel.z, (vec2(texel.xy) + 0.5) / float(args.target_side)), sum = vec3(0);
    uint i = 0u;
    do {
        sum += max(normal * mat3(args.fluxes.at[i], args.fluxes.at[i + 1u], args.fluxes.at[i + 2u]), 0.0);
        i += 3u;
    } while (i < 3u * SKY_PATCHES);
    imageStore(tuff_image_2d_array(args.target_image), ivec3(texel), vec4(sum / (PI * args.environment.cube_scale), 1));
}
