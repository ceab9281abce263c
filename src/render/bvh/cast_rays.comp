#version 460
// One thread a ray of the caller's: describes what it hits.
#include "render/bvh/hits.glsl"
#include "render/scene/arrays.glsl"

KERNEL_ARGS(gpu_cast_args);
layout(local_size_x = GROUP_SIZE) in;

gpu_scene traced_scene() {
    return args.scene;
}
float alpha_threshold(uint draw, uint element) {
    return 0.499999;
}

// `world` counts from the cast's first. The direction is zero if the ray is not sound.
Ray ray_at(uint world, uint index) {
    uint row = args.world_rows.at[world];
    vec3 origin = read_vec3(item_of(args.origins, world * args.origin_world_step + index, uint64_t(args.worlds)));
    vec3 direction =
        read_vec3(item_of(args.directions, world * args.direction_world_step + index, uint64_t(args.worlds)));
    if (!is_given(args.origins)) origin = vec3(0);
    bool is_sound = is_finite(origin) && is_finite(direction);
    if (args.mount == NO_INDEX) {
        origin += args.worlds.at[row].array_origin;
    } else {
        uint mount = args.mount + world * args.mount_step;
        gpu_instance instance = args.scene.instances.at[mount];
        origin = to_world(instance, origin) +
                 difference(args.worlds.at[args.sources.at[mount].world].origin, args.worlds.at[row].origin);
        direction = linear_part(instance.rows) * unit_or(direction, vec3(0));
        is_sound = is_sound && (instance.flags & INSTANCE_INVALID) == 0u;
    }
    return Ray(origin, is_sound ? unit_or(direction, vec3(0)) : vec3(0), args.t_min, args.t_max,
               args.culls_backs != 0u ? RAY_CULLS_BACKS : 0u);
}

void cast_ray(uint index) {
    uint world = index / args.rays_each;
    Tlases tlas = tlas_pointer(Tlases(args.tlases), args.world_rows.at[world]);
    Ray ray = ray_at(world, index % args.rays_each);
    RayHit hit = NO_HIT;
    if (ray.direction != vec3(0)) hit = closest_hit(tlas, ray);
    uvec4 place = uvec4(0x7f800000u, 0, 0, 0), ids = uvec4(0);
    if (hit.draw != NO_INDEX) {
        Element element = element_at(tlas, hit);
        gpu_instance instance = args.scene.instances.at[element.instance];
        mat3 corners = corners_in_mesh(element);
        mat2x3 edges = linear_part(instance.rows) * mat2x3(corners[1] - corners[0], corners[2] - corners[0]);
        vec3 normal = unit_or(cross(edges[0], edges[1]), -ray.direction),
             to_corner = to_world(instance, corners[0]) - ray.origin;
        float distance = clamp(dot(to_corner + edges * hit.barycentrics, ray.direction), ray.t_min, ray.t_max);
        place = floatBitsToUint(vec4(distance, faceforward(normal, ray.direction, normal)));
        ids = uvec4(element.instance + 1u,
                    material_pointer(args.scene, material_index(element.primitive, instance)).at[0].id + 1u,
                    element.primitive.at[0].element_indices.at[element.index] + 1u, instance.segment);
    }
    WordQuads target = WordQuads(uint64_t(args.hits) + 32ul * uint64_t(index));
    target.at[0] = place;
    target.at[1] = ids;
}

void main() {
    FOR_EACH_THREAD(i, args.ray_count) cast_ray(args.first_ray + i);
}
