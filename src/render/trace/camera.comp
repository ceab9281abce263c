#version 460
// One thread a path: its camera ray, which ends where the rasteriser found something.
#include "render/trace/paths.glsl"

layout(local_size_x = GROUP_SIZE) in;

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
            reach = min(key_depth(args.visibility.at[path].y) * 1.000002 / dot(direction, slice.rows[2].xyz), 1e38);
        vec3 origin = slice.eye + direction_to_world(slice, unproject(slice, position, 0.0));
        store_ray(Rays(args.rays), i, gpu_ray(origin, reach, direction, path, vec3(1), 0.0, args.first_state, 0u, uvec2(0)));
    }
}
