#version 460
// Fills the large triangles. Each group takes an equal run of their tiles. Its threads set up a tile each, so that they
// wait for memory together, and then fill those tiles one at a time.
#include "render/raster/lens.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

const uint PREPARED_TILES = 32u;

// On a CPU each row of threads runs by itself, and would fetch a tile's values again.
const uint TILES_AT_ONCE = MAX_QUEUE_GROUPS == MAX_CPU_GROUPS ? GROUP_SIDE : 1u;

struct Prepared {
    Tile tile;
    Destination to;
    uint name, draw;
};

shared Prepared prepared[PREPARED_TILES];

uint find_triangle(uint tile, uint triangle_count) {
    uint low = 0u;
    FIND_LAST(low, triangle_count, i, args.large_triangles.at[i].first_tile <= tile)
    return low;
}

ivec4 box_of(gpu_large_triangle large, Task task) {
    return pixel_box(args.batch.slices.at[task.draw.slice].size, large.triangle.a, large.triangle.b, large.triangle.c);
}

Prepared prepare(uint tile, uint triangle_count) {
    gpu_large_triangle large = args.large_triangles.at[find_triangle(tile, triangle_count)];
    Task task = task_of(large.meshlet_and_element);
    ivec4 pixels = tile_pixels(box_of(large, task), tile - large.first_tile);
    Tile set_up = set_up_tile(large.triangle, (task.draw.flags & DRAW_ORTHOGRAPHIC) != 0u, pixels);
    if (draw_has_lens(task.draw.flags)) set_up.last = pixels.zw - pixels.xy;
    return Prepared(set_up, task_destination(task), large.meshlet_and_element, task.draw.draw);
}

void fill(uint count) {
    const ivec2 stride = ivec2(GROUP_SIDE, GROUP_SIDE / TILES_AT_ONCE);
    ivec2 offset = ivec2(gl_LocalInvocationID.xy) % stride;
    uint i = TILES_AT_ONCE > 1u ? gl_LocalInvocationID.y : 0u;
    if (i >= count) return;
    do {
        Prepared next = prepared[i];
        Source source = source_of(next.to, next.draw);
        gpu_slice slice = args.batch.slices.at[next.to.slice];
        LensTriangle through_lens;
        if (has_lens(slice)) {
            Task task = task_of(next.name);
            through_lens = lens_triangle(task, slice, task_corners_in_view(task));
        }
        // The pieces of a clipped triangle have one name, and serve as one here.
        do {
            Tile tile = prepared[i].tile;
            ivec4 pixels = ivec4(tile.first, tile.first + tile.last);
            if (!has_lens(slice))
                fill_tile(tile, source, offset, stride);
            else if (!misses_tile(through_lens, slice, pixels))
                fill_lens_pixels(through_lens, source, slice, pixels, offset, stride);
        } while ((i += TILES_AT_ONCE) < count && prepared[min(i, PREPARED_TILES - 1u)].name == next.name);
    } while (i < count);
}

void main() {
    uint count =
        min(prefix_count(args.counters.at[0].large_prefix), args.large_capacity - args.counters.at[0].places_refused);
    uint total = uint(prefix_sum(args.counters.at[0].large_prefix));
    if (args.counters.at[0].large_overflowed != 0u) {
        gpu_large_triangle last = args.large_triangles.at[count - 1u];
        total = last.first_tile + tile_count(box_of(last, task_of(last.meshlet_and_element)));
    }
    uint tile = start_of_run(gl_WorkGroupID.x, total), end = start_of_run(gl_WorkGroupID.x + 1u, total);
    if (tile >= end || (TARGET == TARGET_LAYERS && args.counters.at[0].large_overflowed != 0u)) return;
    do {
        uint taken = min(end - tile, PREPARED_TILES), thread = gl_LocalInvocationIndex;
        if (thread < taken) prepared[thread] = prepare(tile + thread, count);
        barrier();
        fill(taken);
        barrier();
        tile += taken;
    } while (tile < end);
}
