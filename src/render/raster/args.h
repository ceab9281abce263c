// The queues of culling and rasterising, and the arguments of their shaders.
#ifndef TUFF_RENDER_RASTER_ARGS_H
#define TUFF_RENDER_RASTER_ARGS_H

#include "render/shared/batch.h"

#define DRAW_STARTS_BEFORE_BAND 1u
#define DRAW_ENDS_AFTER_BAND 2u
#define DRAW_SHOWS_BACKS 4u
#define DRAW_MIRRORED 8u
#define DRAW_ORTHOGRAPHIC 16u
#define DRAW_HAS_LENS 32u
#define DRAW_SHAPE_SHIFT 8u

// A draw that may show in a slice, with all that its meshlets need, so that they follow no chain of pointers.
SHARED_STRUCT(gpu_visible_draw) {
    vec4 rows[3]; // view = rows * (position - pivot, 1)
    vec3 pivot;
    uint flags;
    ReadVec3s positions;
    ReadWords meshlet_vertices, elements;
    uint slice, first_meshlet;
    vec3 eye;      // less the pivot, in the mesh's space; for an orthographic slice, the direction of sight
    float stretch; // no length grows by more on its way to view space
    Meshlets meshlets;
    uint draw;      // in its world
    float rounding; // bounds the error of the translation
};
SHARED_POINTER(VisibleDraws, gpu_visible_draw, 16);
#define VISIBLE_DRAW_BYTES 128u // cull_draws.comp follows this layout

// A meshlet to rasterise. The first two words have its vertex and element counts, less one, in their top six bits.
#define COUNT_SHIFT 26u
SHARED_STRUCT(gpu_visible_meshlet) {
    uint visible_draw, meshlet, first_vertex, first_element;
};
SHARED_POINTER(VisibleMeshlets, gpu_visible_meshlet, 16);

// Corners are in 1/256 pixels and clockwise on screen. Depth is base plus the edge functions times the slopes.
SHARED_STRUCT(gpu_triangle) {
    ivec2 a, b, c;
    vec3 slopes;
    float base;
};

// A triangle too large for one thread. `first_tile` counts the tiles of those before it. Under a lens the corners only
// bound it.
SHARED_STRUCT(gpu_large_triangle) {
    gpu_triangle triangle;
    uint first_tile, meshlet_and_element; // the meshlet's place in the queue
};
SHARED_POINTER(LargeTriangles, gpu_large_triangle, 16);

#define MESH_CHUNK (1u << 21)          // half of the fewest groups that a device must allow in one draw
#define LAVAPIPE_MESH_CHUNK (1u << 14) // it holds all of a draw's output at once, and drops a draw with too much
#define MESH_ROW 1024u
#define BACK_FACE_BIT (1u << 31) // beside the slice that a mesh shader passes on

// Starts all zero. A prefix counter has a count of entries in its top bits and their summed sizes below, so that one
// atomic addition hands out both a place and a prefix sum.
#define PREFIX_SUM_BITS 36u
SHARED_STRUCT(gpu_queue_counters) {
    uint64_t draw_prefix, large_prefix;
    uint meshlet_count, coarse_count;
    uint places_refused; // at the end of the large triangles, for too many tiles
    uint large_overflowed;
    uvec4 cull_groups, small_groups, coarse_groups, tile_groups;
};
SHARED_POINTER(QueueCounters, gpu_queue_counters, 16);

// A Hi-Z pyramid of negated depths, so that the minimum is the farthest. A texel of level 0 covers 4x4 pixels.
#define HIZ_SHIFT 2u
SHARED_STRUCT(gpu_hiz) {
    uint texture_index, sampler_index, side, level_count;
};

// The raster shaders' VARIANT, beside FEATURE_LENSES and MAP_FEATURES.
#define TARGET_VISIBILITY 0u
#define TARGET_SHADOW 1u
#define TARGET_LAYER_COUNTS 2u
#define TARGET_LAYERS 3u
#define TARGET_MASK 3u
#define RASTER_READS_ALPHA 4u
#define RASTER_MULTISAMPLES 8u // see samples.glsl
#define RASTER_CENTERS 16u     // the pixels' centres are one more sample
#define RASTER_MARKS_CELLS 32u // see occupancy.glsl
#define RASTER_SAMPLING (RASTER_MULTISAMPLES | RASTER_CENTERS)

#define PHASE_ALL 0u
#define PHASE_BAND 1u // one band of depths, as far as the bands before it do not hide it
#define PHASE_UNCULLED 2u
#define PHASE_IDS 3u // without 64-bit atomics, all depths go in first and ids after them

#define SHAPES_WITH_AREA (1u << SHAPE_TRIANGLES)
#define SHAPES_WITHOUT_AREA (1u << SHAPE_LINES | 1u << SHAPE_POINTS)
#define ALL_SHAPES (SHAPES_WITH_AREA | SHAPES_WITHOUT_AREA)

// Each drawn slice has this many splits: the depths between its bands, from -infinity to infinity.
#define MAX_SPLITS 9u

SHARED_STRUCT(gpu_raster_args) {
    gpu_batch batch;
    gpu_layers layers;
    Words target; // for layers, the opaque fragments that hide them
    QueueCounters counters;
    VisibleDraws visible_draws;
    Words draw_starts; // for each visible draw, the meshlets of those before it
    VisibleMeshlets visible_meshlets;
    Words coarse_meshlets;
    LargeTriangles large_triangles;
    Floats splits;
    Words mesh_groups;
    uint large_capacity, max_draws;
    gpu_hiz hiz;
    uint classes, phase, band, band_count;
    uint key_stride;
    uint shapes; // a bit for each SHAPE_ that is drawn
    // For traced modes, where a fraction of the samples see a blended line or point.
    uint dithers, first_sample;
    uint first_center;             // slices from there on stand for whole pixels
    uint two_sided_flags;          // the MATERIAL_ bits of those whose backs are drawn
    uint first_drawn, drawn_count; // the slices that are culled and transformed
    uint unused[2];
};

// The part of a pass that one draw of the graphics pipeline covers.
SHARED_READ_POINTER(RasterArgs, gpu_raster_args, 16);
SHARED_STRUCT(gpu_hardware_args) {
    RasterArgs raster;
    uint first_meshlet;     // mesh shaders
    uint draw, first_slice; // vertex shaders
    uint unused;
};

SHARED_STRUCT(gpu_hiz_args) {
    Slices slices;
    ReadWords keys;
    uvec2 source_size;
    uint key_stride, source_texture, level, target_image;
    uint first_drawn, unused[3];
};

#endif
