// Hands models to the workers, watches their time and memory, and reports each one's end.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/batch/batch.h"
#include "cli/batch/system.h"
#include "cli/progress.h"
#include "cli/report.h"

enum { WATCH_MS = 50, MAX_MESSAGE = 1 << 24, NS_A_MS = 1000000, START_SECONDS = 600, START_TRIES = 3 };

typedef struct worker {
    bool is_ready;
    batch_model *model; // NULL while it has none
    uint64_t since_ns;
    uint32_t views_written;
} worker;

typedef struct supervisor {
    batch_job *job;
    child children[BATCH_MAX_JOBS];
    worker workers[BATCH_MAX_JOBS];
    TUFF_ARRAY(size_t) queue;
    size_t next;
    // A crash or a lack of memory may be a neighbour's fault, so such models get a second try at the end, alone.
    TUFF_ARRAY(size_t) retries;
    uint32_t jobs;
    bool has_device;        // until one worker has opened it, no other starts
    uint32_t failed_starts; // in a row
    cli_progress bar;
    size_t total, ended, failed;
    uint64_t watched_ns;
} supervisor;

static void draw_bar(const supervisor *boss) {
    if (!boss->bar.shown) return;
    double views = (double)boss->ended * boss->job->views.count;
    for (uint32_t i = 0; i < boss->jobs; i++) views += boss->workers[i].views_written;
    char failures[32] = "", text[128];
    if (boss->failed > 0) snprintf(failures, sizeof failures, ", %zu failed", boss->failed);
    snprintf(text, sizeof text, "%zu/%zu%s, %.0f views/s", boss->ended, boss->total, failures,
             views * 1e9 / (double)(tuff_os_now_ns() - boss->bar.start_ns));
    cli_progress_draw(&boss->bar, views / ((double)boss->total * boss->job->views.count), text);
}

static bool has_status(const json_t *line, const char *status) {
    const char *text = json_string_value(json_object_get(line, "status"));
    return text && strcmp(text, status) == 0;
}

// A model that failed has no folder: neither a half-made one, nor one from a file that has since changed.
static tuff_status remove_folders(const batch_job *job, const batch_model *model) {
    char name[BATCH_NAME_SIZE], path[BATCH_PATH_SIZE];
    batch_folder_name(model, name);
    TUFF_TRY(batch_path(path, "%s/%s", job->work_folder, name));
    TUFF_TRY(remove_tree(path));
    TUFF_TRY(batch_path(path, "%s/%s", job->folder, name));
    return remove_tree(path);
}

static tuff_status end_model(supervisor *boss, batch_model *model, const json_t *line) {
    model->is_done = has_status(line, "ok");
    if (!model->is_done) TUFF_TRY(remove_folders(boss->job, model));
    if (boss->jobs > 1 &&
        (has_status(line, "crashed") || has_status(line, "out_of_memory") || has_status(line, "device_lost")))
        return TUFF_ARRAY_PUSH(&boss->retries, (size_t)(model - boss->job->models.items)) ? TUFF_OK
                                                                                          : TUFF_ERROR_OUT_OF_MEMORY;
    boss->ended++;
    boss->failed += !model->is_done;
    const char *cause = json_string_value(json_object_get(line, "cause"));
    if (cause) {
        cli_progress_clear(&boss->bar);
        cli_print("failed", cause);
    }
    return batch_add_to_report(boss->job, model, line);
}

// Releases the line.
static tuff_status take_result(supervisor *boss, worker *from, json_t *line) {
    batch_model *model = from->model;
    from->model = NULL;
    from->views_written = 0;
    tuff_status status = line ? end_model(boss, model, line) : TUFF_FAIL_MEMORY("the report");
    json_decref(line);
    return status;
}

static int stop_child(child *running) {
    child_kill(running);
    return child_finish(running);
}

static bool has_children(const supervisor *boss) {
    for (size_t i = 0; i < boss->jobs; i++)
        if (boss->children[i].id) return true;
    return false;
}

// A GPU may have room for fewer workers than were asked for, and those that it has go on.
static tuff_status fail_to_start(supervisor *boss, tuff_status status, const char *cause) {
    bool goes_on = boss->has_device && (++boss->failed_starts < START_TRIES || has_children(boss));
    return goes_on ? TUFF_OK : TUFF_FAIL(status, "%s", cause);
}

static bool may_start(const supervisor *boss) {
    return (boss->has_device && boss->failed_starts < START_TRIES) || !has_children(boss);
}

// Ends a worker that has died or must die, and blames its model.
static tuff_status lose_worker(supervisor *boss, size_t index, const char *status, const char *reason) {
    worker *lost = &boss->workers[index];
    int signal = stop_child(&boss->children[index]);
    char cause[TUFF_ERROR_CAPACITY];
    snprintf(cause, sizeof cause, "%.3000s: %s", lost->model ? lost->model->path : "starting the device",
             reason              ? reason
             : signal == SIGKILL ? "its process was killed, most likely for lack of memory"
             : signal            ? strsignal(signal)
                                 : "its process ended");
    if (!lost->is_ready) return fail_to_start(boss, TUFF_ERROR_SYSTEM, cause);
    if (!lost->model) return TUFF_OK;
    json_t *line = batch_report_line(lost->model, status, cause);
    json_object_set_new(line, "milliseconds",
                        json_pack("{sI}", "total", (json_int_t)((tuff_os_now_ns() - lost->since_ns) / NS_A_MS)));
    return take_result(boss, lost, line);
}

static tuff_status take_message(supervisor *boss, size_t index, const batch_message *message, const char *text) {
    worker *from = &boss->workers[index];
    if (message->kind == BATCH_FATAL && !from->is_ready) {
        stop_child(&boss->children[index]);
        return fail_to_start(boss, (tuff_status)message->value, text);
    }
    if (message->kind == BATCH_FATAL) return TUFF_FAIL((tuff_status)message->value, "%s", text);
    if (message->kind == BATCH_READY) {
        boss->has_device = from->is_ready = true;
        boss->failed_starts = 0;
    }
    if (message->kind == BATCH_PROGRESS) from->views_written = message->value;
    if (message->kind != BATCH_RESULT || !from->model) return TUFF_OK;
    if (message->value) stop_child(&boss->children[index]);
    return take_result(boss, from, json_loads(text, 0, NULL));
}

static tuff_status listen_to(supervisor *boss, size_t index) {
    int channel = boss->children[index].channel;
    batch_message message;
    if (!channel_receive(channel, &message, sizeof message) || message.size > MAX_MESSAGE)
        return lose_worker(boss, index, "crashed", NULL);
    char *text = calloc(message.size + 1, 1);
    if (!text) return TUFF_FAIL_MEMORY("a worker's message");
    tuff_status status = channel_receive(channel, text, message.size) ? take_message(boss, index, &message, text)
                                                                      : lose_worker(boss, index, "crashed", NULL);
    free(text);
    return status;
}

static tuff_status watch(supervisor *boss, size_t index) {
    const worker *watched = &boss->workers[index];
    if (!boss->children[index].id || (watched->is_ready && !watched->model)) return TUFF_OK;
    char reason[BATCH_NAME_SIZE];
    double allowed = watched->is_ready ? boss->job->timeout : START_SECONDS;
    if ((double)(tuff_os_now_ns() - watched->since_ns) / 1e9 > allowed) {
        snprintf(reason, sizeof reason, "it took more than %g seconds%s", allowed,
                 watched->is_ready ? "; --timeout allows more" : "");
        return lose_worker(boss, index, "timeout", reason);
    }
    if (!watched->is_ready || resident_bytes(boss->children[index].id) <= boss->job->max_memory) return TUFF_OK;
    snprintf(reason, sizeof reason, "it took more than %.0f MiB of memory; --max-memory allows more",
             (double)boss->job->max_memory / (double)TUFF_MIB);
    return lose_worker(boss, index, "out_of_memory", reason);
}

static void run_worker(void *argument, int channel) {
    supervisor *boss = argument;
    boss->job->device.messages.quiet |= boss->has_device;
    batch_work(boss->job, channel);
}

// `is_busy` tells whether any model has yet to end.
static tuff_status assign_work(supervisor *boss, bool *is_busy) {
    size_t starting = 0;
    *is_busy = false;
    for (size_t i = 0; i < boss->jobs; i++) {
        worker *next = &boss->workers[i];
        if (boss->children[i].id && next->is_ready && !next->model && boss->next < boss->queue.count) {
            size_t model = boss->queue.items[boss->next++];
            *next = (worker){.is_ready = true, .model = &boss->job->models.items[model], .since_ns = tuff_os_now_ns()};
            channel_send(boss->children[i].channel, &model, sizeof model); // if it has died, listening tells
        }
        starting += boss->children[i].id && !next->is_ready;
        *is_busy |= next->model != NULL;
    }
    for (size_t i = 0; i < boss->jobs && starting < boss->queue.count - boss->next && may_start(boss); i++) {
        if (boss->children[i].id) continue;
        boss->workers[i] = (worker){.since_ns = tuff_os_now_ns()};
        TUFF_TRY(child_start(&boss->children[i], run_worker, boss));
        starting++;
    }
    *is_busy |= boss->next < boss->queue.count;
    return TUFF_OK;
}

static tuff_status drain_queue(supervisor *boss) {
    for (bool is_busy, readable[BATCH_MAX_JOBS];;) {
        TUFF_TRY(assign_work(boss, &is_busy));
        if (!is_busy) return TUFF_OK;
        children_wait(boss->children, boss->jobs, WATCH_MS, readable);
        for (size_t i = 0; i < boss->jobs; i++)
            if (readable[i]) TUFF_TRY(listen_to(boss, i));
        if (tuff_os_now_ns() - boss->watched_ns < (uint64_t)WATCH_MS * NS_A_MS) continue;
        boss->watched_ns = tuff_os_now_ns();
        for (size_t i = 0; i < boss->jobs; i++) TUFF_TRY(watch(boss, i));
        if (boss->has_device) draw_bar(boss);
    }
}

// One worker gets to close its device, which saves the pipeline cache. The others would only repeat that, slowly.
static tuff_status run_queue(supervisor *boss) {
    tuff_status status = drain_queue(boss);
    size_t spared = 0;
    while (spared < boss->jobs && !(boss->children[spared].id && boss->workers[spared].is_ready)) spared++;
    for (size_t i = 0; i < boss->jobs; i++)
        if (status != TUFF_OK || i != spared) child_kill(&boss->children[i]);
    for (size_t i = 0; i < boss->jobs; i++) child_finish(&boss->children[i]);
    return status;
}

static tuff_status run_queues(supervisor *boss) {
    batch_job *job = boss->job;
    for (size_t i = 0; i < job->models.count; i++)
        if (!job->models.items[i].is_done && !TUFF_ARRAY_PUSH(&boss->queue, i)) return TUFF_ERROR_OUT_OF_MEMORY;
    boss->total = boss->queue.count;
    boss->bar = cli_progress_start(boss->total > 0 && !job->device.messages.quiet);
    boss->jobs = (uint32_t)TUFF_MIN(job->jobs, boss->total);
    TUFF_TRY(run_queue(boss));
    boss->jobs = 1;
    for (size_t i = 0; i < boss->retries.count; i++) boss->queue.items[i] = boss->retries.items[i];
    boss->queue.count = boss->retries.count;
    boss->next = 0;
    return run_queue(boss);
}

tuff_status batch_supervise(batch_job *job) {
    supervisor boss = {.job = job};
    tuff_status status = run_queues(&boss);
    draw_bar(&boss);
    if (boss.bar.shown) fputc('\n', stderr);
    free(boss.queue.items);
    free(boss.retries.items);
    return status;
}
