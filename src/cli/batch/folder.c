// The output folder: its locks, its place for unfinished work, and batch.json, which says what options it was made
// with.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/batch/batch.h"
#include "cli/batch/system.h"

enum { FORMAT_VERSION = 1 };

// A file counts by its content, so it may move, but not change.
static tuff_status record_file(const batch_job *job, const char *option, const char *path) {
    void *bytes;
    size_t size;
    TUFF_TRY(tuff_os_file_read(path, job->model.load.limits.file_size ? job->model.load.limits.file_size : SIZE_MAX,
                               &bytes, &size));
    json_object_set_new(job->recorded, option,
                        json_sprintf("<a file with the XXH64 %016" PRIx64 ">", batch_hash(bytes, size, 0)));
    free(bytes);
    return TUFF_OK;
}

static tuff_status fail_changed(const batch_job *job, const char *option, const json_t *before, const json_t *now) {
    const char *old_text = json_string_value(before), *new_text = json_string_value(now);
    return TUFF_FAIL(TUFF_ERROR_USAGE,
                     "%s was made %s --%s%s%s, and this run has %s%s; repeat the options in its batch.json, or choose "
                     "another folder",
                     job->folder, old_text ? "with" : "without", option, old_text && old_text[0] ? " " : "",
                     old_text ? old_text : "",
                     !new_text     ? "not"
                     : new_text[0] ? ""
                                   : "it",
                     new_text ? new_text : "");
}

// --lenient may be added, since it changes only models that failed without it.
static tuff_status compare_options(const batch_job *job, json_t *before) {
    const char *option;
    json_t *value;
    json_object_foreach(before, option, value) {
        const json_t *now = json_object_get(job->recorded, option);
        if (!json_equal(value, now)) return fail_changed(job, option, value, now);
    }
    json_object_foreach(job->recorded, option, value) {
        if (!json_object_get(before, option) && strcmp(option, "lenient") != 0)
            return fail_changed(job, option, NULL, value);
    }
    return TUFF_OK;
}

static tuff_status note_output(void *found, const char *name) {
    size_t length = strlen(name);
    *(bool *)found |= strncmp(name, "report", 6) == 0 && strcmp(name + length - 6, ".jsonl") == 0;
    return TUFF_OK;
}

// Without a report the folder has nothing to mix with, so a first run that could not start does not spoil it.
static tuff_status settle_options(const batch_job *job) {
    char path[BATCH_PATH_SIZE];
    TUFF_TRY(batch_path(path, "%s/batch.json", job->folder));
    bool has_report = false, exists = tuff_os_file_info(path, &(tuff_file_info){0}) == TUFF_OK;
    TUFF_TRY(tuff_os_folder_list(job->folder, note_output, &has_report));
    json_t *stored = json_load_file(path, 0, NULL), *before = json_object_get(stored, "options");
    bool is_ours =
        json_integer_value(json_object_get(stored, "tuff_batch")) == FORMAT_VERSION && json_is_object(before);
    tuff_status status = TUFF_OK;
    if (!is_ours && (exists || has_report))
        status = TUFF_FAIL(TUFF_ERROR_DATA,
                           "%s is missing, or not from this version of tuff batch; choose another folder", path);
    else if (has_report)
        status = compare_options(job, before);
    if (status == TUFF_OK && !json_equal(before, job->recorded))
        status = batch_write_json(job->folder, "batch.json",
                                  json_pack("{si sO}", "tuff_batch", FORMAT_VERSION, "options", job->recorded));
    json_decref(stored);
    return status;
}

static tuff_status create_report(const batch_job *job) {
    FILE *file = fopen(job->report_path, "ae");
    return file && fclose(file) == 0 ? TUFF_OK : tuff_os_fail("create", job->report_path);
}

tuff_status batch_open_folder(batch_job *job) {
    if (job->views.path) TUFF_TRY(record_file(job, "views", job->views.path));
    if (job->picture.environment.kind == TUFF_ENVIRONMENT_IMAGE)
        TUFF_TRY(record_file(job, "env", job->picture.environment_path));
    char shard[BATCH_NAME_SIZE] = "", path[BATCH_PATH_SIZE];
    if (job->shard[1] > 1) snprintf(shard, sizeof shard, "-%" PRIu32 "-of-%" PRIu32, job->shard[0], job->shard[1]);
    job->work_folder = tuff_os_format("%s/.tuff/work%s", job->folder, shard);
    job->report_path = tuff_os_format("%s/report%s.jsonl", job->folder, shard);
    if (!job->work_folder || !job->report_path) return TUFF_ERROR_OUT_OF_MEMORY;
    TUFF_TRY(batch_path(path, "%s/.tuff", job->folder));
    TUFF_TRY(tuff_os_folder_create(path));

    int shard_lock, options_lock; // the first is held until the program ends
    TUFF_TRY(batch_path(path, "%s/.tuff/lock%s", job->folder, shard));
    TUFF_TRY(lock_take(path, &shard_lock));
    TUFF_TRY(batch_path(path, "%s/.tuff/lock-options", job->folder));
    TUFF_TRY(lock_take(path, &options_lock));
    tuff_status status = settle_options(job);
    if (status == TUFF_OK) status = create_report(job);
    lock_release(options_lock);
    TUFF_TRY(status);
    TUFF_TRY(remove_tree(job->work_folder));
    return tuff_os_folder_create(job->work_folder);
}
