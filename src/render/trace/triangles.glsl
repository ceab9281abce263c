// Triangles by the numbers that rays and emitters know them by.
#ifndef TUFF_RENDER_TRIANGLES_GLSL
#define TUFF_RENDER_TRIANGLES_GLSL

#include "render/material/maps.glsl"
#include "render/shared/tracing.h"

Element traced_element(gpu_scene scene, TracedDraws traced_draws, uint draw_index, uint triangle) {
    gpu_draw draw = scene.draws.at[draw_index];
    ReadWords indices = traced_draws.at[draw_index].indices;
    return Element(draw.primitive, draw.instance,
                   uvec3(indices.at[3u * triangle], indices.at[3u * triangle + 1u], indices.at[3u * triangle + 2u]));
}

Element emitter_element(gpu_scene scene, TracedDraws traced_draws, gpu_traced_world world, uint emitter) {
    uint low = 0u;
    FIND_LAST(low, world.emitting_draw_count, i, traced_draws.at[world.emitting_draws.at[i]].first_emitter <= emitter)
    uint draw = world.emitting_draws.at[low];
    return traced_element(scene, traced_draws, draw, emitter - traced_draws.at[draw].first_emitter);
}

// Its length is twice the triangle's area.
vec3 area_vector(mat3 corners) { return cross(corners[1] - corners[0], corners[2] - corners[0]); }

// Rays after the first have no footprint, and read the finest mip.
Coordinates point_coordinates(Element element, vec3 weights) {
    return Coordinates(interpolate(corner_uvs(element), weights), vec4(0), vec4(0));
}

#endif
