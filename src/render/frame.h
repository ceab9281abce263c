// What passes may read of the request that is being recorded, and the batches of slices that they work on.
#ifndef TUFF_RENDER_FRAME_H
#define TUFF_RENDER_FRAME_H

#include "render/recorder.h"
#include "render/scene/placement.h"
#include "render/views/view_plan.h"

typedef enum rasteriser { RASTERISER_COMPUTE, RASTERISER_MESH, RASTERISER_VERTEX } rasteriser;

// The request's views on the GPU.
typedef struct frame_views {
    const view_plan *plan;
    tuff_address current, previous; // gpu_view arrays; the second is the last request's
    uint32_t previous_count;
    uint64_t version; // the same only if all views, and the worlds' bounds, are
    bool has_lenses;
} frame_views;

// It holds no pass's state: each pass is handed its own.
typedef struct frame {
    recorder *rec;
    const tuff_request *request; // with its defaults filled in
    const resident_scene *scene;
    placed_scene placed;
    frame_views views;
    rasteriser rasteriser;
    tuff_address report;    // a gpu_report
    uint64_t memory_budget; // for all working memory; it may change between requests, and must change no pixel
    bool is_adaptive;       // converged pixels may take fewer than the request's samples
} frame;

// Its addresses outlast a flush.
typedef struct batch {
    gpu_batch gpu;
    const view_round *round; // the views, or those that the shadow maps serve
    uint32_t first_sample;
} batch;

static inline bool mode_is_traced(tuff_mode mode) {
    return mode >= TUFF_MODE_HYBRID;
}

enum { MAX_STANDARD_SAMPLED_PIXELS = 1 << 23 }; // more would take too much memory

// Such samples are one batch, so that they can share work.
static inline bool request_has_standard_samples(const tuff_request *request) {
    return request->samples == MULTISAMPLES && request->mode <= TUFF_MODE_HYBRID && !request->temporal &&
           request->width * request->height <= MAX_STANDARD_SAMPLED_PIXELS;
}

static inline uint64_t batch_pixels(const batch *b) {
    return (uint64_t)b->gpu.size[0] * b->gpu.size[1];
}

static inline uint64_t batch_samples(const batch *b) {
    return batch_pixels(b) * b->gpu.slice_count;
}

// The FEATURE_ bits that a shader needs for any work on the frame's views.
static inline uint32_t frame_features(const frame *f) {
    return (f->views.has_lenses ? FEATURE_LENSES : 0) | (f->rec->on_lavapipe ? FEATURE_MAP_TAPS : 0) |
           (f->scene->usage.flags & MATERIAL_MOVES_MAPS ? 0 : FEATURE_PLAIN_MAPS);
}

// Those for lighting materials that have `material_features`.
static inline uint32_t frame_shading_features(const frame *f, uint32_t material_features) {
    return frame_features(f) | material_features | (f->views.plan->most_lights > 0 ? FEATURE_LIGHTS : 0) |
           (f->scene->usage.shapes & ~(1u << SHAPE_TRIANGLES) ? FEATURE_LINES : 0);
}

#endif
