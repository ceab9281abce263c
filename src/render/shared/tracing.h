// What the traced modes and their denoisers work on.
#ifndef TUFF_RENDER_SHARED_TRACING_H
#define TUFF_RENDER_SHARED_TRACING_H

#include "render/shared/passes.h"

// Weights under a tree of sums, four children to a node. Level l has 4^l nodes, and the last level holds the weights.
SHARED_STRUCT(gpu_distribution) {
    Vec4s nodes; // null if there is nothing to choose from
    uint level_count, count;
};

#define NO_EMITTER 0xffffffffu

// One for each gpu_draw. A TLAS instance's custom index is its first draw, and its geometries are the draws from there.
SHARED_STRUCT(gpu_traced_draw) {
    ReadWords indices;
    uint first_emitter, unused; // where its triangles start in its world's distribution
};
SHARED_READ_POINTER(TracedDraws, gpu_traced_draw, 16);

SHARED_STRUCT(gpu_traced_world) {
    uint64_t structure;
    ReadWords emitting_draws;
    gpu_distribution emitters;
    uint emitting_draw_count, unused;
};
SHARED_READ_POINTER(TracedWorlds, gpu_traced_world, 8);

// A ray mask's bit for the instances that have a layered material.
#define MASK_LAYERED 1u

#define RAY_BOUNCES 0xffffu        // the reflections so far
#define RAY_FROM_CAMERA (1u << 16) // it has only ever been transmitted
#define RAY_CULLS_BACKS (1u << 17)
#define RAY_SEEKS_GUIDES (1u << 18) // it has met only mirrors, so the denoiser sees what it sees
#define RAY_TO_LAMP (1u << 19)      // a shadow ray that transmissive surfaces let through
#define RAY_SEEKS_LAYERS (1u << 20) // the rasteriser has found the opaque surfaces
#define RAY_SEEKS_DECALS (1u << 21) // a layer at the depth of what it hits comes first

// For a shadow ray, `weight` is the light that it brings if it gets through.
SHARED_STRUCT(gpu_ray) {
    vec3 origin;
    float reach; // for a path, less than FARTHEST only if the rasteriser found something there
    vec3 direction;
    uint path; // its sample's place in the batch
    vec3 weight;
    float density; // of its direction; 0 where no light could have been sampled instead
    uint state;
    uvec3 media; // the materials that it is inside, plus one, the innermost first
};
SHARED_POINTER(Rays, gpu_ray, 16);

// The draw plus one (0 for a miss), the triangle, and the bits of two barycentrics.
SHARED_POINTER(Hits, uvec4, 16);

#define QUEUE_PATHS 0u
#define QUEUE_LAMPS 1u
#define QUEUE_AREAS 2u
#define QUEUE_COUNT 3u

// What one wave of paths leaves for the next, as the sizes of indirect calls. It starts all zero.
SHARED_STRUCT(gpu_wave) {
    uvec4 rays[QUEUE_COUNT];
    uvec4 groups;
};
SHARED_POINTER(Waves, gpu_wave, 16);

// Planes of four floats for each sample, and the same for each pixel. Without guides there is only the first, whose
// fourth float is then the alpha.
#define PLANE_LIGHT 0u  // what is noisy; for a pixel, then the mean square of its luminance
#define PLANE_PLAIN 1u  // what is not: unlit colours, emission and background; then alpha
#define PLANE_ALBEDO 2u // then roughness
#define PLANE_NORMAL 3u // then depth
#define PLANE_MOTION 4u // the pixels to where the point was, its depth then, and the share of samples that hit anything
#define PLANE_COUNT 5u

SHARED_STRUCT(gpu_planes) {
    Vec4s planes[PLANE_COUNT];
};

// In the VARIANT, beside the features.
#define TRACE_GUIDES (1u << 31)
#define TRACE_EMITTERS (1u << 30)

// The same as tuff_sampling.
#define SAMPLING_LIGHTS 1u
#define SAMPLING_MATERIALS 2u

SHARED_STRUCT(gpu_trace_args) {
    gpu_batch batch;
    gpu_environment environment;
    gpu_distribution sky;
    TracedDraws traced_draws;
    TracedWorlds worlds; // one for each view
    Lights lights;
    Fragments visibility; // what the rasteriser found; may be null
    Rays rays, queues[QUEUE_COUNT];
    Hits hits;  // null when camera rays are not traced
    Waves wave; // this one's, then the next
    WorkDone work_done;
    gpu_planes samples;
    Instances old_instances;
    gpu_slice old_slice, slice; // without their samples' offsets
    uvec2 sky_size;
    uint old_instance_count, light_count;
    uint first_path, path_count, first_sample, seed;
    uint wave_index, max_bounces, sure_bounces, sampling;
    float light_spread; // the tangent of the half angle that punctual lights seem to have
    uint first_state;   // of camera rays
    uint queue, unused;
};

// The VARIANT of triangle_list.comp.
#define LIST_INDICES 0u
#define LIST_CORNERS 1u // in the world, but with x negated if the instance is mirrored, which keeps their winding

SHARED_STRUCT(gpu_triangle_list_args) {
    Primitives primitive;
    Words target;
    gpu_instance instance; // for corners
};

SHARED_STRUCT(gpu_weigh_args) {
    gpu_scene scene;
    gpu_environment environment;
    TracedDraws traced_draws;
    gpu_traced_world world;
    gpu_distribution distribution;
    uvec2 sky_size;
    uint level, unused;
};

SHARED_STRUCT(gpu_gather_args) {
    gpu_batch batch;
    gpu_environment environment;
    gpu_planes samples, pixels;
    float weight; // the sums are divided by this
    uint is_first, shows_environment, unused;
};

SHARED_STRUCT(gpu_accumulate_args) {
    gpu_planes pixels, old_history, new_history;
    Floats old_weights, new_weights; // in samples
    uvec2 size;
    float weight;
    uint has_history, moved, unused;
};

// A filtered plane holds light divided by albedo, and then its variance.
SHARED_STRUCT(gpu_denoise_args) {
    gpu_batch batch;
    gpu_planes pixels;
    Floats weights; // the samples in each pixel; null if `weight` in all
    ReadVec4s source;
    Vec4s target;
    float weight;
    int step;
};

#endif
