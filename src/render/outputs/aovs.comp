#version 460
// One thread a pixel: writes the AOVs that were asked for.
#include "render/outputs/args.h"

KERNEL_ARGS(gpu_aov_args);

#include "render/outputs/aovs.glsl"
#include "render/shared/occupancy.glsl"

// Rows, because writes to host memory are fastest in long runs.
layout(local_size_x = WIDE_GROUP, local_size_y = GROUP_SIDE) in;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, args.batch.size))) return;
    gpu_slice slice = args.batch.slices.at[gl_WorkGroupID.z];
    uvec2 nearest = uvec2(0);
    if (is_occupied(args.batch, gl_WorkGroupID.z, pixel)) nearest = args.visibility.at[slice_pixel(slice, pixel)];
    uint place = pixel_index(args.batch.size, gl_WorkGroupID.z, pixel);
    if (nearest.y == 0u) {
        write_empty_aovs(place);
        return;
    }
    write_aovs(args.batch, slice, pixel, place, fragment_at(args.batch, slice, pixel, nearest.x));
    if (args.wipes != 0u) args.visibility.at[slice_pixel(slice, pixel)] = uvec2(0);
    report_shown(args.batch, slice.view);
}
