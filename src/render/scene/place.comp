#version 460
// One thread an instance: applies the request's GPU arrays to it, and grows its world's bounds.
#include "render/scene/arrays.glsl"

KERNEL_ARGS(gpu_place_args);
TUFF_POINTER_ALIGNED(PlacedInstances, gpu_instance, 16);
layout(local_size_x = GROUP_SIZE) in;

// A pose may not take an instance so far that squares of lengths overflow.
const float MAX_COORDINATE = 1e18;

struct Placing {
    gpu_instance instance;
    vec3 anchor, box_shift;
    bool is_valid;
};

void apply_pose(inout Placing p, gpu_instance_source source, mat4x3 pose, bool keeps_transform) {
    mat3 m = keeps_transform ? mat3(pose) * linear_part(p.instance.rows) : mat3(pose);
    p.anchor = keeps_transform ? pose * vec4(p.anchor, 1) : pose[3];
    if (!keeps_transform) {
        p.box_shift = source.instance.pivot;
        p.instance.pivot = vec3(0);
    }
    vec3 offset = p.anchor + args.worlds.at[source.world].array_origin;
    for (int row = 0; row < 3; row++) p.instance.rows[row] = vec4(m[0][row], m[1][row], m[2][row], offset[row]);
    float orientation = dot(unit_or(m[0], vec3(0)), cross(unit_or(m[1], vec3(0)), unit_or(m[2], vec3(0))));
    p.instance.flags = (p.instance.flags & ~INSTANCE_MIRRORED) | (orientation < 0.0 ? INSTANCE_MIRRORED : 0u);
}

void apply_update(inout Placing p, gpu_instance_source source, gpu_instance_update update, uint item) {
    uint64_t harmless = uint64_t(args.sources);
    mat4x3 pose;
    if (is_given(update.poses.values)) {
        if (read_pose(update.poses, item, harmless, pose))
            apply_pose(p, source, pose, update.keeps_transform != 0u);
        else
            p.is_valid = false;
    }
    vec4 color = read_vec4(item_of(update.colors, item, harmless));
    if (is_given(update.colors)) {
        p.instance.color = color;
        p.instance.flags |= INSTANCE_HAS_COLOR;
        p.is_valid = p.is_valid && is_finite(color);
    }
    float visible = item_of(update.visible, item, harmless).at[0];
    if (is_given(update.visible)) {
        if (visible == 0.0) p.instance.flags |= INSTANCE_HIDDEN;
        p.is_valid = p.is_valid && is_finite(vec3(visible));
    }
}

// Looking first leaves few atomics, even where a world has millions of instances.
void grow_bounds(uint world, vec3 low, vec3 high) {
    gpu_world_bounds seen = args.bounds.at[world];
    for (int i = 0; i < 3; i++) {
        if (bound_key(-low[i]) > seen.low[i]) atomicMax(args.bounds.at[world].low[i], bound_key(-low[i]));
        if (bound_key(high[i]) > seen.high[i]) atomicMax(args.bounds.at[world].high[i], bound_key(high[i]));
    }
}

void place(uint index) {
    gpu_instance_source source = args.sources.at[index];
    Placing p = Placing(source.instance, source.anchor, vec3(0), true);
    bool is_updated = false;
    if (args.update_count > 0u) {
        uint i = 0u;
        do {
            uint offset = index - args.updates.at[i].first_instance;
            if (offset >= args.updates.at[i].instance_count) continue;
            apply_update(p, source, args.updates.at[i], offset / args.updates.at[i].instances_each);
            is_updated = true;
        } while (++i < args.update_count);
    }
    bool has_box = source.low.x <= source.high.x;
    source.low += p.box_shift;
    source.high += p.box_shift;
    mat2x3 box = instance_box(p.instance, source);
    vec3 far_corner = abs(box[0]) + abs(box[1]);
    if (is_updated && !(p.is_valid && is_finite(far_corner) && largest(far_corner) <= MAX_COORDINATE)) {
        report_invalid(Report(args.report));
        p.instance = source.instance;
        p.instance.flags |= INSTANCE_HIDDEN | INSTANCE_INVALID;
    }
    PlacedInstances(args.placed).at[index] = p.instance;
    if (has_box && (p.instance.flags & INSTANCE_HIDDEN) == 0u)
        grow_bounds(source.world, box[0] - box[1], box[0] + box[1]);
}

void main() {
    FOR_EACH_THREAD(index, args.instance_count) place(index);
}
