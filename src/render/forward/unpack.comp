#version 460
// Copies each sample of forward mode's targets into a slice of its own, so that blending and resolving are the same
// as in deferred mode.
#include "render/forward/depth.glsl"

KERNEL_ARGS(gpu_unpack_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

vec4 fetch(uint texture_index, ivec3 at) {
    return has_feature(UNPACK_MULTISAMPLES) ? texelFetch(tuff_texture_2d_ms(texture_index), at.xy, at.z)
                                            : texelFetch(tuff_texture_2d(texture_index), at.xy, 0);
}

float depth_at(gpu_slice slice, ivec3 at) {
    float stored = fetch(args.depth_texture, at).x;
    return is_orthographic(slice) ? slice.near + stored / depth_scale_of(args.batch.views.at[slice.view])
                                  : slice.near / stored;
}

void main() {
    uvec3 at = gl_GlobalInvocationID;
    if (any(greaterThanEqual(at.xy, args.batch.size))) return;
    gpu_slice slice = args.batch.slices.at[args.first_slice];
    uint place = pixel_index(args.batch.size, args.first_slice + at.z, at.xy);
    vec4 color = fetch(args.color_texture, ivec3(at));
    if (has_feature(UNPACK_DEPTHS))
        args.visibility.at[place] = uvec2(0, color.a > 0.0 ? depth_key(depth_at(slice, ivec3(at))) : 0u);
    args.colors.at[place] = color;
    if (color.a > 0.0) report_shown(args.batch, slice.view);
}
