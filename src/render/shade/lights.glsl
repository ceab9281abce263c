// The punctual lights of KHR_lights_punctual.
#ifndef TUFF_RENDER_LIGHTS_GLSL
#define TUFF_RENDER_LIGHTS_GLSL

#include "render/shared/math.glsl"

// The irradiance on a surface at `position` that faces the light.
vec3 light_arriving(gpu_light light, vec3 position, out vec3 to_light, out float light_distance) {
    to_light = -light.direction;
    light_distance = FARTHEST;
    if (light.kind == LIGHT_DIRECTIONAL) return light.intensity;
    light_distance = max(distance(light.position, position), 1e-18);
    to_light = (light.position - position) / light_distance;
    float window = saturate(1.0 - square(square(light_distance / light.range)));
    float cone = square(saturate(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset));
    return light.intensity * (window * cone / square(light_distance));
}

// Where the words of a pixel's tile start.
uint light_tile_start(uvec2 size, uint light_count, uint slice, uvec2 pixel) {
    return pixel_index((size + LIGHT_TILE - 1u) / LIGHT_TILE, slice, pixel / LIGHT_TILE) * divide_up(light_count, 32u);
}

#endif
