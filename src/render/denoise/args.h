// What the denoisers work on.
#ifndef TUFF_RENDER_DENOISE_ARGS_H
#define TUFF_RENDER_DENOISE_ARGS_H

#include "render/shared/batch.h"

// Planes of four floats for each sample, and the same for each pixel. Without guides there is only the first, whose
// fourth float is then the alpha.
#define PLANE_LIGHT 0u // what is noisy; for a pixel, then the mean square of its channels' sum
#define PLANE_PLAIN 1u // what is not: unlit colours, emission and background; then alpha
// Then roughness. For the built-in filter it is weighted by the environment's light, as if nothing were in its way, and
// then comes the variance of the nearest layer's coverage. Seen in a mirror, what the surface leaves uncovered stands
// in, whose mean is the same.
#define PLANE_ALBEDO 2u
#define PLANE_NORMAL 3u // then depth
#define PLANE_MOTION                                                                                                   \
    4u // the pixels to where the point was, its depth then, and the fraction of samples that hit anything
// The built-in filter has the direct light of punctual lights apart: like PLANE_LIGHT, and as it would be without
// shadows.
#define PLANE_LAMPS 5u
#define PLANE_UNSHADOWED 6u
#define PLANE_COUNT 7u

#define MANY_SAMPLES 64u // from here on, little noise is left in most pixels

// Those that are not used are null.
SHARED_STRUCT(gpu_planes) {
    Vec4s planes[PLANE_COUNT];
};

SHARED_STRUCT(gpu_accumulate_args) {
    gpu_planes pixels, old_history, new_history;
    Floats old_weights, new_weights; // in samples
    uvec2 size;
    float weight;
    uint has_history, moved, unused;
};

// In the VARIANT, beside FEATURE_LENSES, and FEATURE_LIGHTS for the planes of punctual lights.
#define DENOISE_FILTERED (1u << 31)

// The filter works on one or two signals: PLANE_LIGHT over PLANE_ALBEDO, and PLANE_LAMPS over PLANE_UNSHADOWED. Each is
// a ratio and the variance of its brightness.
SHARED_STRUCT(gpu_signals) {
    Vec4s of[2];
};

SHARED_STRUCT(gpu_denoise_args) {
    gpu_batch batch;
    gpu_planes pixels;
    Floats weights; // the samples in each pixel; null if `weight` in all
    Vec4s geometry; // each pixel's position in view space, and its packed normal
    gpu_signals noisy, source, target;
    float weight;
    int step;
};

#endif
