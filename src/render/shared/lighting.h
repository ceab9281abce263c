// Everything that lights a surface.
#ifndef TUFF_RENDER_SHARED_LIGHTING_H
#define TUFF_RENDER_SHARED_LIGHTING_H

#include "render/shared/batch.h"

#define ALBEDO_TABLE_SIZE 64u

// Without an image, `color` is the radiance from every side.
SHARED_STRUCT(gpu_environment) {
    ReadVec4s pixels;
    uvec2 size;
    vec3 color;
    float cube_scale; // the cubes hold half floats, so their values are scaled into range
    vec2 rotation;    // cosine and sine
    uint specular_cube, diffuse_cube;
    float last_level;
    uint albedo_table, linear_sampler, unused;
};

SHARED_STRUCT(gpu_shadow_maps) {
    Slices slices; // null if there are none
    ReadWords keys;
    uint size, cascades;
};

#define LIGHT_TILE 16u

SHARED_STRUCT(gpu_lighting) {
    gpu_environment environment;
    gpu_shadow_maps directional_shadows, local_shadows;
    Lights lights;
    ReadWords light_tiles; // for each tile of each slice, a bit for each light; null when lights are few
    ReadVec2s occlusion;   // for each pixel of each view, its open share and its depth; may be null
    uint light_count, unused;
};

#endif
