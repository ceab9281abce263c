#version 460
// Finishes the tiles that show nothing, and lists the others for shade.comp. A group of that kernel holds so many
// registers that it is costly even with nothing to shade.
#include "render/shade/args.h"

KERNEL_ARGS(gpu_shade_args);
layout(local_size_x = BACKGROUND_TILES * SHADED_TILE, local_size_y = 4) in;

#include "render/outputs/aovs.glsl"
#include "render/post/output.glsl"
#include "render/shared/occupancy.glsl"

void list_tile(uint view, uvec2 corner) {
    uint place = atomicAdd(args.tiles.at[0].count, 1u), groups = place * TILE_GROUPS;
    args.listed_tiles.at[place] = uvec2(view, corner.x | corner.y << 16);
    if (groups % LISTED_ROW != 0u) return;
    args.tiles.at[0].groups.x = LISTED_ROW;
    atomicMax(args.tiles.at[0].groups.y, groups / LISTED_ROW + 1u);
    args.tiles.at[0].groups.z = 1u;
}

void finish_empty_pixel(uint view, uvec2 pixel) {
    uint place = pixel_index(args.batch.size, view, pixel);
    write_output(args.to, place, vec4(0));
    find_empty_aovs();
    store_cheap_aovs(place);
    if (args.backdrop.level_count > 0u) args.backdrop.levels[0].at[place] = vec4(0);
}

void main() {
    uint view = gl_WorkGroupID.z, end = min((gl_WorkGroupID.y + 1u) * SHADED_TILE, args.batch.size.y);
    uvec2 pixel = uvec2(gl_GlobalInvocationID.x, gl_WorkGroupID.y * SHADED_TILE + gl_LocalInvocationID.y);
    if (any(greaterThanEqual(pixel, args.batch.size))) return;
    if (!is_occupied(args.batch, view, pixel)) {
        do finish_empty_pixel(view, pixel);
        while ((pixel.y += gl_WorkGroupSize.y) < end);
    } else if (pixel % SHADED_TILE == uvec2(0)) {
        list_tile(view, pixel);
    }
}
