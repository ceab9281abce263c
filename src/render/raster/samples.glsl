// The samples that a drawn slice stands for. With RASTER_MULTISAMPLES only the slices through the pixels' centres are
// culled and transformed, and each triangle is then tested at all the samples of its view. Otherwise a slice is its own
// one sample.
#ifndef TUFF_RENDER_RASTER_SAMPLES_GLSL
#define TUFF_RENDER_RASTER_SAMPLES_GLSL

#extension GL_EXT_control_flow_attributes : require

#include "render/raster/args.h"
#include "render/shared/math.glsl"

const int SUBPIXEL_BITS = 8, PIXEL = 1 << SUBPIXEL_BITS;

const bool IS_MULTISAMPLED = has_feature(RASTER_MULTISAMPLES);
const uint SAMPLE_COUNT = !IS_MULTISAMPLED ? 1u : has_feature(RASTER_CENTERS) ? MULTISAMPLES + 1u : MULTISAMPLES;

// Offsets are in 1/256 pixels. No sample lies farther from its pixel's centre along an axis than this.
const int SAMPLE_REACH = IS_MULTISAMPLED ? 3 * PIXEL / 8 : 0;

// The standard pattern and then the centre, in eighths of a pixel and four bits each.
ivec2 sample_offset(uint i) {
    return IS_MULTISAMPLED ? bitfieldExtract(ivec2(0x01d3f, 0x031fd), 4 * int(i), 4) * (PIXEL / 8) : ivec2(0);
}

// `first_drawn` is the first of the batch's slices that is drawn.
uint sample_slice(uint drawn, uint first_drawn, uint i) {
    return IS_MULTISAMPLED && i < MULTISAMPLES ? MULTISAMPLES * (drawn - first_drawn) + i : drawn;
}

// What takes a place in the drawn slice's pixels to the same in a sample's. It wraps.
uint sample_place_step(uvec2 size, uint drawn, uint first_drawn, uint i) {
    return (sample_slice(drawn, first_drawn, i) - drawn) * size.x * size.y;
}

#endif
