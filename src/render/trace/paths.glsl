// What the path tracer's kernels all know: their arguments, a path's state, and the queues between them.
#ifndef TUFF_RENDER_TRACE_PATHS_GLSL
#define TUFF_RENDER_TRACE_PATHS_GLSL

#extension GL_EXT_shader_atomic_int64 : require

#include "render/bvh/ray.glsl"
#include "render/shared/team.glsl"
#include "render/trace/args.h"
#include "render/trace/random.glsl"

KERNEL_ARGS(gpu_trace_args);
layout(local_size_x = GROUP_SIZE) in;

// A path's state has the flags of its ray, and these.
const uint PATH_BOUNCES = 0xffu;        // the reflections so far
const uint PATH_FROM_CAMERA = 1u << 8;  // it has only ever been transmitted
const uint PATH_SEEKS_GUIDES = 1u << 9; // it has met only mirrors, so the denoiser sees what it sees
const uint PATH_CHANNEL_SHIFT = 10u;    // two bits: the colour that dispersion has left it, plus one
const uint PATH_SCALE_SHIFT = 20u;      // eight bits: the square root of its weight after the first bounce
const uint PATH_ROUGHNESS_SHIFT = 12u;  // eight bits: the least roughness that it sees

struct Path {
    vec3 origin, direction;
    float t_max; // less than FARTHEST only if the rasteriser found a line or point there
    vec3 weight;
    float pdf; // of its direction; 0 where no light could have been sampled instead
    uint state;
    uvec3 media; // the materials that it is inside, plus one, the innermost first
};

// `light` is added to a plane of the path's sample, as far as the ray gets through.
struct ShadowRay {
    vec3 origin, direction, light;
    float t_max;
    uint plane;
};

// The sample that this thread is working on.
struct Sample {
    uint path; // its place in the part
    uvec2 pixel;
    uint view, slice, index; // in the request, in the batch, and among the batch's for this pixel
    uint wave;
} own;

void take_path(uint path) {
    uint listed = path / args.batch.samples, index = path - listed * args.batch.samples;
    uvec2 entry = args.listed_pixels.at[FIRST_LISTED_PIXEL + args.first_pixel + listed];
    own = Sample(path, uvec2(entry.x & 0xffffu, entry.x >> 16), args.first_view + entry.y,
                 entry.y * args.batch.samples + index, index, args.wave_index);
}

#define OWN_VIEW args.batch.views.at[own.view]
#define OWN_SLICE args.batch.slices.at[own.slice]

Tlases own_tlas() {
    return tlas_pointer(Tlases(args.tlases), OWN_VIEW.world);
}

// What each pair of a wave's random numbers is for. Layers take those from the last on.
const uint USE_FATE = 0u, USE_DIRECTION = 1u, USE_LAMP = 2u, USE_SPREAD = 3u, USE_AREA = 4u, USE_CHOICES = 5u,
           USE_APERTURE = 6u, USE_LAYERS = 16u;

// A pixel's samples are one low-discrepancy sequence for each `use` in each wave. The view plays no part, so that it
// is the same anywhere in a batch.
vec2 random_pair(uint use) {
    uint seed = hash(hash(args.seed + (own.wave << 24), own.pixel.y << 16 | own.pixel.x), use);
    return sobol_point(args.first_point + own.index, seed);
}

gpu_scene traced_scene() {
    return args.batch.scene;
}

// For the built-in filter, the camera rays of each block of 2 x 2 pixels share out one sequence.
float alpha_threshold(uint draw, uint element) {
    uint use = USE_LAYERS + (hash(draw, element) >> 1);
    if (!has_feature(TRACE_FOR_FILTER) || !has_feature(TRACE_CAMERA)) return random_pair(use).x;
    uint corner = 2u * (own.pixel.y % 2u) + own.pixel.x % 2u, earlier_frames = args.first_point - args.samples_before;
    return sobol_point(4u * earlier_frames + corner * args.total_samples + args.samples_before + own.index,
                       hash(hash(args.seed, own.pixel.y / 2u << 16 | own.pixel.x / 2u), use))
        .x;
}

// Gives the caller a place in a queue of this wave, or of the next.
uint enqueue(uint wave, uint queue) {
    uvec4 callers = team_ballot(true);
    uint count = team_count(callers), first = 0u;
    if (team_elect()) {
        first = atomicAdd(args.wave.at[wave].queues[queue].w, count);
        // Whoever takes the first place of a group asks for that group.
        uint groups = min(divide_up(first + count, GROUP_SIZE), MAX_GROUPS);
        if (groups > divide_up(first, GROUP_SIZE)) atomicMax(args.wave.at[wave].queues[queue].x, groups);
    }
    return team_broadcast(first) + team_count_before(callers);
}

uint queue_length(uint queue) {
    return args.wave.at[0].queues[queue].w;
}

void count_rays(uint count) {
    if (count > 0u) atomicAdd(Report(args.batch.report).at[0].rays, uint64_t(count));
}

// As wide words: a struct would be stored a member at a time.
void store_path(Path path) {
    uint first = PATH_QUADS * own.path;
    args.paths.at[first] = floatBitsToUint(vec4(path.origin, path.t_max));
    args.paths.at[first + 1u] = uvec4(floatBitsToUint(path.direction), path.state);
    args.paths.at[first + 2u] = floatBitsToUint(vec4(path.weight, path.pdf));
    args.paths.at[first + 3u] = uvec4(path.media, 0);
}

Path load_path() {
    uint first = PATH_QUADS * own.path;
    vec4 start = uintBitsToFloat(args.paths.at[first]), carried = uintBitsToFloat(args.paths.at[first + 2u]);
    uvec4 heading = args.paths.at[first + 1u];
    return Path(start.xyz, uintBitsToFloat(heading.xyz), start.w, carried.xyz, carried.w, heading.w,
                has_feature(FEATURE_TRANSMISSION) ? args.paths.at[first + 3u].xyz : uvec3(0));
}

Ray ray_of(Path path) {
    return Ray(path.origin, path.direction, 0.0, path.t_max, path.state);
}

bool is_sound(vec3 color) {
    return largest(color) > 0.0 && color.x + color.y + color.z < 1e30;
}

void add_to_plane(uint plane, vec3 light) {
    if (is_sound(light)) args.samples.planes[plane].at[own.path] += vec4(light, 0);
}

// The plane for light that a path finds by itself.
uint found_plane(Path path) {
    return has_feature(TRACE_GUIDES) && (path.state & PATH_SEEKS_GUIDES) != 0u ? PLANE_PLAIN : PLANE_LIGHT;
}

// `plain` is the colour that has no noise, and the alpha.
void start_sample(vec4 plain, float depth, vec4 motion) {
    args.samples.planes[PLANE_LIGHT].at[own.path] = has_feature(TRACE_GUIDES) ? vec4(0) : plain;
    args.escaped.at[own.path] = vec4(0);
    if (!has_feature(TRACE_GUIDES)) return;
    args.samples.planes[PLANE_PLAIN].at[own.path] = plain;
    args.samples.planes[PLANE_ALBEDO].at[own.path] = vec4(0);
    args.samples.planes[PLANE_NORMAL].at[own.path] = vec4(0, 0, 0, depth);
    if (!is_null(args.previous_view)) args.samples.planes[PLANE_MOTION].at[own.path] = motion;
    if (has_feature(TRACE_FOR_FILTER) && has_feature(FEATURE_LIGHTS))
        args.samples.planes[PLANE_LAMPS].at[own.path] = args.samples.planes[PLANE_UNSHADOWED].at[own.path] = vec4(0);
}

#endif
