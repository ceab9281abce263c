#version 460
// One thread a pixel: writes the AOVs that were asked for.
#include "render/material/material.glsl"

TUFF_ARGS(gpu_aov_args);
layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, args.batch.size))) return;
    uint slice = gl_WorkGroupID.z, place = pixel_index(args.batch.size, slice, pixel), instance = ~0u, material = ~0u;
    uvec2 fragment = args.visibility.at[place];
    float depth = 0.0;
    vec3 normal = vec3(0), albedo = vec3(0), position = vec3(0);
    if (fragment.y != 0u) {
        Surface s = surface_of_fragment(args.batch, args.batch.slices.at[slice], pixel, fragment.x, instance, depth);
        material = s.material;
        position = s.position + args.origin;
        if (!is_null(args.normal) || !is_null(args.albedo)) {
            Material m = material_at(args.batch.scene, s, false);
            normal = m.normal;
            albedo = m.base_color;
        }
    }
    if (!is_null(args.depth)) args.depth.at[place] = depth;
    if (!is_null(args.normal)) args.normal.at[place] = normal;
    if (!is_null(args.instance)) args.instance.at[place] = instance + 1u;
    if (!is_null(args.material)) args.material.at[place] = material + 1u;
    if (!is_null(args.albedo)) args.albedo.at[place] = albedo;
    if (!is_null(args.position)) args.position.at[place] = position;
}
