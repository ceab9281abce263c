#version 460
// One thread a slice: its view, moved by its sample's offset.
#include "render/shared/math.glsl"
#include "render/views/args.h"

KERNEL_ARGS(gpu_slice_args);
TUFF_POINTER_ALIGNED(NewSlices, gpu_slice, 16);
layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint sample_slices = args.view_count * args.samples, samples = max(args.samples, 1u);
    FOR_EACH_THREAD(i, sample_slices + args.view_count) {
        bool is_center = i >= sample_slices;
        gpu_slice slice = args.views.at[args.first_view + (is_center ? i - sample_slices : i / samples)].slice;
        slice.center -= args.offsets.at[is_center ? args.samples : i % samples];
        slice.first_pixel = i * slice.size.x * slice.size.y;
        slice.rays = ReadVec3s(uint64_t(args.rays) + 12ul * uint64_t(slice.first_pixel));
        NewSlices(args.slices).at[i] = slice;
    }
}
