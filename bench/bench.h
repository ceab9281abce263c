// The benchmark's harness. A suite names its cases, and a case looks like this:
//
//     static tuff_status copy_case(bench *b, const void *argument) {
//         uint64_t size = bench_options(b)->tiny ? 4096 : 256 * TUFF_MIB;
//         while (bench_repeat(b, 100)) {
//             uint64_t start = tuff_os_now_ns();
//             TUFF_TRY(copy(size));
//             bench_record(b, &(bench_figure){"tuff", BENCH_GB_PER_S, .items = size}, bench_since(start));
//         }
//         return copied_right() ? TUFF_OK : BENCH_WRONG("the copy differs from its source");
//     }
//
// A case's figures are reported only if it gives TUFF_OK. TUFF_ERROR_UNSUPPORTED skips it; all else fails the run.
#ifndef TUFF_BENCH_H
#define TUFF_BENCH_H

#include <tuff/render.h>

#include "base/error.h"
#include "base/os.h"
#include "base/sizes.h"

typedef struct bench bench;

typedef struct bench_settings {
    bool tiny;            // sizes that only show that the case works
    bool passes;          // also time each of a frame's passes
    const char *model;    // for the cases on a real model; NULL for the demo scene
    const char *robot;    // for the worlds/ cases; NULL for a stand-in
    const char *pictures; // a folder for the frames, to look at; may be NULL
    const char *pyrender; // a Python that has it; may be NULL
    tuff_mode mode;
    tuff_raster raster;
} bench_settings;

const bench_settings *bench_options(const bench *b);

// The device that cases share, made on first use; NULL if that fails. Cases that want their own start from the desc.
tuff_device *bench_device(bench *b);
tuff_device_desc bench_device_desc(bench *b);

// For timing a process's start: a driver starts faster while another process has the GPU open.
void bench_close_device(bench *b);

// A path in a folder that is removed when the case ends, as the text is. NULL if that fails.
const char *bench_scratch_path(bench *b, const char *name);

typedef tuff_status bench_case_fn(bench *b, const void *argument);

// Runs the case now, if the user's filter chooses its name. Names look like "gpu/dispatch".
void bench_case(bench *b, const char *name, bench_case_fn *run, const void *argument);
const char *bench_case_name(const bench *b);

// True for some warm-up rounds, whose records are dropped, and then for `rounds` more, or fewer if time runs out.
// A case may run several such loops, one after another.
bool bench_repeat(bench *b, uint32_t rounds);

typedef enum bench_unit { BENCH_MS, BENCH_US, BENCH_NS, BENCH_MIB, BENCH_GB_PER_S, BENCH_PER_S } bench_unit;

typedef struct bench_figure {
    const char *label; // tells the figures of one case apart, such as "tuff" and "sdl3"
    bench_unit unit;
    uint64_t items; // in one round, 1 by default: times are for each item, and rates count items or bytes
    double target;  // on an H100, in the unit; 0 if there is none
} bench_figure;

// Adds a round that took `ns` to the figure with this label. Outside a loop it always counts.
// For BENCH_MIB, `ns` is a number of bytes.
void bench_record(bench *b, const bench_figure *figure, double ns);

static inline double bench_since(uint64_t start) {
    return (double)(tuff_os_now_ns() - start);
}

#define BENCH_WRONG(...) TUFF_FAIL(TUFF_ERROR_DATA, "wrong result: " __VA_ARGS__)

// The suites, which main.c lists.

typedef void bench_suite_fn(bench *b);

bench_suite_fn bench_frames;
bench_suite_fn bench_gpu;
bench_suite_fn bench_gpu_start;
bench_suite_fn bench_julia;
bench_suite_fn bench_load_batch;
bench_suite_fn bench_load_models;
bench_suite_fn bench_long_batch;
bench_suite_fn bench_models;
bench_suite_fn bench_rays;
bench_suite_fn bench_robots;
bench_suite_fn bench_views;
bench_suite_fn bench_wide;

#endif
