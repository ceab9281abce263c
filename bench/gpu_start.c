// Start-up: to a first result, and to a frame with a thousand distinct pipelines, cold and warm.
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "programs/programs.h"

typedef struct readings {
    uint64_t spawned, finished, began, longest_call;
} readings;

static tuff_status run_child(bench *b, const char *mode, const char *folder, readings *times) {
    static const char *const no_driver_caches[] = {"__GL_SHADER_DISK_CACHE=0", "MESA_SHADER_CACHE_DISABLE=true", NULL};
    const char *adapter = bench_device_desc(b).adapter;
    const char *arguments[] = {adapter ? adapter : "", mode,
                               !folder                  ? NULL
                               : bench_options(b)->tiny ? "4"
                                                        : "1000",
                               folder, NULL};
    program child = {0};
    bench_close_device(b);
    times->spawned = tuff_os_now_ns();
    tuff_status status = program_start(&(program_desc){.name = "tuff_bench_child",
                                                       .arguments = arguments,
                                                       .variables = folder ? no_driver_caches : NULL},
                                       &child);
    if (status == TUFF_OK) status = program_finish(&child);
    if (status == TUFF_OK && child.status) status = TUFF_FAIL(TUFF_ERROR_SYSTEM, "%s", child.err);
    if (status == TUFF_OK) {
        char *text = child.out;
        times->finished = strtoull(text, &text, 10);
        times->began = strtoull(text, &text, 10);
        times->longest_call = strtoull(text, &text, 10);
    }
    program_free(&child);
    return status;
}

static tuff_status first_result(bench *b, const void *argument) {
    (void)argument;
    while (bench_repeat(b, 10)) {
        readings times;
        TUFF_TRY(run_child(b, "default", NULL, &times));
        bench_record(b, &(bench_figure){"tuff", BENCH_MS, .target = 140}, (double)(times.finished - times.spawned));
        TUFF_TRY(run_child(b, "lean", NULL, &times));
        bench_record(b, &(bench_figure){"tuff, one queue, no features", BENCH_MS, .target = 140},
                     (double)(times.finished - times.spawned));
    }
    return TUFF_OK;
}

static tuff_status start_with_pipelines(bench *b, const char *folder, const char *label,
                                        const char *label_with_process) {
    readings times;
    TUFF_TRY(run_child(b, "wait", folder, &times));
    bench_record(b, &(bench_figure){.label = label, .unit = BENCH_MS}, (double)(times.finished - times.began));
    bench_record(b, &(bench_figure){.label = label_with_process, .unit = BENCH_MS},
                 (double)(times.finished - times.spawned));
    return TUFF_OK;
}

static tuff_status many_pipelines(bench *b, const void *argument) {
    (void)argument;
    const char *folder = bench_scratch_path(b, "waiting"), *other = bench_scratch_path(b, "skipping");
    if (!folder || !other) return tuff_last_status();
    TUFF_TRY(start_with_pipelines(b, folder, "cold", "cold, from process start"));
    for (int i = 0; i < (bench_options(b)->tiny ? 1 : 3); i++)
        TUFF_TRY(start_with_pipelines(b, folder, "warm", "warm, from process start"));
    readings times;
    TUFF_TRY(run_child(b, "skip", other, &times));
    bench_record(b, &(bench_figure){"longest skipping draw call", BENCH_US, .target = 1000},
                 (double)times.longest_call);
    return TUFF_OK;
}

void bench_gpu_start(bench *b) {
    bench_case(b, "gpu/first-result", first_result, NULL);
    bench_case(b, "gpu/1000-pipelines", many_pipelines, NULL);
}
