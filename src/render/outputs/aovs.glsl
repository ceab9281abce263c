// The value of each AOV. outputs/aov_table.c has their names and types. The including shader's `args.aovs` are their
// gpu_aov_targets, which no function takes: a copy of that would go to memory. It defines POSSIBLE_AOVS, as a bit
// for each that it can store.
#ifndef TUFF_RENDER_OUTPUTS_AOVS_GLSL
#define TUFF_RENDER_OUTPUTS_AOVS_GLSL

#include "render/material/material.glsl"
#include "render/outputs/args.h"

const uint WANTED_AOVS = VARIANT >> AOV_VARIANT_SHIFT &POSSIBLE_AOVS;

// The bits of each AOV's channels.
uvec3 aov_values[AOV_COUNT];

uvec3 channels(uint value) {
    return uvec3(value, 0, 0);
}
uvec3 channels(float value) {
    return channels(floatBitsToUint(value));
}
uvec3 channels(vec2 value) {
    return uvec3(floatBitsToUint(value), 0);
}
uvec3 channels(vec3 value) {
    return floatBitsToUint(value);
}

#define is_wanted(aov) ((WANTED_AOVS >> aov & 1u) != 0u)
#define is_cheap(aov) ((CHEAP_AOVS >> aov & 1u) != 0u)

// A loop that a compiler did not unroll would put the values in memory, which is five times as slow.
#define FOR_EACH_AOV(DO)                                                                                               \
    DO(0);                                                                                                             \
    DO(1);                                                                                                             \
    DO(2);                                                                                                             \
    DO(3);                                                                                                             \
    DO(4);                                                                                                             \
    DO(5);                                                                                                             \
    DO(6);                                                                                                             \
    DO(7);                                                                                                             \
    DO(8);                                                                                                             \
    DO(9);                                                                                                             \
    DO(10);                                                                                                            \
    DO(11);                                                                                                            \
    DO(12);                                                                                                            \
    DO(13);                                                                                                            \
    DO(14)

vec3 point_among(ReadVec3s positions, Fragment fragment) {
    mat3 p = CORNER_VALUES(mat3, positions, fragment.element.vertices);
    return p[0] + mat2x3(p[1] - p[0], p[2] - p[0]) * fragment.hit.weights.yz;
}

// The corners are placed before they are mixed, which keeps a mesh exact that lies far from its own origin.
vec3 point_in_world(gpu_instance instance, ReadVec3s positions, Fragment fragment) {
    mat3 p = CORNER_VALUES(mat3, positions, fragment.element.vertices);
    return to_world(instance, p[0]) +
           linear_part(instance.rows) * (mat2x3(p[1] - p[0], p[2] - p[0]) * fragment.hit.weights.yz);
}

// Both ends are projected alike, so that what is still has no flow at all. Nor has a point that had no image.
vec2 flow_of(gpu_batch batch, uint view, Fragment fragment) {
    gpu_primitive primitive = fragment.element.primitive.at[0];
    gpu_instance instance = batch.scene.instances.at[fragment.element.instance];
    bool was_there = fragment.element.instance < args.aovs.previous_instance_count;
    gpu_instance old =
        Instances(was_there ? args.aovs.previous_instances : batch.scene.instances).at[fragment.element.instance];
    if (old.serial != instance.serial || (old.flags & INSTANCE_INVALID) != 0u) old = instance;
    gpu_view now = batch.views.at[view],
             before = Views(view < args.aovs.previous_view_count ? args.aovs.previous_views : batch.views).at[view];

    vec3 point = point_in_world(instance, primitive.positions, fragment);
    vec3 old_point = point_in_world(
        old, old.pose_version != instance.pose_version ? primitive.previous_positions : primitive.positions, fragment);
    old_point += (old.origin - instance.origin) + difference(now.origin, before.origin);
    vec4 here = project_through(now.lens, now.slice, to_view(now.slice, point));
    vec4 there = project_through(before.lens, before.slice, to_view(before.slice, old_point));
    precise vec2 flow = there.xy / there.w - here.xy / here.w;
    return there.w > 0.0 && here.w > 0.0 && is_finite(flow.xyxy) ? flow : vec2(0);
}

// As tuff_camera_matrices has it.
float depth_buffer_value(gpu_view view, float depth) {
    float near = view.clip_planes.x > 0.0 || is_orthographic(view.slice) ? view.clip_planes.x : view.slice.near;
    float far = view.clip_planes.y > 0.0 ? view.clip_planes.y : FARTHEST;
    float fraction = view.clip_planes.y > 0.0 ? (far - depth) / (far - near) : 1.0;
    return saturate(is_orthographic(view.slice) ? fraction : near / depth * fraction);
}

const uint MATERIAL_AOVS = 1u << AOV_NORMAL | 1u << AOV_ALBEDO | 1u << AOV_CAMERA_NORMAL | 1u << AOV_METALLIC_ROUGHNESS;

#define FIND_AOV(aov, value)                                                                                           \
    if (is_wanted(aov)) aov_values[aov] = channels(value)

void find_aovs(gpu_batch batch, gpu_slice slice, uvec2 pixel, Fragment fragment) {
    Element element = fragment.element;
    gpu_far_point origin = batch.views.at[slice.view].origin;
    Material m;
    if ((WANTED_AOVS & MATERIAL_AOVS) != 0u)
        m = material_at(batch.scene, fragment.surface, (slice.flags & SLICE_DOUBLE_SIDED) != 0u);
    FIND_AOV(AOV_DEPTH, has_lens(slice) ? fragment.hit.depth * lens_ray(slice, ivec2(pixel)).z : fragment.hit.depth);
    FIND_AOV(AOV_NORMAL, m.normal);
    FIND_AOV(AOV_INSTANCE, element.instance + 1u);
    FIND_AOV(AOV_MATERIAL, material_pointer(batch.scene, fragment.surface.material).at[0].id + 1u);
    FIND_AOV(AOV_ALBEDO, m.base_color);
    FIND_AOV(AOV_POSITION, fragment.surface.position + origin.low + origin.high);
    FIND_AOV(AOV_CAMERA_NORMAL, linear_part(slice.rows) * m.normal * vec3(1, -1, -1));
    FIND_AOV(AOV_METALLIC_ROUGHNESS, vec2(m.metallic, m.roughness));
    FIND_AOV(AOV_UV, interpolate(corner_uvs(element), fragment.hit.weights).xy);
    FIND_AOV(AOV_TRIANGLE, element.primitive.at[0].element_indices.at[element.index] + 1u);
    FIND_AOV(AOV_BARYCENTRIC, fragment.hit.weights.yz);
    FIND_AOV(AOV_OBJECT_POSITION, point_among(ReadVec3s(element.primitive.at[0].rest_positions), fragment));
    FIND_AOV(AOV_SEGMENT, batch.scene.instances.at[element.instance].segment);
    FIND_AOV(AOV_FLOW, flow_of(batch, slice.view, fragment));
    FIND_AOV(AOV_DEPTH_BUFFER, depth_buffer_value(batch.views.at[slice.view], fragment.hit.depth));
}

#define ZERO_AOV(aov) aov_values[aov] = uvec3(0)
void find_empty_aovs() {
    FOR_EACH_AOV(ZERO_AOV);
}

// Those have one channel each.
#define STORE_CHEAP_AOV(aov)                                                                                           \
    if (is_wanted(aov) && is_cheap(aov)) args.aovs.pixels[aov].at[place] = aov_values[aov].x
void store_cheap_aovs(uint place) {
    FOR_EACH_AOV(STORE_CHEAP_AOV);
}

#endif
