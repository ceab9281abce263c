// The arguments of each pass's shaders.
#ifndef TUFF_RENDER_SHARED_PASSES_H
#define TUFF_RENDER_SHARED_PASSES_H

#include "render/shared/lighting.h"

SHARED_STRUCT(gpu_work_done) {
    uint64_t meshlets, rays;
};
SHARED_POINTER(WorkDone, gpu_work_done, 8);

SHARED_STRUCT(gpu_clear_args) {
    Vec4s target;
    uint count, unused;
};

// Posing

SHARED_STRUCT(gpu_morph_target) {
    ReadVec3s positions, normals, tangents;
    ReadVec4s colors;
    ReadVec2s uvs[2];
};
SHARED_READ_POINTER(MorphTargets, gpu_morph_target, 8);

SHARED_STRUCT(gpu_pose_args) {
    Primitives rest, posed;
    MorphTargets targets;
    ReadWords joints; // two to a word
    ReadFloats joint_weights, morph_weights;
    ReadVec4s joint_columns;
    uint target_count, influences;
};

SHARED_STRUCT(gpu_place_args) {
    Instances instances;
    ReadFloats matrices;
    vec3 origin;
    uint count;
};

// Culling and rasterising

// A draw that is in view. `first` counts the meshlets of the items before it.
#define STARTS_BEFORE_BAND 1u
#define ENDS_AFTER_BAND 2u
SHARED_STRUCT(gpu_item) {
    uint first, slice, draw, overhangs;
};
SHARED_POINTER(Items, gpu_item, 16);

// A meshlet to rasterise.
SHARED_STRUCT(gpu_job) {
    uint slice, draw, meshlet;
};
SHARED_POINTER(Jobs, gpu_job, 4);

// Corners are in 1/256 pixels and clockwise on screen. Depth is base plus the edge functions times the slopes.
SHARED_STRUCT(gpu_triangle) {
    ivec2 a, b, c;
    vec3 slopes;
    float base;
};

// A triangle too large for one thread. `first_tile` counts the tiles of those before it.
SHARED_STRUCT(gpu_large_triangle) {
    gpu_triangle triangle;
    uint first_tile, job_and_element;
};
SHARED_POINTER(LargeTriangles, gpu_large_triangle, 16);

#define MESH_CHUNK (1u << 21) // half of the fewest groups that a device must allow in one draw
#define MESH_ROW 1024u

// Starts all zero. A tally has a count of entries in its top bits and their summed sizes below, so that one atomic
// addition hands out both a place and a prefix sum.
#define TALLY_BITS 36u
SHARED_STRUCT(gpu_counters) {
    uint64_t item_tally, large_tally;
    uint job_count, coarse_count, places_refused, unused; // at the end of the large triangles, for too many tiles
    uvec4 meshlet_groups, job_groups, coarse_groups, tile_groups;
};
SHARED_POINTER(Counters, gpu_counters, 16);

// A depth pyramid of negated depths, so that the minimum is the farthest. A texel of level 0 covers 4x4 pixels.
#define PYRAMID_SHIFT 2u
SHARED_STRUCT(gpu_pyramid) {
    uint texture_index, sampler_index, side, level_count;
};

// The raster shaders' VARIANT.
#define TARGET_VISIBILITY 0u
#define TARGET_SHADOW 1u
#define TARGET_LAYERS 2u
#define TARGET_MASK 3u
#define RASTER_READS_ALPHA 4u

#define PHASE_ALL 0u
#define PHASE_BAND 1u // one band of depths, as far as the bands before it do not hide it
#define PHASE_UNCULLED 2u
#define PHASE_IDS 3u // without 64-bit atomics, all depths go in first and ids after them

#define SHAPES_WITH_AREA (1u << SHAPE_TRIANGLES)
#define SHAPES_WITHOUT_AREA (1u << SHAPE_LINES | 1u << SHAPE_POINTS)
#define ALL_SHAPES (SHAPES_WITH_AREA | SHAPES_WITHOUT_AREA)

// Each slice has this many splits: the depths between its bands, from -infinity to infinity.
#define MAX_SPLITS 9u

SHARED_STRUCT(gpu_raster_args) {
    gpu_batch batch;
    Words target; // for layers, the opaque fragments that hide them
    gpu_layers layers;
    Counters counters;
    Items items;
    Jobs jobs;
    Words coarse_jobs;
    LargeTriangles large_triangles;
    Floats splits;
    WorkDone work_done;
    Words mesh_groups;
    gpu_pyramid pyramid;
    uint large_capacity, max_draws, classes, phase;
    uint band, band_count, key_stride;
    uint shapes; // a bit for each SHAPE_ that is drawn
    // For traced modes, where a share of the samples see a blended line or point.
    uint dithers, first_sample;
};

// The part of a pass that one draw of the graphics pipeline covers.
SHARED_READ_POINTER(RasterArgs, gpu_raster_args, 16);
SHARED_STRUCT(gpu_hardware_args) {
    RasterArgs raster;
    uint first_job;         // mesh shaders
    uint draw, first_slice; // vertex shaders
    uint unused;
};

SHARED_STRUCT(gpu_pyramid_args) {
    ReadWords keys;
    uvec2 source_size;
    uint key_stride, source_texture, level, target_image;
};

// Shading

// The same as tuff_tonemap.
#define TONEMAP_NEUTRAL 0u
#define TONEMAP_ACES 1u
#define TONEMAP_AGX 2u
#define TONEMAP_NONE 3u

// The same as tuff_color_format.
#define OUTPUT_SRGB 0u
#define OUTPUT_LINEAR 1u

SHARED_STRUCT(gpu_output) {
    Vec4s target;
    vec4 background; // linear, with alpha 0 for none
    float exposure;
    uint format, tonemap, shows_environment;
};

#define WIDE_GROUP 32u // pixels in a row, for a kernel that may write to the host

SHARED_STRUCT(gpu_shade_args) {
    gpu_batch batch;
    gpu_lighting lighting;
    Fragments visibility;
    Vec4s colors;
    gpu_output to; // instead of the colours, for a shader that finishes whole pixels
    // Blending only.
    gpu_layers layers;
    gpu_blur backdrop; // its first level is the opaque colours
};

#define FORWARD_MASKED (1u << 31) // in the VARIANT, beside the features
SHARED_READ_POINTER(ShadeArgs, gpu_shade_args, 16);
SHARED_STRUCT(gpu_forward_args) {
    ShadeArgs shade;
    uint slice, draw;
    vec2 center;
    float depth_scale;
    uint unused;
};

SHARED_STRUCT(gpu_unpack_args) {
    gpu_batch batch;
    Fragments visibility;
    Vec4s colors;
    uint first_slice, color_texture, depth_texture;
    float depth_scale;
};

SHARED_STRUCT(gpu_aov_args) {
    gpu_batch batch;
    Fragments visibility;
    Floats depth;
    Vec3s normal;
    Words instance, material;
    Vec3s albedo, position;
    vec3 origin;
    uint unused;
};

SHARED_STRUCT(gpu_light_tile_args) {
    gpu_batch batch;
    Lights lights;
    Words tiles;
    uint light_count, unused;
};

SHARED_STRUCT(gpu_occlusion_args) {
    gpu_batch batch;
    Fragments visibility;
    Vec2s noisy, smoothed;
};

// Environments

#define SKY_PATCH_ROWS 16u
#define SKY_PATCH_COLUMNS 32u
#define SKY_PATCHES (SKY_PATCH_ROWS * SKY_PATCH_COLUMNS)

SHARED_STRUCT(gpu_bake_args) {
    gpu_environment environment;
    ReadVec3s fluxes; // for each patch of sky and each channel, the integral of radiance times direction
    uint source_cube, source_side, target_image, target_side;
    float roughness;
    uint sample_count;
};

// Post-processing

SHARED_STRUCT(gpu_blur_args) {
    ReadVec4s source;
    Vec4s target;
    uvec2 source_size, target_size;
};

SHARED_STRUCT(gpu_bloom_args) {
    gpu_blur blur;
    Vec4s target;
    uvec2 size;
    float strength;
    uint unused;
};

// Per pixel, the history has a colour and then a weight.
SHARED_STRUCT(gpu_temporal_args) {
    gpu_batch batch;
    Fragments visibility;
    ReadVec4s colors, old_colors;
    ReadFloats old_weights;
    Vec4s new_colors;
    Floats new_weights;
    gpu_slice current, previous; // without their samples' offsets
    uint has_history, moved;
};

SHARED_STRUCT(gpu_resolve_args) {
    gpu_batch batch;
    gpu_environment environment;
    gpu_output to;
    ReadVec4s colors;
    Vec4s earlier_sums; // may be null
    float weight;       // the sum is divided by this
    uint unused;
};

#endif
