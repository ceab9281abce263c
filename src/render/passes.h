// The passes, each with its own state, and the order in which a request goes through them.
#ifndef TUFF_RENDER_PASSES_H
#define TUFF_RENDER_PASSES_H

#include "base/sizes.h"
#include "render/blend/blend.h"
#include "render/forward/forward.h"
#include "render/outputs/destinations.h"
#include "render/post/post.h"
#include "render/raster/raster.h"
#include "render/shade/shade.h"
#include "render/shadow/shadow.h"
#include "render/ssao/ssao.h"
#include "render/trace/ground.h"
#include "render/trace/trace.h"
#include "render/views/views.h"

typedef struct passes {
    placement_pass placement;
    views_pass views;
    shadow_pass shadows;
    raster_pass raster;
    ssao_pass ssao;
    shade_pass shade;
    forward_pass forward;
    blend_pass blend;
    trace_pass trace;
    ground_pass ground;
    post_pass post;
    history history;
    destinations_pass destinations;
    // What one pass leaves for the next.
    scratch report, visibility, colors;
} passes;

void passes_free(tuff_device *device, passes *all);

// Records all of a request. It fills in the frame's `report`, `placed` and `views`.
void passes_record(frame *f, passes *all, resident_scene *scene, const environments *lighting,
                   const output_places *places);

// Says whether that has been submitted. If not, what it was to leave for later requests is not there.
void passes_finish(const frame *f, passes *all, resident_scene *scene, bool is_submitted);

// The bytes of a request's gpu_report, with the words that follow it.
static inline uint64_t report_size(const tuff_request *request) {
    return tuff_align_up(sizeof(gpu_report) + request->view_count * sizeof(uint32_t), sizeof(uvec4));
}

#endif
