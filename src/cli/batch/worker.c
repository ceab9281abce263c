// A worker process: one device, and one model at a time. While the cores encode some views, the GPU renders the next.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/batch/batch.h"
#include "cli/batch/system.h"
#include "cli/facts.h"
#include "cli/report.h"
#include "cli/studio.h"

// A request holds enough views to keep many cores encoding, within this much readback memory.
enum { MAX_VIEWS_A_REQUEST = 64, BYTES_A_REQUEST = 64 << 20 };

typedef enum stage { LOAD, UPLOAD, RENDER, WRITE, STAGE_COUNT } stage;

typedef struct attempt {
    const batch_job *job;
    const batch_model *model;
    tuff_renderer *renderer;
    int channel;
    tuff_scene *scene;
    batch_shoot shoot;
    json_t *line;
    stage stage; // in which any failure came
    uint64_t lap_ns, ns[STAGE_COUNT];
} attempt;

static void send_message(int channel, batch_message_kind kind, uint32_t value, const char *text) {
    batch_message message = {kind, value, text ? (uint32_t)strlen(text) : 0};
    if (channel_send(channel, &message, sizeof message)) channel_send(channel, text, message.size);
}

static void enter(attempt *work, stage next) {
    uint64_t now = tuff_os_now_ns();
    work->ns[work->stage] += now - work->lap_ns;
    work->lap_ns = now;
    work->stage = next;
}

static tuff_status prepare(attempt *work) {
    batch_shoot *shoot = &work->shoot;
    shoot->scene = work->scene;
    json_object_set_new(work->line, "counts", cli_counts_json(work->scene));
    batch_report_references(work->line, work->scene);
    TUFF_TRY(tuff_scene_bounds(work->scene, &shoot->bounds));
    if (shoot->bounds.empty) return TUFF_FAIL(TUFF_ERROR_DATA, "the model has nothing to draw");
    if (work->job->normalize) TUFF_TRY(batch_normalize(work->scene, shoot));
    return batch_place_cameras(work->model, shoot);
}

static uint32_t views_a_request(const tuff_request *request) {
    uint64_t pixel_size = request->color_format == TUFF_COLOR_LINEAR32 ? 16 : 4;
    for (size_t aov = 0; aov < TUFF_AOV_COUNT; aov++) pixel_size += request->aovs[aov] ? 12 : 0;
    uint64_t count = BYTES_A_REQUEST / (pixel_size * request->width * request->height);
    return (uint32_t)TUFF_MAX(TUFF_MIN(count, MAX_VIEWS_A_REQUEST), 1);
}

static tuff_status render_views(attempt *work) {
    tuff_request request = work->job->picture.request;
    uint32_t total = work->job->views.count, step = views_a_request(&request), unanswered = 0;
    for (uint32_t submitted = 0, written = 0; written < total; unanswered--) {
        enter(work, RENDER);
        for (; submitted < total && unanswered < TUFF_RENDER_SLOTS; submitted += request.view_count, unanswered++) {
            request.cameras = work->shoot.cameras + submitted;
            request.view_count = TUFF_MIN(step, total - submitted);
            TUFF_TRY(tuff_render_submit(work->renderer, &request, NULL));
        }
        tuff_result result;
        TUFF_TRY(tuff_render_wait(work->renderer, TUFF_FOREVER, &result));
        enter(work, WRITE);
        TUFF_TRY(batch_write_views(&work->shoot, &result, written));
        written += result.view_count;
        if (written < total) send_message(work->channel, BATCH_PROGRESS, written, NULL);
    }
    return TUFF_OK;
}

static tuff_status make_folder(attempt *work, const char *unfinished, const char *finished) {
    TUFF_TRY(prepare(work));
    enter(work, UPLOAD);
    TUFF_TRY(tuff_renderer_set_scene(work->renderer, work->scene));
    enter(work, WRITE);
    work->shoot.folder = unfinished;
    TUFF_TRY(batch_start_files(&work->shoot));
    TUFF_TRY(render_views(work));
    TUFF_TRY(batch_write_transforms(&work->shoot));
    // An older folder is moved out of sight first, so that no kill leaves half of it.
    char discarded[BATCH_PATH_SIZE];
    TUFF_TRY(batch_path(discarded, "%s.old", unfinished));
    bool replaces = move_path(finished, discarded) == TUFF_OK;
    TUFF_TRY(move_path(unfinished, finished));
    return replaces ? remove_tree(discarded) : TUFF_OK;
}

static tuff_status try_model(attempt *work) {
    char name[BATCH_NAME_SIZE], unfinished[BATCH_PATH_SIZE], finished[BATCH_PATH_SIZE];
    batch_folder_name(work->model, name);
    TUFF_TRY(batch_path(unfinished, "%s/%s", work->job->work_folder, name));
    TUFF_TRY(batch_path(finished, "%s/%s", work->job->folder, name));
    cli_model_settings settings = work->job->model;
    settings.load.on_message = cli_collect_warning;
    settings.load.user = json_object_get(work->line, "warnings");
    TUFF_TRY(cli_model_load(&settings, work->model->path, &work->scene));
    tuff_status status = make_folder(work, unfinished, finished);
    work->shoot.folder = NULL;
    return status == TUFF_OK ? status : TUFF_FAIL(status, "%s: %s", work->model->path, tuff_last_error());
}

static void complete_line(attempt *work, tuff_status status) {
    static const char *const names[STAGE_COUNT] = {"load", "upload", "render", "write"};
    const char *word = status == TUFF_ERROR_OUT_OF_MEMORY ? "out_of_memory"
                       : status == TUFF_ERROR_DEVICE_LOST ? "device_lost"
                                                          : "refused";
    if (status != TUFF_OK)
        json_object_update_new(work->line,
                               json_pack("{ss so}", "status", word, "cause", cli_json_text(tuff_last_error())));
    enter(work, work->stage);
    json_t *milliseconds = json_object();
    uint64_t total = 0;
    for (size_t i = 0; i < STAGE_COUNT; total += work->ns[i++])
        json_object_set_new(milliseconds, names[i], json_real(round((double)work->ns[i] / 1e3) / 1e3));
    json_object_set_new(milliseconds, "total", json_real(round((double)total / 1e3) / 1e3));
    json_object_set_new(work->line, "milliseconds", milliseconds);
    json_object_set_new(work->line, "resident_bytes", json_integer((json_int_t)resident_bytes(0)));
}

// False if the worker is of no further use: the renderer may then hold unanswered requests, or a lost device.
static bool serve_model(const batch_job *job, const batch_model *model, tuff_renderer *renderer, int channel) {
    attempt work = {.job = job,
                    .model = model,
                    .renderer = renderer,
                    .channel = channel,
                    .shoot = {.job = job, .scale = 1},
                    .line = batch_report_line(model, "ok", NULL),
                    .lap_ns = tuff_os_now_ns()};
    tuff_status status = try_model(&work);
    bool goes_on = status == TUFF_OK || (work.stage == LOAD && status != TUFF_ERROR_OUT_OF_MEMORY);
    // A full disk is no fault of the model, and would fail all the rest.
    if (status == TUFF_ERROR_SYSTEM && work.stage == WRITE) {
        send_message(channel, BATCH_FATAL, status, tuff_last_error());
    } else {
        complete_line(&work, status);
        char *text = json_dumps(work.line, JSON_COMPACT);
        send_message(channel, BATCH_RESULT, !goes_on, text);
        free(text);
    }
    json_decref(work.line);
    free(work.shoot.cameras);
    tuff_scene_destroy(work.scene);
    return goes_on;
}

void batch_work(batch_job *job, int channel) {
    cli_studio studio;
    tuff_status status = cli_studio_open(&studio, &job->device, &job->picture, &job->model.load);
    send_message(channel, status == TUFF_OK ? BATCH_READY : BATCH_FATAL, status,
                 status == TUFF_OK ? NULL : tuff_last_error());
    for (size_t index; status == TUFF_OK && channel_receive(channel, &index, sizeof index);)
        if (!serve_model(job, &job->models.items[index], studio.renderer, channel)) return;
    cli_studio_close(&studio);
}
