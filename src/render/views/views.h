// From a request's cameras to views on the GPU, and from those to batches of slices. The GPU does it, because poses,
// mounts and bounds may exist only there.
#ifndef TUFF_RENDER_VIEWS_VIEWS_H
#define TUFF_RENDER_VIEWS_VIEWS_H

#include "render/environment/environment.h"
#include "render/frame.h"
#include "render/views/cameras.h"
#include "render/views/sample_pattern.h"

// All that the views follow from, but for the cameras.
typedef struct views_key {
    uint64_t plan_version, instance_version, environment_version;
    uint32_t environment_rotation, world_up; // the first as its bits
} views_key;

typedef struct views_pass {
    view_plan plan;
    camera_list cameras, previous_cameras, last_cameras;
    TUFF_ARRAY(sample_offset) offsets;
    tuff_memory tables[2];
    scratch given_previous, slices, rays;
    uint64_t next_version;
    // What the last request that was submitted left.
    frame_views last;
    views_key key, last_key;
    uint32_t last_count;
} views_pass;

void views_pass_free(tuff_device *device, views_pass *pass);

// Checks the cameras, after the plan has been updated. `step` moves the samples of a temporal request.
tuff_status views_prepare(views_pass *pass, const resident_scene *scene, const tuff_request *request, uint64_t step);

// Ends with a barrier. The frame lacks only its `views`.
frame_views views_record(const frame *f, views_pass *pass, const environments *lighting);

// Call it once what was recorded has been submitted.
void views_finish(views_pass *pass, const frame_views *views, const tuff_request *request);

// The next request has no views before it.
void views_forget(views_pass *pass);

// Makes the slices of some samples of a round's views, which replace those of the batch before. A slice through each
// view's pixel centres follows them; without any `samples` those are the batch. `fills_centers` says that these will
// get pixels too. No barrier follows.
batch views_record_batch(const frame *f, views_pass *pass, const view_round *round, uint32_t first_sample,
                         uint32_t samples, bool fills_centers);

// The slices through the pixels' centres that follow a batch.
batch batch_of_centers(const batch *b);

#endif
