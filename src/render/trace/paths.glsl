// What the path tracer's shaders all know: their arguments, and where a path's sample lies.
#ifndef TUFF_RENDER_PATHS_GLSL
#define TUFF_RENDER_PATHS_GLSL

#include "render/trace/random.glsl"
#include "render/trace/triangles.glsl"

TUFF_ARGS(gpu_trace_args);

// As four wide words: a struct would be stored a member at a time.
void store_ray(Rays rays, uint index, gpu_ray ray) {
    Hits words = Hits(rays);
    words.at[4u * index] = floatBitsToUint(vec4(ray.origin, ray.reach));
    words.at[4u * index + 1u] = uvec4(floatBitsToUint(ray.direction), ray.path);
    words.at[4u * index + 2u] = floatBitsToUint(vec4(ray.weight, ray.density));
    words.at[4u * index + 3u] = uvec4(ray.state, ray.media);
}

gpu_ray load_ray(uint index) {
    Hits words = Hits(args.rays);
    vec4 first = uintBitsToFloat(words.at[4u * index]), third = uintBitsToFloat(words.at[4u * index + 2u]);
    uvec4 second = words.at[4u * index + 1u], fourth = words.at[4u * index + 3u];
    return gpu_ray(first.xyz, first.w, uintBitsToFloat(second.xyz), second.w, third.xyz, third.w, fourth.x, fourth.yzw);
}

struct Sample {
    uint slice;
    uvec2 pixel;
};

Sample sample_of(uint path) {
    uvec2 size = args.batch.size;
    return Sample(path / (size.x * size.y), uvec2(path % size.x, path / size.x % size.y));
}

gpu_traced_world world_of(Sample own) { return args.worlds.at[own.slice / args.batch.samples]; }

// A pixel's samples are one low-discrepancy sequence for each `use` in each wave. The view plays no part, so that it
// is the same anywhere in a batch.
vec2 random_pair(Sample own, uint use) {
    uint seed = hash(hash(args.seed + (args.wave_index << 24), own.pixel.y << 16 | own.pixel.x), use);
    return sobol_point(args.first_sample + own.slice % args.batch.samples, seed);
}

Element hit_triangle(uint draw, uint triangle) {
    return traced_element(args.batch.scene, TracedDraws(args.traced_draws), draw, triangle);
}

vec3 corner_weights(vec2 barycentrics) { return vec3(1.0 - barycentrics.x - barycentrics.y, barycentrics); }

// Depths this close, as a share of themselves, differ only by rounding.
const float SAME_DEPTH = 4e-6;

// A shadow ray sums the optical depth of what it passes as integers, so that the order of hits does not matter.
const float DEPTH_SCALE = 65536.0;

#endif
