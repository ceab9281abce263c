// Tests that decide whether a sphere of geometry can change a pixel. Each leaves room for rounding and snapping.
#ifndef TUFF_RENDER_CULL_GLSL
#define TUFF_RENDER_CULL_GLSL

#include "render/material/maps.glsl"

// A sphere in view space.
vec4 sphere_in_view(gpu_slice slice, gpu_instance instance, vec3 center, float radius) {
    mat3 m = linear_part(instance.rows), metric = transpose(m) * m;
    // Gershgorin's bound on the largest stretch, which is exact without shear.
    float stretch = sqrt(largest(abs(metric[0]) + abs(metric[1]) + abs(metric[2])));
    vec3 world = to_world(instance, center), view = to_view(slice, world);
    float rounding = 1e-6 * (stretch * largest(abs(center - instance.pivot)) + largest(abs(world)) + largest(abs(view)));
    return vec4(view, radius * stretch * 1.0001 + rounding);
}

// Lines and points light pixels up to one away.
float pixel_margin(Primitives primitive) { return primitive.at[0].shape == SHAPE_TRIANGLES ? 1.0 / 64.0 : 1.0; }

bool is_in_front(gpu_slice slice, vec4 sphere) { return sphere.z - sphere.w > slice.near; }

// The first and last pixels whose samples a sphere in front of the eye may cover.
ivec4 covered_pixels(gpu_slice slice, uvec2 size, vec4 sphere, float margin) {
    vec2 low = sphere.xy - sphere.w, high = sphere.xy + sphere.w;
    if (slice.orthographic == 0u) {
        vec2 inverse_depths = 1.0 / vec2(sphere.z - sphere.w, sphere.z + sphere.w);
        low = min(low * inverse_depths.x, low * inverse_depths.y);
        high = max(high * inverse_depths.x, high * inverse_depths.y);
    }
    return ivec4(clamp(ceil(low * slice.focal + slice.center - 0.5 - margin), vec2(0), vec2(size)),
                 clamp(floor(high * slice.focal + slice.center - 0.5 + margin), vec2(-1), vec2(size - 1u)));
}

bool is_in_view(gpu_slice slice, uvec2 size, vec4 sphere, float margin) {
    if (!sphere_touches_rectangle(slice, sphere.xyz, sphere.w, vec2(-1), vec2(size + 1u))) return false;
    if (!is_in_front(slice, sphere)) return true;
    ivec4 pixels = covered_pixels(slice, size, sphere, margin);
    return all(lessThanEqual(pixels.xy, pixels.zw));
}

// The direction from the eye to a point of a mesh, in the mesh's space, where facing does not depend on scale.
vec3 sight_in_mesh(gpu_slice slice, gpu_instance instance, vec3 position) {
    mat3 m = linear_part(instance.rows), scaled_inverse = transpose(cofactors(m));
    vec3 sight = slice.orthographic != 0u ? slice.rows[2].xyz : to_world(instance, position) - slice.eye;
    return scaled_inverse * sight / dot(m[0], cross(m[1], m[2]));
}

// How clearly a triangle must face away for a cone to cull it. The rasteriser never draws one half as clear, even if
// snapping turns it over.
const float CONE_MARGIN = 0.02;

bool faces_away(gpu_slice slice, gpu_instance instance, gpu_meshlet meshlet) {
    if (meshlet.cone_cutoff >= 1.0) return false;
    vec3 sight = sight_in_mesh(slice, instance, meshlet.center);
    float spread = slice.orthographic != 0u ? 0.0 : meshlet.radius * (1.0 + CONE_MARGIN);
    return dot(sight, meshlet.cone_axis) > (meshlet.cone_cutoff + CONE_MARGIN) * length(sight) + spread;
}

// Shadows fall from both sides of any surface.
bool draws_back_faces(gpu_scene scene, Primitives primitive) {
    return (VARIANT & TARGET_MASK) == TARGET_SHADOW ||
           has_flag(material_pointer(scene, primitive.at[0].material), MATERIAL_DOUBLE_SIDED);
}

#endif
