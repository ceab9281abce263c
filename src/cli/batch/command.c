// tuff batch's options, and the order of its steps.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "cli/batch/batch.h"
#include "cli/batch/system.h"
#include "cli/commands.h"
#include "cli/report.h"

// Each worker holds a GPU context and loads on all cores, so a few keep a machine busy.
enum { MIN_DEFAULT_JOBS = 2, MAX_DEFAULT_JOBS = 8 };

enum { SECONDS_A_MODEL = 300, SECONDS_A_VIEW = 60 };

tuff_status batch_path(char *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, BATCH_PATH_SIZE, format, arguments);
    va_end(arguments);
    return length < BATCH_PATH_SIZE ? TUFF_OK : TUFF_FAIL(TUFF_ERROR_SYSTEM, "the path %.200s... is too long", path);
}

uint64_t batch_hash(const void *bytes, size_t size, uint64_t seed) {
    return XXH64(bytes, size, seed);
}

static tuff_status parse_aov(const cli_option *option, const char *text, void *field) {
    (void)option;
    size_t length = strcspn(text, "=");
    uint32_t aov, ending = BATCH_NPY;
    TUFF_TRY(cli_read_choice(CLI_AOVS, text, length, &aov));
    if (text[length])
        TUFF_TRY(cli_read_choice(BATCH_AOV_ENDINGS, text + length + 1, strlen(text + length + 1), &ending));
    batch_aov *chosen = (batch_aov *)field + aov;
    if (chosen->wanted && chosen->ending != ending)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "that AOV already has another format");
    *chosen = (batch_aov){true, ending};
    return TUFF_OK;
}

// Schedulers count from 0 or from 1. With N standing for 0, either range covers the list once.
static tuff_status parse_shard(const cli_option *option, const char *text, void *field) {
    (void)option;
    uint64_t index, count;
    const char *slash = strchr(text, '/'), *second = slash ? slash + 1 : "";
    if (!cli_read_digits(&text, &index) || text != slash || !cli_read_digits(&second, &count) || *second ||
        count == 0 || count > UINT32_MAX || index > count)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "expected I/N, with I from 0 to N-1 or from 1 to N");
    memcpy(field, (uint32_t[]){(uint32_t)(index % count), (uint32_t)count}, 2 * sizeof(uint32_t));
    return TUFF_OK;
}

#define AT(field) offsetof(batch_job, field)
static const cli_option output_options[] = {
    {"output", "DIR", cli_parse_text, AT(folder), .letter = 'o',
     .help = "gets a folder for each model, and report.jsonl"},
    {"format", BATCH_COLOR_ENDINGS, cli_parse_choice, AT(color_ending), .help = "of the colour images (png)"},
    {"aov", "NAME=" BATCH_AOV_ENDINGS, parse_aov, AT(aovs),
     .help = "also write depth, normal, instance, material, albedo or position; repeatable"},
    {"views", "KIND:N|FILE", batch_parse_views, AT(views),
     .help = "orbit:N, sphere:N, random:N or a transforms.json (one view, as in tuff render)"},
    {"elevation", "DEGREES", cli_parse_numbers, AT(views.elevation), .help = "of an orbit (29.5)"},
    {"distance", "UNITS", cli_parse_numbers, AT(views.distance),
     .help = "from the eye to the target in orbit, sphere and random views (enough to see the whole model)"},
    {"normalize", NULL, cli_parse_flag, AT(normalize), .help = "fit the posed model into the cube from -0.5 to 0.5"},
};

static const cli_option work_options[] = {
    {"shard", "I/N", parse_shard, AT(shard), .help = "take every Nth model; I runs from 0 to N-1 or from 1 to N"},
    {"jobs", "N", cli_parse_u32, AT(jobs), .help = "models at once (half the cores, from 2 to 8)", .min = 1,
     .max = BATCH_MAX_JOBS},
    {"timeout", "SECONDS", cli_parse_float, AT(timeout), .help = "for one model (300, and 60 for each view)",
     .min = 0.001, .max = 1e9},
    {"max-memory", "BYTES", cli_parse_u64, AT(max_memory),
     .help = "for the process that holds one model (half of the machine's)", .min = 1, .max = 0x1p64},
};

// All options are recorded but those that cannot change a finished file.
static void record_option(void *user, const cli_group *group, const cli_option *option, const char *text) {
    static const char *const harmless[] = {"output", "aov", "threads", "asset-root", "no-culling"};
    batch_job *job = user;
    if (group->options == work_options || group->target == &job->device || group->target == &job->model.load.limits)
        return;
    for (size_t i = 0; i < TUFF_COUNT(harmless); i++)
        if (strcmp(option->name, harmless[i]) == 0) return;
    json_object_set_new(job->recorded, option->name, cli_json_text(text ? text : ""));
}

// A repeatable option is recorded by its outcome, so that the order does not count.
static void record_aovs(batch_job *job) {
    char text[BATCH_PATH_SIZE] = "";
    for (uint32_t aov = 0; aov < TUFF_AOV_COUNT; aov++) {
        job->picture.request.aovs[aov] = job->aovs[aov].wanted;
        int lengths[2];
        const char *name = cli_choice_word(CLI_AOVS, aov, &lengths[0]);
        const char *ending = cli_choice_word(BATCH_AOV_ENDINGS, job->aovs[aov].ending, &lengths[1]);
        if (job->aovs[aov].wanted)
            sprintf(text + strlen(text), "%s%.*s=%.*s", text[0] ? " " : "", lengths[0], name, lengths[1], ending);
    }
    if (text[0]) json_object_set_new(job->recorded, "aov", json_string(text));
}

static tuff_status read_arguments(batch_job *job, int count, char **words) {
    const cli_group groups[] = {CLI_GROUP("Output", output_options, job),
                                CLI_GROUP("Work", work_options, job),
                                cli_picture_group(&job->picture),
                                cli_camera_group(&job->camera),
                                cli_model_group(&job->model),
                                cli_limits_group(&job->model.load.limits),
                                cli_device_group(&job->device)};
    const cli_syntax syntax = {
        .usage = "tuff batch MODELS -o DIR [options]",
        .about = "Renders every model in a folder, in a list file, or in the list on standard input (-).\n"
                 "Run again, it goes on where it stopped. Defaults are in brackets.",
        .operand = "MODELS",
        .groups = groups,
        .group_count = TUFF_COUNT(groups),
        .on_option = record_option,
        .user = job};
    TUFF_TRY(cli_parse(&syntax, count, words, &job->models_path));
    if (!job->folder) return TUFF_FAIL(TUFF_ERROR_USAGE, "-o DIR is missing: %s", syntax.usage);
    record_aovs(job);
    TUFF_TRY(cli_camera_check(&job->camera));
    TUFF_TRY(batch_check_views(job));
    char name[BATCH_NAME_SIZE];
    batch_file_name(job, BATCH_COLOR, 0, name);
    TUFF_TRY(cli_picture_fit_file(&job->picture, name));

    uint32_t half_the_cores = tuff_os_core_count() / 2;
    if (job->jobs == 0) job->jobs = TUFF_MIN(TUFF_MAX(half_the_cores, MIN_DEFAULT_JOBS), MAX_DEFAULT_JOBS);
    if (job->timeout == 0) job->timeout = (float)(SECONDS_A_MODEL + SECONDS_A_VIEW * job->views.count);
    if (job->max_memory == 0) job->max_memory = physical_memory_bytes() / 2;
    return TUFF_OK;
}

static tuff_status run(batch_job *job) {
    cli_picture_warn_of_idle_options(&job->picture);
    TUFF_TRY(batch_list_models(job));
    TUFF_TRY(batch_open_folder(job));
    TUFF_TRY(batch_open_report(job));
    tuff_status status = batch_supervise(job);
    if (status != TUFF_OK) {
        tuff_saved_error cause;
        tuff_error_save(&cause);
        remove_tree(job->work_folder);
        tuff_error_restore(&cause);
        return status;
    }
    TUFF_TRY(batch_close_report(job));
    TUFF_TRY(remove_tree(job->work_folder));
    size_t failed = 0;
    for (size_t i = 0; i < job->models.count; i++) failed += !job->models.items[i].is_done;
    if (failed == 0) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_DATA, "%zu of %zu models failed; %s has the causes", failed, job->models.count,
                     job->report_path);
}

tuff_status cli_batch(int count, char **words) {
    batch_job job = {.views = {.pattern = BATCH_ONE_VIEW, .count = 1}, .shard = {0, 1}, .recorded = json_object()};
    tuff_status status = read_arguments(&job, count, words);
    if (status == TUFF_OK) status = run(&job);
    if (job.report) fclose(job.report);
    batch_free_models(&job);
    free(job.other_lines.items);
    free(job.views.cameras);
    free(job.work_folder);
    free(job.report_path);
    json_decref(job.recorded);
    return status;
}
