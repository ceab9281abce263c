// Tuff's one benchmark program.
#include <stdlib.h>
#include <string.h>

#include "base/layers.h"
#include "cli/report.h"
#include "cli/settings.h"
#include "harness.h"

static bench_suite_fn *const suites[] = {
    bench_gpu,         bench_gpu_start,  bench_frames,     bench_julia, bench_models, bench_views,
    bench_load_models, bench_load_batch, bench_long_batch, bench_wide,  bench_robots, bench_rays,
};

typedef struct arguments {
    bench bench;
    const char *json_path;
} arguments;

#define AT(field) offsetof(arguments, bench.field)
static const cli_option options[] = {
    {"only", "TEXT,...", cli_parse_text, AT(only), .help = "run the cases whose names hold one of these"},
    {"except", "TEXT,...", cli_parse_text, AT(except), .help = "leave those out"},
    {"list", NULL, cli_parse_flag, AT(list), .help = "print the names and run nothing"},
    {"tiny", NULL, cli_parse_flag, AT(settings.tiny), .help = "small sizes, once, to see that all of it works"},
    {"seconds", "S", cli_parse_float, AT(seconds), .help = "the most time for one figure (1)", .min = 0.001,
     .max = 3600},
    {"warm-up", "S", cli_parse_float, AT(warm_up), .help = "of a figure's own work before it is timed (0.4)",
     .max = 3600},
    {"json", "FILE", cli_parse_text, offsetof(arguments, json_path), .help = "also write the figures here"},
    {"model", "FILE", cli_parse_text, AT(settings.model), .help = "for the model/ cases (the demo scene)"},
    {"robot", "FILE", cli_parse_text, AT(settings.robot), .help = "for the worlds/ cases (a stand-in)"},
    {"pictures", "DIR", cli_parse_text, AT(settings.pictures), .help = "save the frames here, to look at"},
    {"passes", NULL, cli_parse_flag, AT(settings.passes), .help = "also time each pass of a frame, in further rounds"},
    {"pyrender", "PYTHON", cli_parse_text, AT(settings.pyrender),
     .help = "also time the spheres in pyrender, which this Python has"},
    {"mode", CLI_MODES, cli_parse_choice, AT(settings.mode), .help = "for the cases that name none (deferred)"},
    {"raster", CLI_RASTERS, cli_parse_choice, AT(settings.raster), .help = "(auto)"},
    {"device", "INDEX|NAME|UUID", cli_parse_text, AT(adapter), .help = "(the best GPU, else lavapipe)"},
};

static tuff_status save_report(bench *b, const char *path) {
    if (!bench_device(b)) return tuff_last_status();
    const tuff_adapter_info *adapter = tuff_device_info(b->device);
    json_t *report = json_pack("{so so sI sb sO sO sO}", "device", cli_json_text(adapter->name), "driver",
                               cli_json_text(adapter->driver), "cores", (json_int_t)tuff_os_core_count(), "tiny",
                               b->settings.tiny, "figures", b->figures, "skipped", b->skipped, "failed", b->failed);
    char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    tuff_status status = text ? tuff_os_file_write(path, (tuff_bytes[]){{text, strlen(text)}, {"\n", 1}}, 2)
                              : TUFF_FAIL_MEMORY("the report");
    free(text);
    json_decref(report);
    return status;
}

static tuff_status run(arguments *given, int count, char **words) {
    bench *b = &given->bench;
    const cli_group group = CLI_GROUP("Options", options, given);
    const cli_syntax syntax = {"tuff_bench [options]", "Times Tuff, and checks each result.", NULL, .groups = &group,
                               .group_count = 1};
    TUFF_TRY(cli_parse(&syntax, count, words, NULL));
    if (b->settings.pictures) TUFF_TRY(tuff_os_folder_create(b->settings.pictures));
    if (!b->list) {
        if (!bench_device(b)) return tuff_last_status();
        const tuff_adapter_info *adapter = tuff_device_info(b->device);
        printf("%s; %s; %u cores\n\n", adapter->name, adapter->driver, tuff_os_core_count());
        bench_print_heading();
    }
    for (size_t i = 0; i < TUFF_COUNT(suites); i++) suites[i](b);
    if (b->chosen_count == 0) return TUFF_FAIL(TUFF_ERROR_USAGE, "no case has such a name; --list prints them");
    if (given->json_path && !b->list) TUFF_TRY(save_report(b, given->json_path));
    size_t failures = json_array_size(b->failed);
    return failures ? TUFF_FAIL(TUFF_ERROR_DATA, "%zu of %u cases failed", failures, b->chosen_count) : TUFF_OK;
}

int main(int argc, char **argv) {
    tuff_offer_layers();
    arguments given = {
        .bench = {
            .warm_up = 0.4f, .seconds = 1, .figures = json_array(), .skipped = json_array(), .failed = json_array()}};
    bench *b = &given.bench;
    int exit_status = cli_exit_status(run(&given, argc - 1, argv + 1));
    bench_close_device(b);
    json_decref(b->figures);
    json_decref(b->skipped);
    json_decref(b->failed);
    free(b->series.items);
    free(b->paths.items);
    return exit_status;
}
