#version 460
// One thread a slice: its view, moved by its sample's offset. Views with the same lens share their rays.
#include "render/shared/math.glsl"
#include "render/views/args.h"

KERNEL_ARGS(gpu_slice_args);
TUFF_POINTER_ALIGNED(NewSlices, gpu_slice, 16);
layout(local_size_x = GROUP_SIZE) in;

bool have_same_rays(gpu_view a, gpu_view b) {
    return a.lens.model == b.lens.model && a.lens.coefficients == b.lens.coefficients &&
           a.slice.focal == b.slice.focal && a.slice.center == b.slice.center;
}

void main() {
    uint sample_slices = args.view_count * args.samples, samples = max(args.samples, 1u);
    FOR_EACH_THREAD(i, sample_slices + args.view_count) {
        bool is_center = i >= sample_slices;
        uint view = is_center ? i - sample_slices : i / samples, earlier = view % args.lens_period, rays_owner = i;
        gpu_slice slice = args.views.at[args.first_view + view].slice;
        if (!is_null(args.rays) && have_same_rays(args.views.at[slice.view], args.views.at[args.first_view + earlier]))
            rays_owner -= (view - earlier) * (is_center ? 1u : samples);
        slice.center -= args.offsets.at[is_center ? args.samples : i % samples];
        slice.first_pixel = i * slice.size.x * slice.size.y;
        slice.rays = ReadVec4s(uint64_t(args.rays) + 16ul * uint64_t(rays_owner * slice.size.x * slice.size.y));
        NewSlices(args.slices).at[i] = slice;
    }
}
