// The slots that hold requests from their submission until their pixels have been read.
#ifndef TUFF_RENDER_RING_H
#define TUFF_RENDER_RING_H

#include "render/profile.h"

typedef struct ring_slot {
    tuff_memory on_device, on_host, figures;
    profile timed;
    bool is_profiled;
    tuff_ticket ticket;
    tuff_result result;
} ring_slot;

typedef struct ring {
    ring_slot slots[TUFF_RENDER_SLOTS];
    uint64_t submitted, answered;
} ring;

void ring_free(tuff_device *device, ring *slots);

#endif
