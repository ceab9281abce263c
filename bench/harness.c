#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/report.h"
#include "programs/programs.h"

enum { FEWEST_ROUNDS = 3 };

const bench_settings *bench_options(const bench *b) {
    return &b->settings;
}

const char *bench_case_name(const bench *b) {
    return b->name;
}

tuff_device_desc bench_device_desc(bench *b) {
    return (tuff_device_desc){.name = "tuff-bench",
                              .optional_features = TUFF_FEATURES_ALL,
                              .adapter = b->adapter,
                              .on_message = cli_on_message};
}

tuff_device *bench_device(bench *b) {
    tuff_device_desc desc = bench_device_desc(b);
    if (!b->device) b->device = tuff_device_create(&desc);
    return b->device;
}

void bench_close_device(bench *b) {
    tuff_device_destroy(b->device);
    b->device = NULL;
}

const char *bench_scratch_path(bench *b, const char *name) {
    if (!b->scratch) b->scratch = scratch_create();
    char *path = b->scratch ? tuff_os_format("%s/%s", b->scratch, name) : NULL;
    if (path && TUFF_ARRAY_PUSH(&b->paths, path)) return path;
    free(path);
    return NULL;
}

static void enter(bench *b, bench_phase phase) {
    b->phase = phase;
    b->round = 0;
    b->phase_start = tuff_os_now_ns();
}

bool bench_repeat(bench *b, uint32_t rounds) {
    if (b->settings.tiny) rounds = 1;
    double share = bench_since(b->phase_start) / 1e9 / b->seconds;
    b->round++;
    switch (b->phase) {
    case BENCH_OUTSIDE: enter(b, BENCH_WARMING); break;
    case BENCH_WARMING:
        // The first round builds pipelines, while the GPU idles. Its clocks then need steady work to come back.
        if (b->round == 1) b->phase_start = tuff_os_now_ns();
        if (b->settings.tiny || bench_since(b->phase_start) >= b->warm_up * 1e9) enter(b, BENCH_MEASURING);
        break;
    case BENCH_MEASURING:
        if (b->round >= rounds || (b->round >= FEWEST_ROUNDS && share > 1)) enter(b, BENCH_OUTSIDE);
        break;
    }
    return b->phase != BENCH_OUTSIDE;
}

void bench_record(bench *b, const bench_figure *figure, double ns) {
    if (b->phase == BENCH_WARMING) return;
    bench_series fresh = {.figure = *figure};
    snprintf(fresh.label, sizeof fresh.label, "%s", figure->label ? figure->label : "");
    size_t at = 0;
    while (at < b->series.count && strcmp(b->series.items[at].label, fresh.label) != 0) at++;
    if ((at == b->series.count && !TUFF_ARRAY_PUSH(&b->series, fresh)) || !TUFF_ARRAY_PUSH(&b->series.items[at].ns, ns))
        b->out_of_memory = true;
}

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

// By nearest rank over the times, so for a rate too the higher percentile is the slower round.
static double percentile(const bench_series *sorted, size_t percent) {
    double ns = sorted->ns.items[tuff_divide_up(sorted->ns.count * percent, 100) - 1];
    double each = ns / (double)TUFF_MAX(sorted->figure.items, 1);
    switch (sorted->figure.unit) {
    case BENCH_MS: return each / 1e6;
    case BENCH_US: return each / 1e3;
    case BENCH_NS: return each;
    case BENCH_MIB: return each / (double)TUFF_MIB;
    case BENCH_GB_PER_S: return 1 / each;
    case BENCH_PER_S: return 1e9 / each;
    }
    return 0;
}

void bench_print_heading(void) {
    printf("%-24s %-28s %10s %10s %-5s %6s %10s\n", "case", "figure", "p50", "p99", "unit", "rounds", "H100 goal");
}

static void print_number(double value) {
    printf(" %10.*f", value >= 1000 ? 0 : value >= 10 ? 1 : 3, value);
}

static void report_series(bench *b, bench_series *series) {
    static const char *const units[] = {[BENCH_MS] = "ms",   [BENCH_US] = "us",         [BENCH_NS] = "ns",
                                        [BENCH_MIB] = "MiB", [BENCH_GB_PER_S] = "GB/s", [BENCH_PER_S] = "/s"};
    const bench_figure *figure = &series->figure;
    qsort(series->ns.items, series->ns.count, sizeof(double), compare_doubles);
    double p50 = percentile(series, 50), p99 = percentile(series, 99);
    printf("%-24s %-28s", b->name, series->label);
    print_number(p50);
    print_number(p99);
    printf(" %-5s %6zu", units[figure->unit], series->ns.count);
    bool met = figure->unit >= BENCH_GB_PER_S ? p50 >= figure->target : p50 <= figure->target;
    if (figure->target > 0 && !b->settings.tiny) printf(" %10g %s", figure->target, met ? "met" : "missed");
    putchar('\n');
    json_array_append_new(b->figures, json_pack("{ss ss ss so? so? sI so*}", "case", b->name, "figure", series->label,
                                                "unit", units[figure->unit], "p50", json_real(p50), "p99",
                                                json_real(p99), "rounds", (json_int_t)series->ns.count, "goal",
                                                figure->target > 0 ? json_real(figure->target) : NULL));
}

// Whether `name` holds one of the texts between commas.
static bool matches(const char *name, const char *texts) {
    for (const char *text = texts; *text; text += strspn(text, ",")) {
        size_t length = strcspn(text, ",");
        for (const char *at = name; length && *at; at++)
            if (strncmp(at, text, length) == 0) return true;
        text += length;
    }
    return false;
}

void bench_case(bench *b, const char *name, bench_case_fn *run, const void *argument) {
    if ((b->only && !matches(name, b->only)) || (b->except && matches(name, b->except))) return;
    b->chosen_count++;
    if (b->list) {
        puts(name);
        return;
    }
    b->name = name;
    b->out_of_memory = false;
    enter(b, BENCH_OUTSIDE);
    tuff_status status = run(b, argument);
    if (status == TUFF_OK && b->out_of_memory) status = TUFF_FAIL_MEMORY("the timings");
    if (status != TUFF_OK) {
        bool skipped = status == TUFF_ERROR_UNSUPPORTED;
        printf("%-24s %s: %s\n", name, skipped ? "skipped" : "FAILED", tuff_last_error());
        json_array_append_new(skipped ? b->skipped : b->failed,
                              json_pack("{ss so}", "case", name, "cause", cli_json_text(tuff_last_error())));
    }
    for (size_t i = 0; i < b->series.count; i++) {
        if (status == TUFF_OK) report_series(b, &b->series.items[i]);
        free(b->series.items[i].ns.items);
    }
    fflush(stdout);
    for (size_t i = 0; i < b->paths.count; i++) free(b->paths.items[i]);
    b->series.count = b->paths.count = 0;
    scratch_remove(b->scratch);
    b->scratch = NULL;
}
