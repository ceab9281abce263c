#version 460
// One thread a pixel: adds up a view's samples.
#include "render/post/args.h"
#include "render/post/output.glsl"

KERNEL_ARGS(gpu_resolve_args);
// A row, because writes to host memory are fastest in long runs.
layout(local_size_x = GROUP_SIZE) in;

void resolve(uint place) {
    uint pixel_count = args.batch.size.x * args.batch.size.y, view = place / pixel_count, offset = place % pixel_count;
    // In sample order, so that the sum does not depend on how the samples were split into rounds.
    precise vec4 sum = is_null(args.earlier_sums) ? vec4(0) : args.earlier_sums.at[place];
    uvec2 pixel = uvec2(offset % args.batch.size.x, offset / args.batch.size.x);
    for (uint slice = view * args.batch.samples; slice < (view + 1u) * args.batch.samples; slice++)
        sum += finished_sample(args.batch, args.to, slice, pixel, args.colors.at[slice * pixel_count + offset]);
    write_output(args.to, place, mean_of(sum, args.weight));
}

void main() {
    FOR_EACH_THREAD(place, args.batch.size.x * args.batch.size.y * (args.batch.slice_count / args.batch.samples))
    resolve(place);
}
