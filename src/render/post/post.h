// From sample colours to finished pixels: summing, temporal averaging, bloom, tone mapping and encoding.
#ifndef TUFF_RENDER_POST_H
#define TUFF_RENDER_POST_H

#include "render/frame.h"

typedef struct temporal_history {
    uint64_t frames; // in the history; none after a request that was not temporal
    uint64_t revision;
    tuff_request request;
    gpu_slice slice;
} temporal_history;

// Adds a round's samples to its views, and after their last round writes the frame's colour output.
void post_record(frame *f, const batch *b, tuff_address colors, tuff_address visibility);

// Makes the smaller copies of `count` images. They last until the next call.
gpu_blur post_blur(frame *f, tuff_address images, const uvec2 size, uint32_t count);

#endif
