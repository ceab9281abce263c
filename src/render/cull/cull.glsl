// Tests that decide whether a sphere of geometry can change a pixel. Each leaves room for rounding and snapping.
#ifndef TUFF_RENDER_CULL_GLSL
#define TUFF_RENDER_CULL_GLSL

#include "render/material/maps.glsl"
#include "render/raster/samples.glsl"

const uint COUNTED_MASK = (1u << COUNT_SHIFT) - 1u;

uint draw_shape(uint flags) {
    return flags >> DRAW_SHAPE_SHIFT;
}
bool draw_has_lens(uint flags) {
    return has_feature(FEATURE_LENSES) && (flags & DRAW_HAS_LENS) != 0u;
}

// The members of a visible draw that say where it is. `precise` gives instances with one transform the same bits.
gpu_visible_draw place_draw(gpu_slice slice, gpu_instance instance) {
    gpu_visible_draw draw;
    for (int i = 0; i < 3; i++) {
        precise vec4 row = fma(slice.rows[i].xxxx, instance.rows[0],
                               fma(slice.rows[i].yyyy, instance.rows[1],
                                   fma(slice.rows[i].zzzz, instance.rows[2], vec4(0, 0, 0, slice.rows[i].w))));
        draw.rows[i] = row;
    }
    draw.pivot = instance.pivot;
    mat3 m = linear_part(draw.rows);
    float scale = max(largest(max(abs(m[0]), max(abs(m[1]), abs(m[2])))), 1e-37);
    m *= 1.0 / scale;
    // Gershgorin's bound on the largest stretch, which is exact without shear.
    mat3 metric = transpose(m) * m;
    draw.stretch = scale * sqrt(largest(abs(metric[0]) + abs(metric[1]) + abs(metric[2]))) * 1.0001;
    vec3 translation = vec3(draw.rows[0].w, draw.rows[1].w, draw.rows[2].w);
    draw.rounding = 1e-6 * (largest(abs(translation)) + largest(abs(slice.eye)));
    draw.eye = (is_orthographic(slice) ? vec3(0, 0, 1) : -translation / scale) * cofactors(m) / determinant(m);
    return draw;
}

vec3 draw_to_view(gpu_visible_draw draw, vec3 position) {
    precise vec3 local = position - draw.pivot;
    return transform_point(draw.rows, local);
}

vec4 sphere_in_view(gpu_visible_draw draw, vec3 center, float radius) {
    return vec4(draw_to_view(draw, center),
                (radius + 2e-6 * largest(abs(center - draw.pivot))) * draw.stretch + draw.rounding);
}

// Lines and points light pixels up to one away.
float pixel_margin(uint shape) {
    return shape == SHAPE_TRIANGLES ? 1.0 / 64.0 : 1.0;
}

bool is_in_front(gpu_slice slice, vec4 sphere) {
    return sphere.z - sphere.w > slice.near;
}

// The corners of a rectangle around a sphere in front of the eye, where the pixels' centres are whole numbers.
vec4 sphere_rectangle(gpu_slice slice, vec4 sphere, float margin) {
    vec2 low = sphere.xy - sphere.w, high = sphere.xy + sphere.w;
    if (!is_orthographic(slice)) {
        // The slopes of the tangents from the eye.
        vec2 center = sphere.xy / sphere.z;
        float radius = sphere.w / sphere.z, scale = 1.0 / max((1.0 - radius) * (1.0 + radius), 1e-9);
        vec2 spread = radius * sqrt(center * center + (1.0 - radius) * (1.0 + radius));
        spread += 1e-6 * (spread + abs(center));
        low = (center - spread) * scale;
        high = (center + spread) * scale;
    }
    return vec4(low * slice.focal + slice.center - 0.5 - margin, high * slice.focal + slice.center - 0.5 + margin);
}

// The first and last pixels in a rectangle.
ivec4 pixels_within(uvec2 size, vec4 rectangle) {
    return ivec4(clamp(ceil(rectangle.xy), vec2(0), vec2(size)), clamp(floor(rectangle.zw), vec2(-1), vec2(size - 1u)));
}

// The first and last pixels whose sample `i` lies in a rectangle.
ivec4 samples_within(uvec2 size, vec4 rectangle, uint i) {
    return pixels_within(size, rectangle - vec4(sample_offset(i).xyxy) / float(PIXEL));
}

bool is_empty(ivec4 box) {
    return box.x > box.z || box.y > box.w;
}

bool is_within_lens(gpu_lens lens, gpu_slice slice, vec4 sphere) {
    float center_distance = safe_length(sphere.xyz);
    if (center_distance - sphere.w > slice.far || center_distance + sphere.w < slice.near) return false;
    return center_distance <= sphere.w ||
           angle_from_axis(sphere.xyz / center_distance) - asin(sphere.w / center_distance) < lens.max_angle + 0.01;
}

bool is_in_view(gpu_batch batch, gpu_slice slice, vec4 sphere, float margin) {
    if (has_lens(slice)) return is_within_lens(batch.views.at[slice.view].lens, slice, sphere);
    if (!is_in_front(slice, sphere))
        return sphere_touches_rectangle(slice, sphere.xyz, sphere.w, vec2(-1), vec2(slice.size + 1u));
    vec4 rectangle = sphere_rectangle(slice, sphere, margin);
    bool covers_any = false;
    [[unroll]] for (uint i = 0u; i < SAMPLE_COUNT; i++)
        covers_any = covers_any || !is_empty(samples_within(slice.size, rectangle, i));
    return covers_any && sphere.z - sphere.w <= slice.far;
}

// The direction from the eye to a point of a mesh, in the mesh's space, where facing does not depend on scale. It is
// not finite for a mesh that is pressed flat.
vec3 sight_in_mesh(gpu_visible_draw draw, vec3 position) {
    return (draw.flags & DRAW_ORTHOGRAPHIC) != 0u ? draw.eye : position - draw.pivot - draw.eye;
}

// How clearly a triangle must face away for a cone to cull it. The rasteriser never draws one half as clear, even if
// snapping turns it over.
const float CONE_MARGIN = 0.02;

bool faces_away(gpu_visible_draw draw, gpu_meshlet meshlet) {
    if (meshlet.cone_cutoff >= 1.0 || (draw.flags & DRAW_SHOWS_BACKS) != 0u) return false;
    vec3 sight = sight_in_mesh(draw, meshlet.center);
    float spread = (draw.flags & DRAW_ORTHOGRAPHIC) != 0u ? 0.0 : meshlet.radius * (1.0 + CONE_MARGIN);
    float sight_length = length(sight);
    return sight_length > 1e-18 &&
           dot(sight, meshlet.cone_axis) > (meshlet.cone_cutoff + CONE_MARGIN) * sight_length + spread;
}

#endif
