// What the path tracer's shaders all know: their arguments, and where a path's sample lies.
#ifndef TUFF_RENDER_PATHS_GLSL
#define TUFF_RENDER_PATHS_GLSL

#include "render/trace/random.glsl"
#include "render/trace/triangles.glsl"

TUFF_ARGS(gpu_trace_args);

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

// A shadow ray sums the optical depth of what it passes as integers, so that the order of hits does not matter.
const float DEPTH_SCALE = 65536.0;

#endif
