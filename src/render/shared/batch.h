// What passes work on: a batch of equally sized slices. A slice is one sample of one view, or one shadow map.
#ifndef TUFF_RENDER_SHARED_BATCH_H
#define TUFF_RENDER_SHARED_BATCH_H

#include "render/shared/scene.h"

// View space has x right, y down and z forward. Pixel (i, j) is sampled at (i + 0.5, j + 0.5); a sample's offset
// within the pixel is folded into `center`.
SHARED_STRUCT(gpu_slice) {
    vec4 rows[3]; // from the world to view space
    vec2 focal, center;
    vec3 eye;
    float near;
    uint first_draw, draw_count, meshlet_count; // of its world
    uint orthographic;
};
SHARED_READ_POINTER(Slices, gpu_slice, 16);

// Slices are in view order, and each of the batch's views has `samples` of them.
SHARED_STRUCT(gpu_batch) {
    gpu_scene scene;
    Slices slices;
    uvec2 size;
    uint slice_count, samples;
    float footprint; // the side of the area that a sample stands for, in pixels
    uint unused;
};

// A fragment is 64 bits: an id in the low word and a depth key in the high one, so the nearest is the greatest and
// ties go to the later element. Zero is empty. Shadow maps hold the key alone.
SHARED_POINTER(Fragments, uvec2, 8);

// Each pixel keeps its nearest layered fragments, then four words of sums that stand for all those behind.
#define MAX_LAYERS 16u
#define TAIL_PLANES 2u
#define TAIL_SCALE 65536.0

// Plane k of slice s, from `first_row` on, starts at fragment (k * slice_count + s) * width * row_count.
SHARED_STRUCT(gpu_layers) {
    Fragments planes;
    uint first_row, row_count;
};

// An image and its ever smaller copies, for each slice.
#define MAX_BLUR_LEVELS 8u
SHARED_STRUCT(gpu_blur) {
    Vec4s levels[MAX_BLUR_LEVELS];
    uint level_count, unused;
};

#endif
