// Submitting requests, and the ring that holds them until their pixels have been read.
#include <inttypes.h>

#include "render/api/request.h"

enum { SPINS = 12, SPIN_NS = 400000 };

// What the host reads about a request.
typedef struct figures {
    uint64_t started, finished;
    gpu_report report;
    uint32_t view_shows[];
} figures;

static tuff_status record(tuff_renderer *renderer, frame f, const output_places *places, request_in_flight *sent,
                          bool may_warm_up) {
    recorder *rec = f.rec;
    const tuff_request *r = f.request;
    sent->is_profiled = r->profile;
    if (sent->is_profiled) TUFF_TRY(profile_start(rec->device, &sent->timed));

    recorder_begin(rec);
    rec->may_warm_up = may_warm_up;
    uint32_t samples = r->color_format == TUFF_COLOR_NONE ? 1 : r->samples;
    rec->progress =
        (progress){r->on_progress, r->user, .total = (double)r->view_count * r->width * r->height * samples};
    rec->timed = sent->is_profiled ? &sent->timed : NULL;
    tuff_cmd_wait(rec->cmd, r->after);
    if (r->wait.timeline.id) tuff_cmd_wait_timeline(rec->cmd, r->wait.timeline, r->wait.value);
    tuff_cmd_timestamp(rec->cmd, sent->figures.gpu + offsetof(figures, started));
    passes_record(&f, &renderer->passes, &renderer->scene, &renderer->environments, places);
    // Counted in GPU memory, where the passes need not wait for it.
    record_copy(rec, sent->figures.gpu + offsetof(figures, report), f.report, report_size(r));
    tuff_cmd_timestamp(rec->cmd, sent->figures.gpu + offsetof(figures, finished));
    if (r->signal.timeline.id) tuff_cmd_signal_timeline(rec->cmd, r->signal.timeline, r->signal.value);
    rec->timed = NULL;
    rec->progress.report = NULL;
    tuff_status status = rec->is_warm_up ? rec->status : recorder_submit(rec, &sent->result.ticket);
    passes_finish(&f, &renderer->passes, &renderer->scene, status == TUFF_OK && !rec->is_warm_up);
    return status;
}

static tuff_status record_and_submit(tuff_renderer *renderer, const frame *f, const output_places *places,
                                     request_in_flight *sent) {
    // A history is worth more than the time that a warm-up saves.
    TUFF_TRY(record(renderer, *f, places, sent, renderer->passes.history.frames == 0));
    return f->rec->is_warm_up ? record(renderer, *f, places, sent, false) : TUFF_OK;
}

// Only the working memory of the mode in use exists.
static void follow_mode(tuff_renderer *renderer, tuff_mode mode) {
    if (mode == renderer->last_mode) return;
    recorder_trim(&renderer->rec);
    forward_pass_free(renderer->rec.device, &renderer->passes.forward);
    renderer->passes.history.frames = 0;
    renderer->last_mode = mode;
}

static tuff_status submit(tuff_renderer *renderer, const tuff_request *given) {
    tuff_device *device = renderer->rec.device;
    if (renderer->submitted - renderer->waited_for == TUFF_RENDER_SLOTS)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%d requests are in flight; call tuff_render_wait first", TUFF_RENDER_SLOTS);
    tuff_request request;
    frame f;
    TUFF_TRY(request_prepare(renderer, given, &request, &f));
    follow_mode(renderer, request.mode);

    request_in_flight *sent = &renderer->ring[renderer->submitted % TUFF_RENDER_SLOTS];
    tuff_result *result = &sent->result;
    output_places places;
    *result = (tuff_result){.id = renderer->submitted + 1,
                            .user = request.user,
                            .view_count = request.view_count,
                            .samples = request.samples};
    TUFF_TRY(destinations_choose(device, &renderer->passes.destinations, &request, &sent->pixels, &places, result));
    TUFF_TRY(memory_reserve(device, &sent->figures, "figures of a request",
                            offsetof(figures, report) + report_size(&request), TUFF_MEMORY_READBACK));

    tuff_status status = record_and_submit(renderer, &f, &places, sent);
    bool is_refused = status == TUFF_ERROR_UNSUPPORTED || status == TUFF_ERROR_SYSTEM;
    if (is_refused && request_fall_back(renderer, &request, &f, tuff_last_error()))
        status = record_and_submit(renderer, &f, &places, sent);
    TUFF_TRY(status);

    result->mode = request.mode;
    if (f.rasteriser != RASTERISER_VERTEX)
        result->raster = f.rasteriser == RASTERISER_MESH ? TUFF_RASTER_MESH : TUFF_RASTER_COMPUTE;
    renderer->submitted++;
    return TUFF_OK;
}

static tuff_status wait_for_oldest(tuff_renderer *renderer, uint64_t timeout_ns, tuff_result *result) {
    *result = (tuff_result){0};
    if (renderer->waited_for == renderer->submitted) return TUFF_FAIL(TUFF_ERROR_USAGE, "no request is in flight");
    request_in_flight *sent = &renderer->ring[renderer->waited_for % TUFF_RENDER_SLOTS];
    tuff_status status = tuff_wait(renderer->rec.device, sent->result.ticket, timeout_ns);
    if (status != TUFF_TIMEOUT) renderer->waited_for++;
    result->id = sent->result.id;
    result->user = sent->result.user;
    TUFF_TRY(status);

    const figures *measured = sent->figures.cpu;
    if (measured->report.has_too_many_layers)
        return TUFF_FAIL(TUFF_ERROR_LIMIT,
                         "the views have more transparent layers than fit in memory; use fewer samples, "
                         "a smaller size, or a traced mode");
    *result = sent->result;
    result->gpu_ms = tuff_timestamp_ns(renderer->rec.device, measured->started, measured->finished) / 1e6;
    result->meshlets_drawn = measured->report.meshlets;
    result->rays_traced = measured->report.rays;
    result->invalid_values = measured->report.invalid_values;
    result->view_shows = measured->view_shows;
    if (sent->is_profiled) profile_finish(renderer->rec.device, &sent->timed, measured->started, result);
    return TUFF_OK;
}

// Waking from sleep takes a quarter of a millisecond, which only a long frame can afford. Short waits spin.
static tuff_status wait_promptly(tuff_renderer *renderer, tuff_result *result) {
    tuff_ticket ticket = renderer->ring[renderer->waited_for % TUFF_RENDER_SLOTS].result.ticket;
    int spins = renderer->rec.on_cpu ? 0 : SPINS;
    while (spins > 0 && tuff_wait(renderer->rec.device, ticket, SPIN_NS) == TUFF_TIMEOUT) spins--;
    return wait_for_oldest(renderer, TUFF_FOREVER, result);
}

tuff_status tuff_render_submit(tuff_renderer *renderer, const tuff_request *request, uint64_t *id) {
    TUFF_TRY(call_begin(__func__, renderer, request));
    TUFF_TRY(call_end(__func__, submit(renderer, request)));
    if (id) *id = renderer->submitted;
    return TUFF_OK;
}

tuff_status tuff_render_wait(tuff_renderer *renderer, uint64_t timeout_ns, tuff_result *result) {
    TUFF_TRY(call_begin(__func__, renderer, result));
    return call_end(__func__, wait_for_oldest(renderer, timeout_ns, result));
}

tuff_status tuff_render_peek(tuff_renderer *renderer, uint64_t id, tuff_result *result) {
    TUFF_TRY(call_begin(__func__, renderer, result));
    if (id <= renderer->waited_for || id > renderer->submitted)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%s: request %" PRIu64 " is not in flight", __func__, id);
    *result = renderer->ring[(id - 1) % TUFF_RENDER_SLOTS].result;
    return TUFF_OK;
}

tuff_status tuff_render(tuff_renderer *renderer, const tuff_request *request, tuff_result *result) {
    TUFF_TRY(call_begin(__func__, renderer, request && result));
    *result = (tuff_result){0};
    if (renderer->waited_for != renderer->submitted)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%s: earlier requests are in flight; call tuff_render_wait first", __func__);
    TUFF_TRY(call_end(__func__, submit(renderer, request)));
    return call_end(__func__, wait_promptly(renderer, result));
}
