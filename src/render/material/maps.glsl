// Reads a material's maps, and from them how much of a sample the surface covers.
#ifndef TUFF_RENDER_MAPS_GLSL
#define TUFF_RENDER_MAPS_GLSL

#include "render/material/surface.glsl"

// Materials are passed by pointer: a copy would put all their maps in registers.
Materials material_pointer(gpu_scene scene, uint index) {
    return Materials(uint64_t(scene.materials) + uint64_t(index * MATERIAL_BYTES));
}

bool has_map(Materials material, uint slot) { return (material.at[0].map_mask >> slot & 1u) != 0u; }
bool has_flag(Materials material, uint flag) { return (material.at[0].flags & flag) != 0u; }

// `w` is 1 for a position and 0 for a difference.
vec2 map_coordinates(gpu_map map, vec4 both_sets, float w) {
    vec3 uv = vec3(map.uv_set == 0u ? both_sets.xy : both_sets.zw, w);
    return vec2(dot(map.to_u, uv), dot(map.to_v, uv));
}

// All ones where the material has no such map.
vec4 read_map(Materials material, uint slot, Coordinates at) {
    if (!has_map(material, slot)) return vec4(1);
    gpu_map map = material.at[0].maps[slot];
    return textureGrad(tuff_sampler_2d(map.texture_index, map.sampler_index), map_coordinates(map, at.uv, 1.0),
                       map_coordinates(map, at.dx, 0.0), map_coordinates(map, at.dy, 0.0));
}

// The alpha after the material's alpha mode.
float coverage_of(Materials material, float alpha) {
    if (has_flag(material, MATERIAL_ALPHA_MASK)) return alpha >= material.at[0].alpha_cutoff ? 1.0 : 0.0;
    return has_flag(material, MATERIAL_ALPHA_BLEND) ? saturate(alpha) : 1.0;
}

vec4 base_color_at(Materials material, Coordinates at, vec4 vertex_color) {
    vec4 color = material.at[0].base_color * vertex_color * read_map(material, MAP_BASE_COLOR, at);
    return vec4(color.rgb, coverage_of(material, color.a));
}

// The share of light that passes through the covered part, before its colour tints it.
float clearness_at(Materials material, Coordinates at) {
    if (material.at[0].transmission == 0.0) return 0.0;
    float metallic = material.at[0].metallic * read_map(material, MAP_METALLIC_ROUGHNESS, at).b;
    return material.at[0].transmission * read_map(material, MAP_TRANSMISSION, at).r * (1.0 - metallic);
}

#endif
