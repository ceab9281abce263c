#version 460
// Finishes the tiles that show nothing, and lists the others for SSAO and shading, whose groups take time even
// where they find nothing.
#include "render/shade/args.h"

KERNEL_ARGS(gpu_shade_args);
#define POSSIBLE_AOVS CHEAP_AOVS
layout(local_size_x = BACKGROUND_TILES * LISTED_TILE, local_size_y = 4) in;

#include "render/outputs/aovs.glsl"
#include "render/post/output.glsl"
#include "render/shared/occupancy.glsl"

void list_tile(uint view, uvec2 corner) {
    TileCounters counters = TileCounters(args.listed.counters);
    uint place = atomicAdd(counters.at[0].count, 1u);
    args.listed.tiles.at[place] = uvec2(view, corner.x | corner.y << 16);
    if (place % LISTED_ROW != 0u) return;
    atomicMax(counters.at[0].tile_groups.y, place / LISTED_ROW + 1u);
    atomicMax(counters.at[0].quarter_groups.y, place / LISTED_ROW + 1u);
    if (place > 0u) return;
    counters.at[0].tile_groups.x = LISTED_ROW;
    counters.at[0].quarter_groups.x = 4u * LISTED_ROW;
    counters.at[0].tile_groups.z = 1u;
    counters.at[0].quarter_groups.z = 1u;
}

void finish_empty_pixel(uint view, uvec2 pixel) {
    uint place = pixel_index(args.batch.size, view, pixel);
    write_output(args.to, place, vec4(0));
    find_empty_aovs();
    store_cheap_aovs(place);
    if (args.backdrop.level_count > 0u) args.backdrop.levels[0].at[place] = vec4(0);
}

void main() {
    uint view = gl_WorkGroupID.z, end = min((gl_WorkGroupID.y + 1u) * LISTED_TILE, args.batch.size.y);
    uvec2 pixel = uvec2(gl_GlobalInvocationID.x, gl_WorkGroupID.y * LISTED_TILE + gl_LocalInvocationID.y);
    if (any(greaterThanEqual(pixel, args.batch.size))) return;
    if (!is_occupied(args.batch, view, pixel)) {
        do finish_empty_pixel(view, pixel);
        while ((pixel.y += gl_WorkGroupSize.y) < end);
    } else if (pixel % LISTED_TILE == uvec2(0)) {
        list_tile(view, pixel);
    }
}
