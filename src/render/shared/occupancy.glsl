// Which parts of a view may show anything, so that kernels need not read the fragments of its background. A view is a
// grid of square cells, with a word for each row and a bit for each cell. `view` counts from the batch's first.
#ifndef TUFF_RENDER_SHARED_OCCUPANCY_GLSL
#define TUFF_RENDER_SHARED_OCCUPANCY_GLSL

#include "render/shared/math.glsl"

// SSAO's filters read this far from a surface, and must find values of this frame there.
const int OCCUPANCY_MARGIN = 3;

// `box` is the first and last pixels that an element may cover.
void mark_occupied(gpu_batch batch, uint view, ivec4 box) {
    box = clamp(box + ivec2(-OCCUPANCY_MARGIN, OCCUPANCY_MARGIN).xxyy, ivec4(0), ivec4(batch.size.xyxy) - 1);
    uvec4 cells = uvec4(box) >> batch.cell_shift;
    uint bits = ~0u << cells.x & ~0u >> OCCUPANCY_SIDE - 1u - cells.z;
    for (uint row = view * OCCUPANCY_SIDE + cells.y; row <= view * OCCUPANCY_SIDE + cells.w; row++)
        if ((batch.occupancy.at[row] & bits) != bits) atomicOr(batch.occupancy.at[row], bits);
}

bool is_occupied(gpu_batch batch, uint view, uvec2 pixel) {
    if (is_null(batch.occupancy)) return true;
    uvec2 cell = pixel >> batch.cell_shift;
    return (batch.occupancy.at[view * OCCUPANCY_SIDE + cell.y] >> cell.x & 1u) != 0u;
}

// The first pixel, and then the view, of a tile in the group's row of the list. False past the list's end.
bool find_tile(gpu_tile_list list, uint column, out uvec3 corner) {
    uint index = gl_WorkGroupID.y * LISTED_ROW + column;
    uvec2 tile = list.tiles.at[index];
    corner = uvec3(tile.y & 0xffffu, tile.y >> 16, tile.x);
    return index < list.counters.at[0].count;
}

// For a kernel in groups of GROUP_SIDE by TALL_GROUP, over the listed tiles or else all pixels. False if the thread's
// pixel is sure to show nothing.
bool find_occupied_pixel(gpu_batch batch, gpu_tile_list list, out uvec3 pixel) {
    pixel = gl_WorkGroupID * uvec3(GROUP_SIDE, TALL_GROUP, 1) + gl_LocalInvocationID;
    if (is_null(list.counters)) return all(lessThan(pixel.xy, batch.size)) && is_occupied(batch, pixel.z, pixel.xy);
    bool is_listed = find_tile(list, gl_WorkGroupID.x, pixel);
    uvec2 thread = gl_LocalInvocationID.xy;
    pixel.xy += uvec2(thread.x + thread.y / LISTED_TILE * GROUP_SIDE, thread.y % LISTED_TILE);
    return is_listed && all(lessThan(pixel.xy, batch.size));
}

#endif
