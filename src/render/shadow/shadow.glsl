// How much of a light reaches a point, from the shadow maps.
#ifndef TUFF_RENDER_SHADOW_GLSL
#define TUFF_RENDER_SHADOW_GLSL

#include "render/shared/geometry.glsl"

// The filter reaches 1.5 texels each way. A point lifted by its diagonal cannot be shadowed by its own plane.
const float FILTER_REACH = 2.2;

// xy in texels, and the depth, of a point lifted off its surface towards the light.
vec3 lifted_into_map(gpu_slice slice, vec3 position, vec3 face_normal, vec3 to_light) {
    float texel = pixel_size(slice, to_view(slice, position).z), cosine = dot(face_normal, to_light);
    float lift = texel * (FILTER_REACH * sqrt(max(1.0 - cosine * cosine, 0.0)) + 0.5) + 2e-6 * largest(abs(position));
    vec4 p = project(slice, to_view(slice, position + face_normal * lift));
    return vec3(p.xy / p.w, p.z * (1.0 - 4e-6));
}

float filtered_light(gpu_shadow_maps maps, uint map, vec3 at) {
    ivec2 middle = ivec2(floor(at.xy));
    vec3 weights_x = spline_weights(at.x - float(middle.x) - 0.5), weights_y = spline_weights(at.y - float(middle.y) - 0.5);
    uint key = depth_key(max(at.z, 0.0));
    float hidden = 0.0;
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            uvec2 texel = uvec2(clamp(middle + ivec2(x, y) - 1, 0, int(maps.size) - 1));
            if (maps.keys.at[pixel_index(uvec2(maps.size), map, texel)] > key) hidden += weights_x[x] * weights_y[y];
        }
    }
    return max(1.0 - hidden, 0.0);
}

// Cascades run from wide to narrow, and the narrowest that holds the point is used.
uint cascade_for(gpu_shadow_maps maps, gpu_light light, vec3 position) {
    uint first = light.shadow * maps.cascades, map = first + maps.cascades - 1u;
    for (; map > first; map--) {
        gpu_slice slice = maps.slices.at[map];
        vec2 from_middle = project(slice, to_view(slice, position)).xy - 0.5 * float(maps.size);
        if (max(abs(from_middle.x), abs(from_middle.y)) < 0.5 * float(maps.size) - 2.0 * FILTER_REACH - 1.0) break;
    }
    return map;
}

// Faces are in the order +X, -X, +Y, -Y, +Z, -Z.
uint face_for(gpu_light light, vec3 to_light) {
    if (light.shadow_faces == 1u) return light.shadow;
    vec3 size = abs(to_light);
    uint axis = size.x >= max(size.y, size.z) ? 0u : size.y >= size.z ? 1u : 2u;
    return light.shadow + 2u * axis + uint(to_light[axis] > 0.0);
}

// `face_normal` belongs to the side that receives the light.
float unshadowed_share(gpu_lighting lighting, gpu_light light, vec3 position, vec3 face_normal, vec3 to_light) {
    bool is_directional = light.kind == LIGHT_DIRECTIONAL;
    gpu_shadow_maps maps = is_directional ? lighting.directional_shadows : lighting.local_shadows;
    if (is_null(maps.slices)) return 1.0;
    uint map = is_directional ? cascade_for(maps, light, position) : face_for(light, to_light);
    return filtered_light(maps, map, lifted_into_map(maps.slices.at[map], position, face_normal, to_light));
}

#endif
