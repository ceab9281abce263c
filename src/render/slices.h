// From cameras and sample positions to slices.
#ifndef TUFF_RENDER_SLICES_H
#define TUFF_RENDER_SLICES_H

#include "render/frame.h"

// A sample's place, in pixels from the pixel's centre.
typedef struct sample_offset {
    double x, y;
} sample_offset;

// `count` offsets with one in each row and each column of a count x count grid. One is the centre, and four are the
// standard pattern of 4x multisampling, in its order.
void sample_pattern(sample_offset *offsets, uint32_t count);

// Moves a pattern to a different place for each `step`, wrapping around the pixel.
void sample_pattern_shift(sample_offset *offsets, uint32_t count, uint64_t step);

gpu_slice slice_of(const view *seen, const uvec2 size, sample_offset offset);

bool slices_are_equal(const gpu_slice *a, const gpu_slice *b, size_t count);

// The range of depths of a view's world; both are 0 if it is empty or behind the eye.
void view_depths(const view *seen, double *nearest, double *farthest);

// `slices` must outlive the batch.
batch batch_of(frame *f, const gpu_slice *slices, uint32_t count, const uvec2 size);

#endif
