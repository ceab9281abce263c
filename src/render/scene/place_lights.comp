#version 460
// One thread a world: applies the request's GPU arrays to its own lights.
#include "render/scene/arrays.glsl"

KERNEL_ARGS(gpu_place_lights_args);
layout(local_size_x = GROUP_SIZE) in;

void apply_update(gpu_world world, gpu_light_update update, uint item) {
    gpu_light light = args.lights.at[world.lights.first + update.light];
    uint64_t harmless = uint64_t(args.lights);
    vec3 position = read_vec3(item_of(update.positions, item, harmless));
    vec3 direction = read_vec3(item_of(update.directions, item, harmless)),
         color = read_vec3(item_of(update.colors, item, harmless));
    bool is_valid = true;
    if (is_given(update.positions)) {
        light.position = world.origin.high;
        light.position_low = world.origin.low + (world.array_origin + position);
        is_valid = is_finite(position);
    }
    if (is_given(update.directions)) {
        light.direction = unit_or(direction, vec3(0));
        is_valid = is_valid && is_finite(direction) && (light.kind == LIGHT_POINT || light.direction != vec3(0));
    }
    if (is_given(update.colors)) {
        light.intensity = max(color, 0.0);
        is_valid = is_valid && is_finite(color);
    }
    if (!is_valid) {
        report_invalid(Report(args.report));
        light = args.lights.at[world.lights.first + update.light];
        light.intensity = vec3(0);
    }
    ChangedLights(args.lights).at[world.lights.first + update.light] = light;
}

void main() {
    FOR_EACH_THREAD(row, args.world_count) {
        gpu_world world = args.worlds.at[row];
        uint i = 0u;
        do {
            gpu_light_update update = args.updates.at[i];
            uint item = args.world_ids.at[row] - update.first_world;
            if (item < update.count && update.light < world.lights.count) apply_update(world, update, item);
        } while (++i < args.update_count);
    }
}
