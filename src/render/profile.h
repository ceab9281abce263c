// GPU time by pass, for requests that ask for it.
#ifndef TUFF_RENDER_PROFILE_H
#define TUFF_RENDER_PROFILE_H

#include <tuff/render.h>

#include "base/array.h"

typedef struct profile {
    tuff_memory timestamps;
    TUFF_ARRAY(const char *) laps; // the name of what ran before each timestamp
    TUFF_ARRAY(tuff_pass_time) passes;
} profile;

void profile_free(tuff_device *device, profile *timed);

tuff_status profile_start(tuff_device *device, profile *timed);

// The commands since the last lap count towards `name`, which is static. Laps past a fixed number are left out.
void profile_lap(profile *timed, tuff_cmd *cmd, const char *name);

// Sums the laps by name, once the GPU has finished. `started` is the timestamp before the first.
void profile_finish(const tuff_device *device, profile *timed, uint64_t started, tuff_result *result);

#endif
