// report.jsonl: lines are added as models end, and put in the list's order, one for each, when the job ends. Only
// their places are kept in memory.
#include <stdlib.h>
#include <string.h>

#include "cli/batch/batch.h"
#include "cli/batch/system.h"
#include "cli/report.h"

// What tells whether a file is still the one that was rendered.
static json_t *describe_file(const char *path) {
    tuff_file_info info;
    char *real = tuff_os_real_path(path);
    json_t *facts = !real || tuff_os_file_info(real, &info) != TUFF_OK
                        ? json_null()
                        : json_pack("{so sI sI}", "path", cli_json_text(real), "bytes", (json_int_t)info.size,
                                    "modified_ns", (json_int_t)info.modified_ns);
    free(real);
    return facts;
}

json_t *batch_report_line(const batch_model *model, const char *status, const char *cause) {
    char folder[BATCH_NAME_SIZE];
    batch_folder_name(model, folder);
    json_t *line = json_pack("{so ss ss so? s[] sn sn s[] s[]}", "model", cli_json_text(model->name), "folder", folder,
                             "status", status, "cause", cause ? cli_json_text(cause) : NULL, "warnings", "counts",
                             "milliseconds", "references", "missing");
    json_object_set_new(line, "file", describe_file(model->path)); // last, since it may replace the last error
    return line;
}

void batch_report_references(json_t *line, const tuff_scene *scene) {
    const tuff_names *paths = &scene->source->references;
    json_t *files = json_array();
    for (uint32_t i = 0; i < paths->count; i++) json_array_append_new(files, describe_file(paths->names[i]));
    json_object_set_new(line, "references", files);
    const tuff_names *missing = &scene->source->missing;
    for (uint32_t i = 0; i < missing->count; i++)
        json_array_append_new(json_object_get(line, "missing"), cli_json_text(missing->names[i]));
}

static bool has_changed_references(const json_t *line) {
    const json_t *files = json_object_get(line, "references");
    bool has_changed = false;
    for (size_t i = 0; i < json_array_size(files) && !has_changed; i++) {
        const char *path = json_string_value(json_object_get(json_array_get(files, i), "path"));
        json_t *now = path ? describe_file(path) : NULL;
        has_changed = json_is_object(now) && !json_equal(now, json_array_get(files, i));
        json_decref(now);
    }
    const json_t *missing = json_object_get(line, "missing");
    for (size_t i = 0; i < json_array_size(missing) && !has_changed; i++) {
        const char *path = json_string_value(json_array_get(missing, i));
        has_changed = path && tuff_os_file_info(path, &(tuff_file_info){0}) == TUFF_OK;
    }
    return has_changed;
}

static bool same_field(const json_t *a, const json_t *b, const char *key) {
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

// A model whose file is gone stays done. One that was copied elsewhere, with a new time, does too.
static tuff_status judge_line(const batch_job *job, const json_t *line, batch_model *model) {
    char folder[BATCH_NAME_SIZE], path[BATCH_PATH_SIZE];
    const char *status = json_string_value(json_object_get(line, "status"));
    batch_folder_name(model, folder);
    TUFF_TRY(batch_path(path, "%s/%s/transforms.json", job->folder, folder));
    model->is_done = status && strcmp(status, "ok") == 0 && tuff_os_file_info(path, &(tuff_file_info){0}) == TUFF_OK;
    if (!model->is_done) return TUFF_OK;
    json_t *now = describe_file(model->path);
    const json_t *before = json_object_get(line, "file");
    bool moved = !same_field(before, now, "path"), resized = !same_field(before, now, "bytes"),
         is_gone = json_is_null(now);
    model->is_done =
        is_gone || (!resized && (moved || (same_field(before, now, "modified_ns") && !has_changed_references(line))));
    json_decref(now);
    if (model->is_done || !moved) return TUFF_OK;
    const char *other = json_string_value(json_object_get(before, "path"));
    return TUFF_FAIL(TUFF_ERROR_DATA,
                     "%s/%s holds another model of the same name as %s, from %s; choose another folder", job->folder,
                     folder, model->path, other ? other : "elsewhere");
}

static int compare_models(const void *first, const void *second) {
    uint64_t a = (*(batch_model *const *)first)->hash, b = (*(batch_model *const *)second)->hash;
    return (a > b) - (a < b);
}

// A folder's name ends with its model's hash.
static tuff_status take_line(batch_job *job, batch_model **by_hash, const json_t *line, batch_span span) {
    const char *folder = json_string_value(json_object_get(line, "folder")),
               *dash = folder ? strrchr(folder, '-') : NULL;
    if (!dash) return TUFF_OK;
    batch_model *wanted = &(batch_model){.hash = strtoull(dash + 1, NULL, 16)};
    batch_model **found = bsearch(&wanted, by_hash, job->models.count, sizeof(batch_model *), compare_models);
    if (!found) return TUFF_ARRAY_PUSH(&job->other_lines, span) ? TUFF_OK : TUFF_ERROR_OUT_OF_MEMORY;
    (*found)->line = span;
    return judge_line(job, line, *found);
}

// A kill may have left half a line at the end, which is cut off.
static tuff_status read_lines(batch_job *job, batch_model **by_hash) {
    char *text = NULL;
    size_t capacity = 0;
    uint64_t offset = 0;
    tuff_status status = TUFF_OK;
    for (ssize_t size;
         status == TUFF_OK && (size = getline(&text, &capacity, job->report)) > 0 && text[size - 1] == '\n';) {
        json_t *line = json_loadb(text, (size_t)size, 0, NULL);
        status = take_line(job, by_hash, line, (batch_span){offset, (uint64_t)size});
        offset += (uint64_t)size;
        json_decref(line);
    }
    free(text);
    if (status == TUFF_OK && !feof(job->report)) return tuff_os_fail("read", job->report_path);
    return status == TUFF_OK ? cut_file(job->report, offset) : status;
}

tuff_status batch_open_report(batch_job *job) {
    job->report = fopen(job->report_path, "r+e");
    if (!job->report) return tuff_os_fail("open", job->report_path);
    batch_model **by_hash = calloc(job->models.count + 1, sizeof(batch_model *));
    if (!by_hash) return TUFF_FAIL_MEMORY("the report");
    for (size_t i = 0; i < job->models.count; i++) by_hash[i] = &job->models.items[i];
    qsort(by_hash, job->models.count, sizeof(batch_model *), compare_models);
    tuff_status status = read_lines(job, by_hash);
    free(by_hash);
    return status;
}

tuff_status batch_add_to_report(batch_job *job, batch_model *model, const json_t *line) {
    char *text = json_dumps(line, JSON_REAL_PRECISION(12));
    if (!text) return TUFF_FAIL_MEMORY("the report");
    off_t end = fseeko(job->report, 0, SEEK_END) == 0 ? ftello(job->report) : -1;
    bool is_whole = end >= 0 && fprintf(job->report, "%s\n", text) > 0 && fflush(job->report) == 0;
    tuff_status status = is_whole ? TUFF_OK : tuff_os_fail("write", job->report_path);
    if (!is_whole && end >= 0) cut_file(job->report, (uint64_t)end);
    model->line = (batch_span){(uint64_t)end, strlen(text) + 1};
    free(text);
    return status;
}

static bool copy_line(FILE *from, batch_span span, FILE *to) {
    char *text = malloc(span.size + 1);
    bool copied = text && fseeko(from, (off_t)span.offset, SEEK_SET) == 0 &&
                  fread(text, 1, span.size, from) == span.size && fwrite(text, 1, span.size, to) == span.size;
    free(text);
    return copied;
}

tuff_status batch_close_report(batch_job *job) {
    char path[BATCH_PATH_SIZE];
    TUFF_TRY(batch_path(path, "%s/report", job->work_folder));
    FILE *sorted = fopen(path, "we");
    if (!sorted) return tuff_os_fail("write", job->report_path);
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < job->other_lines.count; i++)
        is_whole = copy_line(job->report, job->other_lines.items[i], sorted);
    for (size_t i = 0; is_whole && i < job->models.count; i++)
        is_whole = copy_line(job->report, job->models.items[i].line, sorted);
    return fclose(sorted) == 0 && is_whole ? move_path(path, job->report_path)
                                           : tuff_os_fail("write", job->report_path);
}
