#version 460
// One thread for each word of each tile: marks the lights whose range extends into the tile, or within a pixel
// of it, so that all samples share the tiles.
#include "render/shade/args.h"
#include "render/shade/lights.glsl"
#include "render/shared/geometry.glsl"

KERNEL_ARGS(gpu_light_tile_args);
layout(local_size_x = GROUP_SIZE) in;

// The cone around a tile leaves out the spheres that only its planes' corners let in.
bool touches_tile(gpu_slice slice, vec3 center, float radius, vec2 low, vec2 high) {
    vec3 middle = unproject(slice, 0.5 * (low + high), 1.0);
    float half_diagonal = 0.5 * length((high - low) / slice.focal);
    bool is_near_axis = is_orthographic(slice)
                            ? distance(center.xy, middle.xy) <= radius + half_diagonal
                            : safe_length(cross(center, normalize(middle))) <=
                                  radius + half_diagonal * (abs(center.z) + radius) + 1e-6 * largest(abs(center));
    return is_near_axis && sphere_touches_rectangle(slice, center, radius, low, high);
}

void main() {
    uvec2 tiles = (args.batch.size + LIGHT_TILE - 1u) / LIGHT_TILE;
    uint tile_count = args.batch.slice_count / args.batch.samples * tiles.y * tiles.x;
    FOR_EACH_THREAD(i, tile_count * args.tile_words) {
        // Neighbouring threads read the same lights.
        uint tile = i % tile_count, word = i / tile_count, first = word * 32u, mask = 0u;
        gpu_slice slice = args.batch.views.at[args.first_view + tile / (tiles.x * tiles.y)].slice;
        vec2 corner = vec2(tile % tiles.x, tile / tiles.x % tiles.y) * float(LIGHT_TILE);
        uint count = view_light_count(args.batch, slice.view);
        for (uint bit = 0u; bit < 32u && first + bit < count; bit++) {
            gpu_light light = view_light(args.batch, slice.view, first + bit);
            if (light.range >= FARTHEST || has_lens(slice) ||
                touches_tile(slice, to_view(slice, light.position), light.range * 1.001, corner - 1.0,
                             corner + float(LIGHT_TILE + 1u)))
                mask |= 1u << bit;
        }
        args.tiles.at[tile * args.tile_words + word] = mask;
    }
}
