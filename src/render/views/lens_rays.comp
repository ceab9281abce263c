#version 460
// One thread a sample: its ray through its view's lens.
#include "render/shared/geometry.glsl"
#include "render/views/args.h"

KERNEL_ARGS(gpu_slice_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    gpu_slice slice = args.slices.at[gl_WorkGroupID.z];
    bool owns_rays = uint64_t(slice.rays) == uint64_t(args.rays) + 16ul * uint64_t(slice.first_pixel);
    if (any(greaterThanEqual(pixel, slice.size)) || !has_lens(slice) || !owns_rays) return;
    vec2 point = (vec2(pixel) + 0.5 - slice.center) / slice.focal;
    args.rays.at[slice_pixel(slice, pixel)] = vec4(lens_unproject(args.views.at[slice.view].lens, point), 0);
}
