// The harness's own state, which cases do not see.
#ifndef TUFF_BENCH_HARNESS_H
#define TUFF_BENCH_HARNESS_H

#include <jansson.h>

#include "base/array.h"
#include "bench.h"

typedef struct bench_series {
    char label[64];
    bench_figure figure;
    TUFF_ARRAY(double) ns;
} bench_series;

typedef enum bench_phase { BENCH_OUTSIDE, BENCH_WARMING, BENCH_MEASURING } bench_phase;

struct bench {
    bench_settings settings;
    const char *only, *except, *adapter;
    bool list;
    float warm_up, seconds; // for one loop

    tuff_device *device;
    json_t *figures, *skipped, *failed; // the report's lists
    uint32_t chosen_count;

    // The running case
    const char *name;
    TUFF_ARRAY(bench_series) series;
    bool out_of_memory;
    char *scratch;
    TUFF_ARRAY(char *) paths;
    bench_phase phase;
    uint32_t round;
    uint64_t phase_start;
};

void bench_print_heading(void);

#endif
