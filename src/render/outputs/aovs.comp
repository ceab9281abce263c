#version 460
// One thread a pixel: writes the AOVs that were asked for.
#include "render/outputs/args.h"

KERNEL_ARGS(gpu_aov_args);
#define POSSIBLE_AOVS ~0u

#include "render/outputs/aovs.glsl"
#include "render/shared/occupancy.glsl"

// Rows, because writes to host memory are fastest in long runs.
layout(local_size_x = WIDE_GROUP, local_size_y = GROUP_SIDE) in;

shared uint rows[(WANTED_AOVS & ~CHEAP_AOVS) != 0u ? GROUP_SIDE : 1u][3u * WIDE_GROUP];

// All of a group's threads call this. Neighbours store neighbouring words, since stores with gaps between them cross
// the bus three times as slowly.
void store_row(Words pixels, uvec2 pixel, uvec3 value, uint channel_count) {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y, first_column = pixel.x - x;
    barrier();
    rows[y][x * channel_count] = value.x;
    if (channel_count > 1u) rows[y][x * channel_count + 1u] = value.y;
    if (channel_count > 2u) rows[y][x * channel_count + 2u] = value.z;
    barrier();
    uint first = pixel_index(args.batch.size, gl_WorkGroupID.z, uvec2(first_column, pixel.y));
    Words row = Words(uint64_t(pixels) + uint64_t(first * channel_count) * 4ul);
    uint end = pixel.y < args.batch.size.y ? min(args.batch.size.x - first_column, WIDE_GROUP) * channel_count : 0u;
    for (; x < end; x += WIDE_GROUP) row.at[x] = rows[y][x];
}

void find_shown_aovs(gpu_slice slice, uvec2 pixel) {
    uvec2 nearest = args.visibility.at[slice_pixel(slice, pixel)];
    if (nearest.y == 0u) return;
    find_aovs(args.batch, slice, pixel, fragment_at(args.batch, slice, pixel, nearest.x));
    if (args.wipes != 0u) args.visibility.at[slice_pixel(slice, pixel)] = uvec2(0);
    report_shown(args.batch, slice.view);
}

#define STORE_ROW(aov)                                                                                                 \
    if (is_wanted(aov) && !is_cheap(aov))                                                                              \
    store_row(args.aovs.pixels[aov], pixel, aov_values[aov], args.aovs.channel_counts >> 2 * aov & 3u)

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    gpu_slice slice = args.batch.slices.at[gl_WorkGroupID.z];
    find_empty_aovs();
    if (all(lessThan(pixel, args.batch.size))) {
        if (is_occupied(args.batch, gl_WorkGroupID.z, pixel)) find_shown_aovs(slice, pixel);
        store_cheap_aovs(pixel_index(args.batch.size, gl_WorkGroupID.z, pixel));
    }
    FOR_EACH_AOV(STORE_ROW);
}
