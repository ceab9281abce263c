// What passes work on: a batch of slices. A slice is one sample of one view, or one shadow map.
#ifndef TUFF_RENDER_SHARED_BATCH_H
#define TUFF_RENDER_SHARED_BATCH_H

#include "render/shared/scene.h"

#define SLICE_ORTHOGRAPHIC 1u
#define SLICE_DOUBLE_SIDED 2u // it sees the backs of all surfaces
#define SLICE_HAS_LENS 4u     // its rays are no pinhole's, and its depths are distances along them

// View space has x right, y down and z forward. Pixel (i, j) is sampled at (i + 0.5, j + 0.5); a sample's offset
// within the pixel is folded into `center`.
SHARED_STRUCT(gpu_slice) {
    vec4 rows[3]; // from the world to view space
    vec2 focal, center;
    vec3 eye;
    float near;
    uvec2 size;
    uint first_pixel; // in the buffers of its batch
    uint flags;
    Draws draws; // of its world
    uint draw_count, meshlet_count;
    ReadVec4s rays; // with a lens, each pixel's unit direction in view space; zero where the lens gives none
    float far;
    uint view; // its index in the request
};
SHARED_READ_POINTER(Slices, gpu_slice, 16);

// The first three are the same as tuff_lens.
#define LENS_PINHOLE 0u
#define LENS_DISTORTED 1u
#define LENS_FISHEYE 2u
#define LENS_PANORAMA 3u

SHARED_STRUCT(gpu_lens) {
    uint model;
    float coefficients[5];
    float max_angle;             // from the axis: past it the image has ended, or the distortion folds back
    float max_scale;             // the most pixels to a radian within that
    float axial_near, axial_far; // planes that cut by z, where a slice's own cut by distance
    float aperture, focus_distance;
};

// A camera in its world, with all that is the same for its samples.
SHARED_STRUCT(gpu_view) {
    gpu_slice slice;             // through the pixels' centres
    gpu_environment environment; // turned as the request and the world ask
    gpu_lens lens;
    gpu_light_range lights; // its world's own
    gpu_far_point origin;
    vec3 low, high; // around its world's visible instances; low.x > high.x if there are none
    uint world;     // its row in the table of worlds
    uint environment_row;
    vec2 clip_planes; // the camera's own near and far planes, which may be zero
};
SHARED_READ_POINTER(Views, gpu_view, 16);

// What the GPU reports about a request. A word for each view follows it, which is set if the view shows something.
SHARED_STRUCT(gpu_report) {
    uint64_t meshlets, rays;
    uint invalid_values, has_too_many_layers;
    uvec2 unused;
};
SHARED_POINTER(Report, gpu_report, 16);
#define REPORT_WORDS 8u

#define MULTISAMPLES 4u // the count that every device has, and with a known pattern

#define OCCUPANCY_SIDE 32u // cells
#define MIN_CELL_SHIFT 4u  // so that a strip of layers, or a listed tile, lies within one cell

// The slices of views are equally sized and in view order, and each view has `samples` of them.
SHARED_STRUCT(gpu_batch) {
    gpu_scene scene;
    Views views; // all of the request's
    Slices slices;
    Report report;
    Words occupancy; // see occupancy.glsl; null if anything may show anywhere
    uvec2 size;      // for shadow maps, the largest
    uint slice_count, samples;
    float footprint; // the side of the area that a sample stands for, in pixels
    uint cell_shift; // from pixels to the cells of `occupancy`
};

// The square tiles of a batch that lie in occupied cells. Kernels take them in rows, since one dimension of a dispatch
// may hold too few.
#define LISTED_TILE 16u
#define LISTED_ROW 64u
SHARED_STRUCT(gpu_tile_counters) {
    uvec3 tile_groups;
    uint count;
    uvec4 quarter_groups;
};
SHARED_POINTER(TileCounters, gpu_tile_counters, 16);

SHARED_STRUCT(gpu_tile_list) {
    TileCounters counters; // null if there is no list
    WordPairs tiles;       // the view, and the first pixel in 16 bits each way
};

// A fragment is 64 bits: an id in the low word and a depth key in the high one, so the nearest is the greatest and
// ties go to the later element. Zero is empty. Shadow maps hold the key alone.
SHARED_POINTER(Fragments, uvec2, 8);

// The blended and transmissive fragments of each sample, as an A-buffer. One pass counts them, and each strip of
// samples then gets a run of a pool, where their lists are interleaved so that neighbours read and write together. That
// pool is filled and blended a window at a time.
#define MAX_SAMPLE_LAYERS 32767u
#define MAX_LAYER_WINDOWS 32u
#define STRIP 16u           // samples in a row of a slice
#define RUN_WINDOW 0x10000u // see `runs`

// The sizes of one window's dispatches. All are zero if it is empty.
SHARED_STRUCT(gpu_window_groups) {
    uvec4 small, coarse, tiles, blend;
};

SHARED_STRUCT(gpu_layer_counters) {
    uint strip_count, total, unused[2];
    gpu_window_groups windows[MAX_LAYER_WINDOWS];
};
SHARED_POINTER(LayerCounters, gpu_layer_counters, 16);

SHARED_STRUCT(gpu_layers) {
    Words counts; // for each sample of each strip
    // For each strip: where its run starts; the room in each of its lists, plus RUN_WINDOW times one more than its
    // window.
    WordPairs runs;
    Words strips; // those that have layers; of a multisampled view, its first slice's stand for all
    Fragments pool;
    LayerCounters counters;
    uvec2 size; // of a slice, in strips
    uint window_size, window_count, window, unused;
};

// An image and its ever smaller copies, for each slice.
#define MAX_BLUR_LEVELS 8u
SHARED_STRUCT(gpu_blur) {
    Vec4s levels[MAX_BLUR_LEVELS];
    uint level_count, unused;
};

// The same as tuff_tonemap.
#define TONEMAP_NEUTRAL 0u
#define TONEMAP_ACES 1u
#define TONEMAP_AGX 2u
#define TONEMAP_NONE 3u

#define OUTPUT_SRGB 0u
#define OUTPUT_LINEAR 1u

// How samples become a finished pixel, and where it goes.
SHARED_STRUCT(gpu_output) {
    Vec4s target;
    uint format, tonemap;
    vec4 background; // linear, with alpha 0 for none
    float exposure;
    uint shows_environment;
    uint is_opaque, unused; // alpha is to be dropped, so a background of none is black
    ReadFloats ground;      // for each pixel, how much a shadow darkens what is behind it; may be null
    uvec2 unused_too;
};

#endif
