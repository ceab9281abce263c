// tuff batch on a long list of small models, of which a few are broken: its speed, its memory and its report.
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "cli/batch/system/process.h"
#include "programs/programs.h"

enum { PATH_SIZE = 4096, BROKEN_COUNT = 10, SAMPLE_NS = 50000000, MOST_SAMPLES = 100000 };

// Tetrahedra of many heights. A broken one names a corner that it lacks.
static tuff_status write_models(const char *folder, const char *list, uint32_t count) {
    FILE *names = fopen(list, "w");
    if (!names) return tuff_os_fail("write", list);
    tuff_status status = TUFF_OK;
    for (uint32_t i = 0; i < count && status == TUFF_OK; i++) {
        char path[PATH_SIZE], text[256];
        snprintf(path, sizeof path, "%s/%u.obj", folder, i);
        int size =
            snprintf(text, sizeof text, "v 0 0 0\nv 1 0 0\nv 0 %g 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 %d\n",
                     1 + (double)i / count, i % (count / BROKEN_COUNT) == 1 ? 99 : 4);
        status = tuff_os_file_write(path, &(tuff_bytes){text, (size_t)size}, 1);
        fprintf(names, "%s\n", path);
    }
    return fclose(names) != 0 ? tuff_os_fail("write", list) : status;
}

static uint64_t family_bytes(pid_t parent) {
    char path[PATH_SIZE], children[PATH_SIZE] = "";
    snprintf(path, sizeof path, "/proc/%ld/task/%ld/children", (long)parent, (long)parent);
    FILE *file = fopen(path, "re");
    if (file && !fgets(children, sizeof children, file)) children[0] = '\0';
    if (file) fclose(file);
    uint64_t bytes = private_resident_bytes(parent);
    char *rest = children;
    for (long id; (id = strtol(rest, &rest, 10)) > 0;) bytes += private_resident_bytes((pid_t)id);
    return bytes;
}

static tuff_status check_report(const char *folder, uint32_t count) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/report.jsonl", folder);
    FILE *file = fopen(path, "re");
    if (!file) return tuff_os_fail("open", path);
    uint32_t lines = 0, right = 0;
    for (json_t *line; (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); lines++) {
        const char *status = json_string_value(json_object_get(line, "status"));
        right += status && strcmp(status, lines % (count / BROKEN_COUNT) == 1 ? "refused" : "ok") == 0;
        json_decref(line);
    }
    fclose(file);
    return lines == count && right == count
               ? TUFF_OK
               : BENCH_WRONG("of %u models, %u have a line and %u the right status", count, lines, right);
}

// Records the most private memory that the job's processes held together, in each half of its time.
static tuff_status watch_job(bench *b, const char *const *arguments, uint32_t count) {
    static uint64_t samples[MOST_SAMPLES];
    size_t taken = 0;
    program run;
    uint64_t start = tuff_os_now_ns();
    tuff_status status = program_start(&(program_desc){.name = "tuff", .arguments = arguments}, &run);
    for (; status == TUFF_OK && taken < MOST_SAMPLES && program_is_running(&run); tuff_os_sleep_ns(SAMPLE_NS))
        samples[taken++] = family_bytes(run.id);
    if (status == TUFF_OK) status = program_finish(&run);
    program_free(&run);
    bench_record(b, &(bench_figure){"models", BENCH_PER_S, .items = count}, bench_since(start));
    uint64_t peaks[2] = {0};
    for (size_t i = 0; i < taken; i++) peaks[2 * i / taken] = TUFF_MAX(peaks[2 * i / taken], samples[i]);
    bench_record(b, &(bench_figure){"memory, first half", .unit = BENCH_MIB}, (double)peaks[0]);
    bench_record(b, &(bench_figure){"memory, second half", .unit = BENCH_MIB}, (double)peaks[1]);
    return status;
}

static tuff_status run_case(bench *b, const void *argument) {
    (void)argument;
    uint32_t count = bench_options(b)->tiny ? 2 * BROKEN_COUNT : 100000;
    const char *list = bench_scratch_path(b, "list.txt"), *adapter = bench_device_desc(b).adapter;
    char *models = scratch_create(), *dataset = scratch_create();
    const char *arguments[] = {
        "batch", list, "-o", dataset, "--views=still:1", "--size=64x64", adapter ? "--device" : NULL, adapter, NULL};
    bench_close_device(b);
    tuff_status status = list && models && dataset ? write_models(models, list, count) : tuff_last_status();
    if (status == TUFF_OK) status = watch_job(b, arguments, count);
    if (status == TUFF_OK) status = check_report(dataset, count);
    scratch_remove(models);
    scratch_remove(dataset);
    return status;
}

void bench_long_batch(bench *b) {
    bench_case(b, "batch/small-100k", run_case, NULL);
}
