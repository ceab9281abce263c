#version 460
// One thread a path: its camera ray, which ends where the rasteriser found something.
#include "render/trace/paths.glsl"

layout(local_size_x = GROUP_SIZE) in;

// A decal on a rasterised triangle is within reach, and a triangle under a line is not.
float rasterised_depth(gpu_slice slice, uvec2 pixel, uvec2 fragment) {
    Element element = find_element(args.batch.scene, slice, fragment.x);
    if (element.primitive.at[0].shape != SHAPE_TRIANGLES) return key_depth(fragment.y) * (1.0 - SAME_DEPTH);
    if (is_null(args.hits)) return key_depth(fragment.y);
    mat3 corners = corners_in_view(slice, corners_in_world(element, args.batch.scene.instances.at[element.instance]));
    return hit_element(slice, true, corners, pixel).depth * (1.0 + SAME_DEPTH);
}

void main() {
    if (gl_GlobalInvocationID.x == 0u) {
        args.wave.at[0].rays[QUEUE_PATHS] = uvec4(args.path_count, 1, 1, 0);
        args.wave.at[0].groups = uvec4(gl_NumWorkGroups.x, 1, 1, 0);
    }
    FOR_EACH_THREAD(i, args.path_count) {
        uint path = args.first_path + i;
        Sample own = sample_of(path);
        gpu_slice slice = args.batch.slices.at[own.slice];
        vec2 position = vec2(own.pixel) + 0.5;
        vec3 direction = ray_direction(slice, position);
        float reach = FARTHEST;
        if (!is_null(args.visibility) && args.visibility.at[path].y != 0u)
            reach = min(rasterised_depth(slice, own.pixel, args.visibility.at[path]) / dot(direction, slice.rows[2].xyz), 1e38);
        vec3 origin = slice.eye + direction_to_world(slice, unproject(slice, position, 0.0));
        store_ray(Rays(args.rays), i, gpu_ray(origin, reach, direction, path, vec3(1), 0.0, args.first_state, uvec3(0)));
    }
}
