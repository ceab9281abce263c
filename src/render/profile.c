#include "render/profile.h"

#include <stdlib.h>

enum { MAX_LAPS = 4096 };

void profile_free(tuff_device *device, profile *timed) {
    tuff_free(device, timed->timestamps);
    free(timed->laps.items);
    free(timed->passes.items);
}

tuff_status profile_start(tuff_device *device, profile *timed) {
    timed->laps.count = timed->passes.count = 0;
    if (!TUFF_ARRAY_RESERVE(&timed->laps, MAX_LAPS) || !TUFF_ARRAY_RESERVE(&timed->passes, MAX_LAPS))
        return TUFF_ERROR_OUT_OF_MEMORY;
    if (!timed->timestamps.id)
        timed->timestamps = tuff_malloc(device, MAX_LAPS * sizeof(uint64_t), TUFF_MEMORY_READBACK);
    return timed->timestamps.id ? TUFF_OK : tuff_last_status();
}

void profile_lap(profile *timed, tuff_cmd *cmd, const char *name) {
    if (timed->laps.count == MAX_LAPS) return;
    tuff_cmd_timestamp(cmd, timed->timestamps.gpu + timed->laps.count * sizeof(uint64_t));
    timed->laps.items[timed->laps.count++] = name;
}

void profile_finish(const tuff_device *device, profile *timed, uint64_t started, tuff_result *result) {
    const uint64_t *ends = timed->timestamps.cpu;
    tuff_pass_time *passes = timed->passes.items;
    for (size_t lap = 0; lap < timed->laps.count; started = ends[lap++]) {
        size_t pass = 0;
        while (pass < timed->passes.count && passes[pass].name != timed->laps.items[lap]) pass++;
        if (pass == timed->passes.count) passes[timed->passes.count++] = (tuff_pass_time){timed->laps.items[lap], 0};
        passes[pass].ms += tuff_timestamp_ns(device, started, ends[lap]) / 1e6;
    }
    result->passes = passes;
    result->pass_count = (uint32_t)timed->passes.count;
}
