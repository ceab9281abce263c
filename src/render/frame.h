// One request while it is being recorded, and the batches of slices that its passes work on.
#ifndef TUFF_RENDER_FRAME_H
#define TUFF_RENDER_FRAME_H

#include <tuff/render.h>

#include "render/scene/resident_scene.h"

typedef enum rasteriser { RASTERISER_COMPUTE, RASTERISER_MESH, RASTERISER_VERTEX } rasteriser;

// A camera and the world that it sees, both relative to the scene's origin.
typedef struct view {
    tuff_pinhole pinhole;
    world world;
} view;

typedef struct frame {
    tuff_renderer *renderer;
    recorder *rec;
    const resident_scene *scene;
    tuff_request request; // with its defaults filled in
    rasteriser rasteriser;
    bool on_cpu; // the device is a processor, where budgets are smaller
    const view *views;
    gpu_scene tables;
    gpu_environment environment;
    tuff_address color, aovs[TUFF_AOV_COUNT], work_done;
    uint64_t paths_sent, paths_unsent;
    uint32_t counters_left; // of those that were cleared together
} frame;

typedef struct batch {
    gpu_batch gpu;
    const gpu_slice *slices;
    uint32_t first_view, view_count, first_sample; // zero for shadow maps
} batch;

static inline bool mode_is_traced(tuff_mode mode) {
    return mode >= TUFF_MODE_HYBRID;
}

static inline uint64_t batch_pixels(const batch *b) {
    return (uint64_t)b->gpu.size[0] * b->gpu.size[1];
}

static inline uint64_t batch_samples(const batch *b) {
    return batch_pixels(b) * b->gpu.slice_count;
}

// Records all of a request's passes.
void frame_record(frame *f);

#endif
