// From sample colours to finished pixels: summing, temporal averaging, bloom, tone mapping and encoding.
#ifndef TUFF_RENDER_POST_H
#define TUFF_RENDER_POST_H

#include "render/frame.h"

typedef struct temporal_history {
    uint64_t frames; // in the history; none after a request that was not temporal
    uint64_t revision;
    tuff_request request;
    gpu_slice slice;
    uint32_t instance_count; // of the copy that traced modes keep for motion
} temporal_history;

typedef struct history_step {
    tuff_address older, newer;
    gpu_slice current, previous;
    bool has_history, moved;
} history_step;

// Makes this frame the history's last. It reads `size` bytes at `older` and writes as many at `newer`.
history_step post_advance_history(frame *f, uint64_t size);

// Whether a pixel follows from its own samples alone.
bool post_is_simple(const frame *f);

// How and where the batch's views are to be written.
gpu_output post_output(const frame *f, const batch *b);

// Adds a round's samples to its views, and after their last round writes the frame's colour output.
void post_record(frame *f, const batch *b, tuff_address colors, tuff_address visibility);

// The same from bloom on, for colours that are one to a pixel.
void post_finish(frame *f, const batch *b, tuff_address colors);

// Makes the smaller copies of `count` images. They last until the next call.
gpu_blur post_blur(frame *f, tuff_address images, const uvec2 size, uint32_t count);

#endif
