#version 460
// One thread a view: puts its camera in its world.
#include "render/views/args.h"
#include "render/views/slice.glsl"

KERNEL_ARGS(gpu_view_args);
TUFF_POINTER_ALIGNED(NewViews, gpu_view, 16);
layout(local_size_x = GROUP_SIZE) in;

// Keeps the direction of sight, and drops scale and shear. False if too little is left.
bool make_orthonormal(inout mat3 axes) {
    vec3 forward = unit_or(axes[2], vec3(0)), right = unit_or(cross(unit_or(axes[1], vec3(0)), forward), vec3(0));
    axes = mat3(right, cross(forward, right), forward);
    return right != vec3(0);
}

// False if the GPU arrays gave it no valid place.
bool place_camera(gpu_camera camera, uint index, gpu_view_world seen, gpu_world world, inout gpu_slice slice) {
    mat3 axes = mat3(camera.axes[0], camera.axes[1], camera.axes[2]);
    bool is_mounted = camera.mount != NO_INDEX, is_valid = true;
    vec3 eye = is_mounted ? camera.eye.high : difference(camera.eye, world.origin);
    if (is_given(args.poses.values)) {
        mat4x3 pose;
        is_valid = read_pose(args.poses, index, uint64_t(args.worlds), pose);
        axes = args.has_opengl_axes != 0u ? mat3(pose[0], -pose[1], -pose[2]) : mat3(pose);
        eye = is_mounted ? pose[3] : pose[3] + world.array_origin;
    }
    if (is_mounted) {
        uint mount = camera.mount + seen.id * camera.mount_step;
        gpu_instance instance = args.instances.at[mount];
        axes = linear_part(instance.rows) * axes;
        eye = to_world(instance, eye) + difference(args.worlds.at[args.sources.at[mount].world].origin, world.origin);
        is_valid = is_valid && (instance.flags & INSTANCE_INVALID) == 0u;
    }
    if (is_mounted || is_given(args.poses.values))
        is_valid = make_orthonormal(axes) && is_valid && largest(abs(eye)) < 1e18;
    aim_slice(slice, is_valid ? axes : mat3(1), is_valid ? eye : vec3(0));
    return is_valid;
}

bool read_intrinsics(uint index, inout gpu_slice slice) {
    vec4 given = read_vec4(item_of(args.intrinsics, index, uint64_t(args.worlds)));
    if (!is_given(args.intrinsics)) return true;
    if (!is_finite(given) || given.x <= 0.0 || given.y <= 0.0) return false;
    slice.focal = given.xy;
    slice.center = given.zw + 0.5;
    return true;
}

// Walks outward until the image has ended or the distortion folds back.
void measure_lens(inout gpu_lens lens, gpu_slice slice) {
    const int STEPS = 512;
    float focal = max(slice.focal.x, slice.focal.y), limit = lens.model == LENS_DISTORTED ? 1.55 : PI;
    lens.max_angle = limit;
    lens.max_scale = focal;
    if (lens.model == LENS_PANORAMA) return;
    float corner = length((max(abs(slice.center), abs(vec2(slice.size) - slice.center)) + 1.0) / slice.focal);
    float step = limit / float(STEPS), radius = 0.0, scale = 1.0;
    float tangential =
        lens.model == LENS_DISTORTED ? 4.0 * (abs(lens.coefficients[2]) + abs(lens.coefficients[3])) : 0.0;
    int i = 0;
    for (float shift = 0.0; i < STEPS && radius - shift <= corner; i++) {
        float angle = float(i + 1) * step, next = lens_radius(lens, angle);
        if (!(next > radius)) break;
        float next_shift = tangential > 0.0 ? tangential * square(tan(angle)) : 0.0;
        scale = max(
            scale, max((next - radius + next_shift - shift) / step, (next + next_shift) / max(sin(angle), 0.5 * step)));
        radius = next;
        shift = next_shift;
    }
    lens.max_angle = float(max(i, 1)) * step;
    lens.max_scale = focal * scale;
}

void set_clip_planes(inout gpu_view view, gpu_camera camera) {
    bool cuts_by_z = camera.lens.model == LENS_DISTORTED;
    float far = camera.far > 0.0 ? camera.far : FARTHEST;
    view.clip_planes = vec2(camera.near, camera.far);
    view.slice.near = max(least_near_plane(view.slice, view.low, view.high), camera.near);
    view.slice.far = cuts_by_z ? FARTHEST : far;
    view.lens.axial_near = cuts_by_z ? camera.near : -FARTHEST;
    view.lens.axial_far = cuts_by_z ? far : FARTHEST;
}

gpu_environment environment_of(gpu_world world) {
    gpu_environment environment = args.environments.at[world.environment];
    vec2 turn = args.environment_rotation;
    environment.rotation = mat2(turn.x, turn.y, -turn.y, turn.x) * world.environment_rotation;
    environment.albedo_table = args.albedo_table;
    environment.linear_sampler = args.linear_sampler;
    environment.z_is_up = args.z_is_up;
    return environment;
}

void make_view(uint index) {
    gpu_camera camera = args.cameras.at[index % args.camera_count];
    gpu_view_world seen = args.view_worlds.at[index];
    gpu_world world = args.worlds.at[seen.row];
    gpu_world_bounds bounds = args.bounds.at[seen.row];
    gpu_view view;
    view.environment = environment_of(world);
    view.environment_row = world.environment;
    view.lens = camera.lens;
    view.lights = world.lights;
    view.origin = world.origin;
    view.world = seen.row;
    view.low = bounds.low.x == 0u ? vec3(1) : -bound_values(bounds.low);
    view.high = bounds.low.x == 0u ? vec3(0) : bound_values(bounds.high);

    view.slice.focal = camera.focal;
    view.slice.center = camera.center;
    view.slice.size = args.size;
    view.slice.first_pixel = 0u;
    view.slice.flags = camera.flags;
    view.slice.draws = world.draws;
    view.slice.draw_count = world.draw_count;
    view.slice.meshlet_count = world.meshlet_count;
    view.slice.rays = ReadVec4s(0ul);
    view.slice.view = index;
    bool is_valid = place_camera(camera, index % args.item_count, seen, world, view.slice);
    if (!read_intrinsics(index % args.item_count, view.slice) || !is_valid) {
        report_invalid(Report(args.report));
        view.slice.draw_count = view.slice.meshlet_count = 0u;
    }
    if (camera.lens.model != LENS_PINHOLE) measure_lens(view.lens, view.slice);
    set_clip_planes(view, camera);
    NewViews(args.views).at[index] = view;
}

void main() {
    FOR_EACH_THREAD(index, args.view_count) make_view(index);
}
