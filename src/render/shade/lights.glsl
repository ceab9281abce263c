// The punctual lights of KHR_lights_punctual.
#ifndef TUFF_RENDER_SHADE_LIGHTS_GLSL
#define TUFF_RENDER_SHADE_LIGHTS_GLSL

#include "render/shared/math.glsl"

uint view_light_count(gpu_batch batch, uint view) {
    return batch.scene.shared_lights.count + batch.views.at[view].lights.count;
}

// Compilers load a vec3 and the word after it one word at a time.
gpu_light load_light(Lights lights, uint index) {
    ReadVec4s rows = ReadVec4s(uint64_t(lights) + uint64_t(index) * uint64_t(LIGHT_BYTES));
    ReadWordQuads words = ReadWordQuads(rows);
    vec4 a = rows.at[0], c = rows.at[2], d = rows.at[3];
    uvec4 b = words.at[1], e = words.at[4];
    return gpu_light(a.xyz, a.w, uintBitsToFloat(b.xyz), b.w, c.xyz, c.w, d.xyz, d.w, e.x, e.y, uintBitsToFloat(e.z),
                     0u);
}

// The lights that every world has come first, then those of the view's own world.
gpu_light view_light(gpu_batch batch, uint view, uint index) {
    gpu_light_range common_lights = batch.scene.shared_lights;
    bool is_own = index >= common_lights.count;
    gpu_light light = load_light(Lights(batch.scene.lights),
                                 is_own ? batch.views.at[view].lights.first + index - common_lights.count : index);
    light.position = difference(gpu_far_point(light.position, light.position_low), batch.views.at[view].origin);
    if (is_own) light.shadow += light.kind == LIGHT_DIRECTIONAL ? common_lights.sun_count : common_lights.face_count;
    return light;
}

// The irradiance on a surface at `position` that faces the light.
vec3 light_arriving(gpu_light light, vec3 position, out vec3 to_light, out float light_distance) {
    to_light = -light.direction;
    light_distance = FARTHEST;
    if (light.kind == LIGHT_DIRECTIONAL) return light.intensity;
    light_distance = max(distance(light.position, position), 1e-18);
    to_light = (light.position - position) / light_distance;
    if (light_distance >= light.range) return vec3(0);
    float window = saturate(1.0 - square(square(light_distance / light.range)));
    float cone = square(saturate(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset));
    return light.intensity * (window * cone / square(light_distance));
}

#endif
