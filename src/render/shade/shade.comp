#version 460
// One thread a sample: turns the visibility buffer into colours.
#include "render/shared/passes.h"

TUFF_ARGS(gpu_shade_args);
#define SHADE args

#include "render/shade/lighting.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, args.batch.size))) return;
    uint slice = gl_WorkGroupID.z, place = pixel_index(args.batch.size, slice, pixel), instance;
    uvec2 fragment = args.visibility.at[place];
    vec4 color = vec4(0);
    if (fragment.y != 0u) {
        float depth;
        Surface s = surface_of_fragment(args.batch, args.batch.slices.at[slice], pixel, fragment.x, instance, depth);
        color = vec4(shade_opaque(s, material_at(args.batch.scene, s, false), slice, pixel, depth), 1);
    }
    args.colors.at[place] = color;
}
