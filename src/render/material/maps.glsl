// Reads a material's maps, and from them how much of a sample the surface covers.
#ifndef TUFF_RENDER_MAPS_GLSL
#define TUFF_RENDER_MAPS_GLSL

#include "render/material/surface.glsl"

bool has_map(Materials material, uint slot) {
    return (material.at[0].map_mask >> slot & 1u) != 0u;
}
bool has_flag(Materials material, uint flag) {
    return (material.at[0].flags & flag) != 0u;
}

// `w` is 1 for a position and 0 for a difference.
vec2 map_coordinates(gpu_map map, vec4 both_sets, float w) {
    if (has_feature(FEATURE_PLAIN_MAPS)) return both_sets.xy;
    vec3 uv = vec3(map.uv_set == 0u ? both_sets.xy : both_sets.zw, w);
    return vec2(dot(map.to_u, uv), dot(map.to_v, uv));
}

// Anisotropic filtering as Vulkan's specification suggests it: taps along the longer axis of the footprint.
vec4 read_with_taps(gpu_map map, vec2 uv, vec2 dx, vec2 dy) {
    vec2 size = vec2(textureSize(tuff_texture_2d(map.texture_index), 0));
    vec2 lengths = max(vec2(length(dx * size), length(dy * size)), 1e-9);
    float longer = max(lengths.x, lengths.y);
    float ratio = clamp(longer / max(min(lengths.x, lengths.y), 1.0), 1.0, float(map.taps & 0xffu)),
          taps = round(ratio);
    vec2 axis = lengths.x > lengths.y ? dx : dy;
    float level = log2(longer / ratio);
    uint sampler_index = level > 0.0 ? map.taps >> 8 & 0xfffu : map.taps >> 20;
    vec4 mean = vec4(0);
    float i = 0.0;
    do {
        vec4 texel =
            textureLod(tuff_sampler_2d(map.texture_index, sampler_index), uv + axis * ((i + 0.5) / taps - 0.5), level);
        i++;
        mean += (texel - mean) / i; // exact where the taps agree, so that an alpha of 1 stays 1
    } while (i < taps);
    return mean;
}

// All ones where the material has no such map.
vec4 read_map(Materials material, uint slot, Coordinates at) {
    if (!has_map(material, slot)) return vec4(1);
    gpu_map map = material.at[0].maps[slot];
    vec2 uv = map_coordinates(map, at.uv, 1.0), dx = map_coordinates(map, at.dx, 0.0),
         dy = map_coordinates(map, at.dy, 0.0);
    if (has_feature(FEATURE_MAP_TAPS)) return read_with_taps(map, uv, dx, dy);
    return textureGrad(tuff_sampler_2d(map.texture_index, map.sampler_index), uv, dx, dy);
}

// The alpha after the material's alpha mode.
float coverage_of(Materials material, float alpha) {
    if (has_flag(material, MATERIAL_ALPHA_MASK)) return alpha >= material.at[0].alpha_cutoff ? 1.0 : 0.0;
    return has_flag(material, MATERIAL_ALPHA_BLEND) ? saturate(alpha) : 1.0;
}

// With the coverage in alpha. `factor` is base_color_factor times the vertices' colour.
vec4 base_color_at(Materials material, Coordinates at, vec4 factor) {
    vec4 color = factor * read_map(material, MAP_BASE_COLOR, at);
    return vec4(color.rgb, coverage_of(material, color.a));
}

// The fraction of light that passes through the covered part, before its colour tints it.
float clearness_at(Materials material, Coordinates at) {
    if (material.at[0].transmission == 0.0) return 0.0;
    float metallic = material.at[0].metallic * read_map(material, MAP_METALLIC_ROUGHNESS, at).b;
    return material.at[0].transmission * read_map(material, MAP_TRANSMISSION, at).r * (1.0 - metallic);
}

#endif
