#version 460
// Fills the large triangles. Each group takes an equal run of their tiles, one tile at a time.
#include "render/raster/triangle.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

uint find_triangle(uint tile, uint triangle_count) {
    uint low = 0u;
    FIND_LAST(low, triangle_count, i, args.large_triangles.at[i].first_tile <= tile)
    return low;
}

void main() {
    uint count = min(tally_count(args.counters.at[0].large_tally), args.large_capacity - args.counters.at[0].places_refused);
    gpu_large_triangle last = args.large_triangles.at[count - 1u];
    uint total = last.first_tile + tile_count(pixel_box(last.triangle.a, last.triangle.b, last.triangle.c));
    uint run = divide_up(total, gl_NumWorkGroups.x);
    uint tile = gl_WorkGroupID.x * run, end = min(tile + run, total);
    if (tile >= end) return;
    uint index = find_triangle(tile, count);
    do {
        gpu_large_triangle large = args.large_triangles.at[index++];
        gpu_job job = args.jobs.at[large.job_and_element >> ELEMENT_BITS];
        Source source = source_in_draw(job.slice, args.batch.scene.draws.at[job.draw], job.meshlet,
                                       large.job_and_element & ((1u << ELEMENT_BITS) - 1u));
        ivec4 box = pixel_box(large.triangle.a, large.triangle.b, large.triangle.c);
        uint stop = min(end, large.first_tile + tile_count(box));
        do {
            fill_tile(large.triangle, source, box, tile - large.first_tile, ivec2(gl_LocalInvocationID.xy), int(GROUP_SIDE));
        } while (++tile < stop);
    } while (tile < end);
}
