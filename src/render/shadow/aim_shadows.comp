#version 460
// One group for each view, and one thread for each of its lights: aims the view's cascades, and if the view is the
// first of its run, the maps of the whole world. A map depends on its own view and world alone, so it is the same in
// any batch.
#include "render/shade/lights.glsl"
#include "render/shadow/args.h"
#include "render/views/slice.glsl"

KERNEL_ARGS(gpu_shadow_args);
TUFF_POINTER_ALIGNED(NewSlices, gpu_slice, 16);
layout(local_size_x = GROUP_SIZE) in;

const float CASCADE_RATIO = 4.0;
const float BORDER = 6.0; // texels, for the filter and the normal offset
const uint MOST_DRAWS_TO_CHECK = 1024u;

shared uint view_level;

// Columns: right, down, forward.
mat3 axes_along(vec3 forward) {
    vec3 right = normalize(cross(forward, abs(forward.y) < 0.9 ? vec3(0, 1, 0) : vec3(0, 0, 1)));
    return mat3(right, cross(forward, right), forward);
}

void leave_unused(uint map) {
    NewSlices(args.maps.slices).at[map].size = uvec2(0);
    NewSlices(args.maps.slices).at[map].draw_count = 0u;
    NewSlices(args.maps.slices).at[map].meshlet_count = 0u;
}

// `middle` is what the map is centred on, in units of the focal length.
void write_map(gpu_view view, uint map, uint first_texel, uint size, mat3 axes, vec3 eye, float focal, vec2 middle,
               uint flags) {
    gpu_slice slice = view.slice;
    aim_slice(slice, axes, eye);
    slice.focal = vec2(focal);
    slice.center = 0.5 * float(size) - round(middle * focal);
    slice.size = uvec2(size);
    slice.first_pixel = first_texel;
    slice.flags = flags | SLICE_DOUBLE_SIDED;
    slice.near = least_near_plane(slice, view.low, view.high);
    slice.far = FARTHEST;
    // A view that is invalid has no draws, but others may share its maps.
    slice.draw_count = args.worlds.at[view.world].draw_count;
    slice.meshlet_count = args.worlds.at[view.world].meshlet_count;
    NewSlices(args.maps.slices).at[map] = slice;
}

float wider_side(mat2x3 box) {
    return max(box[1].x - box[0].x, box[1].y - box[0].y);
}

// Few sizes, and whole texels, keep edges still while things move.
float rounded_side(float side) {
    return exp2(ceil(4.0 * log2(side)) / 4.0);
}

// `whole` and `part` are along the sun's axes.
void write_sun_map(gpu_view view, uint map, uint first_texel, uint size, mat3 axes, mat2x3 whole, mat2x3 part) {
    float diagonal = safe_length(whole[1] - whole[0]);
    float texel = rounded_side(max(wider_side(part), 1e-6 * diagonal)) / (float(size) - 2.0 * BORDER);
    vec3 eye = vec3(round(0.5 * (part[0].xy + part[1].xy) / texel) * texel, whole[0].z - 0.01 * diagonal);
    write_map(view, map, first_texel, size, axes, axes * eye, 1.0 / texel, vec2(0), SLICE_ORTHOGRAPHIC);
}

// The box along other axes of the part of a view between two depths.
mat2x3 frustum_box(gpu_view view, mat3 axes, vec2 depths) {
    gpu_slice slice = view.slice;
    vec3 eye = slice.eye * axes;
    if (view.lens.model != LENS_PINHOLE) return mat2x3(eye - depths.y, eye + depths.y);
    mat2x3 box = mat2x3(vec3(FARTHEST), vec3(-FARTHEST));
    for (uint i = 0u; i < 8u; i++) {
        vec2 pixel = mix(vec2(-1), vec2(slice.size + 1u), bvec2(i & 1u, i & 2u));
        vec3 corner = eye + direction_to_world(slice, unproject(slice, pixel, i < 4u ? depths.x : depths.y)) * axes;
        box = mat2x3(min(box[0], corner), max(box[1], corner));
    }
    return box;
}

// The depths that a view's world lies between.
vec2 depths_in_view(gpu_view view) {
    vec2 depths = view_depths(view.slice, view.low, view.high);
    if (view.lens.model != LENS_PINHOLE)
        depths = vec2(0, safe_length(max(abs(view.low - view.slice.eye), abs(view.high - view.slice.eye))));
    return vec2(max(depths.x, view.clip_planes.x), min(depths.y, view.slice.far));
}

// How often the view's farthest depth can be divided by CASCADE_RATIO before it is known to show nothing nearer, going
// by this thread's part of the draws.
uint deepest_level(gpu_view view) {
    if (is_orthographic(view.slice)) return 0u;
    if (view.slice.draw_count > MOST_DRAWS_TO_CHECK) return MAX_CASCADES;
    mat2x3 unit = frustum_box(view, mat3(1), vec2(0, depths_in_view(view).y));
    uint level = 0u;
    for (uint i = gl_LocalInvocationID.x; i < view.slice.draw_count; i += GROUP_SIZE) {
        uint index = view.slice.draws.at[i].instance;
        gpu_instance instance = args.batch.scene.instances.at[index];
        mat2x3 box = instance_box(instance, args.sources.at[index]);
        for (; level < MAX_CASCADES && (instance.flags & INSTANCE_HIDDEN) == 0u; level++) {
            float scale = pow(CASCADE_RATIO, -float(level + 1u));
            vec3 low = mix(view.slice.eye, unit[0], scale), high = mix(view.slice.eye, unit[1], scale);
            if (any(greaterThan(max(box[0] - box[1], low), min(box[0] + box[1], high)))) break;
        }
    }
    return level;
}

// A cascade is drawn only where it has twice the detail of the map before it, and a near one only where that map's
// texels are wider than two pixels. Gives their number.
uint aim_cascades(gpu_view view, gpu_view_world seen, uint first_map, uint first_texel, mat3 axes, mat2x3 whole) {
    vec2 depths = depths_in_view(view);
    float coarser = wider_side(whole) * float(seen.cascade_size) / float(seen.sun_size);
    uint count = 0u;
    for (uint level = 0u; level <= view_level && count < MAX_CASCADES && depths.y >= depths.x;
         level++, depths.y /= CASCADE_RATIO) {
        if (level > 0u && coarser <= 2.0 * pixel_size(view.slice, depths.y) * float(seen.cascade_size)) continue;
        mat2x3 part = frustum_box(view, axes, depths);
        part = mat2x3(max(part[0], whole[0]), min(part[1], whole[1]));
        float side = wider_side(part);
        if (!(side > 0.0 && side < 0.5 * coarser)) continue;
        write_sun_map(view, first_map + count, first_texel + count * seen.cascade_size * seen.cascade_size,
                      seen.cascade_size, axes, whole, part);
        coarser = side;
        count++;
    }
    return count;
}

// The greatest x / z and y / z, within +-`limit`, of the points in front of the eye of a box that extends up to `xy`.
vec2 greatest_slopes(vec2 xy, mat2x3 box, float limit) {
    vec2 z = mix(box[1].zz, box[0].zz, greaterThan(xy, vec2(0)));
    return mix(vec2(limit), clamp(xy / z, -limit, limit), greaterThan(z, vec2(0)));
}

// From a distant light the world fills few of a face's slopes, and the map narrows to those. Faces are in the order +X,
// -X, +Y, -Y, +Z, -Z.
void aim_face(gpu_view view, gpu_light light, uint face, uint map, uint first_texel, uint size) {
    const float NARROWEST = 1e-3; // floats still tell its texels apart
    mat3 axes = axes_along(light.shadow_faces == 1u
                               ? light.direction
                               : vec3(equal(uvec3(face / 2u), uvec3(0, 1, 2))) * (face % 2u == 0u ? 1.0 : -1.0));
    mat2x3 box = box_along(axes, light.position, view.low, view.high);
    vec2 low = -greatest_slopes(-box[0].xy, box, light.cone_slope),
         high = greatest_slopes(box[1].xy, box, light.cone_slope);
    float side = min(rounded_side(max(max(high.x - low.x, high.y - low.y), NARROWEST)), 2.0 * light.cone_slope);
    if (box[1].z > 0.0)
        write_map(view, map, first_texel, size, axes, light.position, (float(size) - 2.0 * BORDER) / side,
                  0.5 * (low + high), 0u);
    else
        leave_unused(map);
}

void aim(uint place, uint thread) {
    uint view_index = args.maps.first_view + place;
    gpu_view view = args.batch.views.at[view_index];
    gpu_view_world seen = args.maps.view_worlds.at[view_index];
    uint run = seen.run - args.maps.first_run,
         sun_count = args.batch.scene.shared_lights.sun_count + view.lights.sun_count;
    uint run_start = run * args.maps.run_maps,
         view_start = args.maps.run_count * args.maps.run_maps + place * args.maps.view_maps;
    bool aims_run = args.aims_run_maps != 0u &&
                    (place == 0u || args.maps.view_worlds.at[view_index - min(place, 1u)].run != seen.run);
    bool has_maps = seen.sun_size + seen.face_size > 0u && view.low.x <= view.high.x && view.low != view.high;

    uint used = has_maps ? sun_count + args.batch.scene.shared_lights.face_count + view.lights.face_count : 0u;
    if (aims_run && thread >= used && thread < args.maps.run_maps) leave_unused(run_start + thread);
    if (thread >= (has_maps ? sun_count : 0u) && thread < args.maps.view_maps / MAX_CASCADES)
        for (uint i = 0u; i < MAX_CASCADES; i++) leave_unused(view_start + thread * MAX_CASCADES + i);
    if (!has_maps || thread >= view_light_count(args.batch, view_index)) return;

    gpu_light light = view_light(args.batch, view_index, thread);
    bool shines = largest(light.intensity) > 0.0;
    uint sun_texels = seen.sun_size * seen.sun_size;
    if (light.kind != LIGHT_DIRECTIONAL) {
        for (uint face = 0u; face < light.shadow_faces && aims_run; face++) {
            uint map = run_start + sun_count + light.shadow + face;
            uint first_texel = run * args.run_texels + sun_count * sun_texels +
                               (light.shadow + face) * seen.face_size * seen.face_size;
            if (shines)
                aim_face(view, light, face, map, first_texel, seen.face_size);
            else
                leave_unused(map);
        }
        return;
    }
    mat3 axes = axes_along(light.direction);
    mat2x3 whole = box_along(axes, vec3(0), view.low, view.high);
    if (aims_run && shines)
        write_sun_map(view, run_start + light.shadow, run * args.run_texels + light.shadow * sun_texels, seen.sun_size,
                      axes, whole, whole);
    else if (aims_run)
        leave_unused(run_start + light.shadow);
    uint first_map = view_start + light.shadow * MAX_CASCADES;
    uint first_texel = args.maps.run_count * args.run_texels + place * args.view_texels +
                       light.shadow * MAX_CASCADES * seen.cascade_size * seen.cascade_size;
    for (uint i = shines ? aim_cascades(view, seen, first_map, first_texel, axes, whole) : 0u; i < MAX_CASCADES; i++)
        leave_unused(first_map + i);
}

void main() {
    uint place = gl_WorkGroupID.x;
    if (gl_LocalInvocationID.x == 0u) view_level = 0u;
    barrier();
    if (args.maps.view_maps > 0u)
        atomicMax(view_level, deepest_level(args.batch.views.at[args.maps.first_view + place]));
    barrier();
    for (uint thread = gl_LocalInvocationID.x; thread < args.threads_each; thread += GROUP_SIZE) aim(place, thread);
}
