#include "render/passes.h"

#include "base/sizes.h"
#include "render/outputs/aovs.h"

// A round of views on its way through the passes.
typedef struct round_work {
    const frame *f;
    passes *all;
    const output_places *places;
    const view_round *round;
    gpu_output to;
    gpu_lighting lighting;
    bool has_ssao;
    uint32_t aovs_left;  // a bit for each that has yet to be written
    uint64_t wiped_size; // of the visibility buffer, once the batch's fragments have been wiped from it
} round_work;

void passes_free(tuff_device *device, passes *all) {
    destinations_pass_free(device, &all->destinations);
    trace_pass_free(device, &all->trace);
    forward_pass_free(device, &all->forward);
    raster_pass_free(device, &all->raster);
    views_pass_free(device, &all->views);
    placement_free(device, &all->placement);
}

// Where the last kernel to read each fragment wipes it, the next batch is spared clearing the background too.
static tuff_address reserve_visibility(round_work *w, const batch *b) {
    scratch *space = &w->all->visibility;
    uint64_t size = batch_samples(b) * sizeof(uvec2);
    tuff_address fragments = scratch_reserve(w->f->rec, space, "visibility buffer", size);
    w->all->raster.is_clear = size <= space->zeroed_size;
    w->wiped_size = TUFF_MAX(size, space->zeroed_size);
    space->zeroed_size = 0;
    return fragments;
}

static void record_shadows(round_work *w) {
    shadow_work work = shadows_aim(w->f, &w->all->shadows, w->round);
    while (work.first_stale < work.count) {
        batch maps = shadows_next_batch(w->f, &work, w->round);
        raster_shadows(w->f, &w->all->raster, &maps, &work.maps);
    }
    w->lighting.shadows = work.maps;
}

static bool needs_ssao(const round_work *w, const batch *b) {
    return w->has_ssao && b->first_sample == 0;
}

static void begin_ssao(const round_work *w, const batch *b, const gpu_shade_args *args) {
    if (needs_ssao(w, b)) ssao_begin(w->f, &w->all->ssao, b, args->listed, args->visibility);
}

static void finish_ssao(round_work *w, const batch *b, gpu_shade_args *args) {
    if (needs_ssao(w, b)) w->lighting.ssao = ssao_finish(w->f, &w->all->ssao, b, args->listed);
    args->lighting = w->lighting;
}

// Layers are counted once the opaque depths are known, and before the kernel that must know which pixels have any.
static void prepare_shading(round_work *w, const batch *b, gpu_shade_args *args, uint32_t shaded_aovs) {
    const frame *f = w->f;
    bool is_forward = f->rasteriser == RASTERISER_VERTEX, has_layers = args->layers.pool != 0;
    if (is_forward) {
        finish_ssao(w, b, args);
        forward_record(f, &w->all->forward, b, args);
    }
    tuff_address groups = has_layers ? raster_count_layers(f, &w->all->raster, b, args->layers, args->visibility) : 0;
    if (args->listed.counters) {
        shade_background(f, b, args, shaded_aovs);
        begin_ssao(w, b, args);
    }
    if (!is_forward) finish_ssao(w, b, args);
    if (has_layers) blend_allot(f, b, args->layers, groups);
    record_join(f->rec);
}

// The opaque surfaces may still be being shaded while the first window is stored.
static void blend_layers(const round_work *w, const batch *b, gpu_shade_args args, bool finishes) {
    const frame *f = w->f;
    for (; args.layers.window < args.layers.window_count; args.layers.window++) {
        raster_store_layers(f, &w->all->raster, b, args.layers, args.visibility);
        record_join(f->rec);
        blend_sort(f, b, &args.layers);
        if (args.layers.window == 0 && args.backdrop.level_count > 0) {
            if (!finishes) post_average(f, b, args.colors, blend_samples(f), args.backdrop.levels[0]);
            blend_blur_backdrop(f, &w->all->blend, b, &args.backdrop);
        }
        blend_record(f, &args, finishes);
    }
}

// `drawn` is the batch with any slices of pixel centres that follow it.
static void record_visibility(round_work *w, const batch *b, const batch *drawn, const gpu_shade_args *args) {
    const frame *f = w->f;
    tuff_address visibility = args->visibility;
    bool has_ssao = needs_ssao(w, b), is_forward = f->rasteriser == RASTERISER_VERTEX;
    // Lines and points occlude nothing, so they come after SSAO has read the depths. A batch with a list of tiles
    // has none, and its SSAO waits for that list.
    if (has_ssao && is_forward) raster_first_depths(f, &w->all->raster, b, visibility);
    if (has_ssao && !is_forward) raster_opaque(f, &w->all->raster, drawn, visibility, SHAPES_WITH_AREA);
    if (!args->listed.counters) begin_ssao(w, b, args);
    if (!is_forward)
        raster_opaque(f, &w->all->raster, drawn, visibility, has_ssao ? SHAPES_WITHOUT_AREA : ALL_SHAPES);
    else if (!has_ssao)
        record_barrier(f->rec);
}

// One batch of samples in a raster mode. Where nothing is layered, AOVs see the same surfaces as the colour, and come
// from the same visibility pass: from its one sample, or from one more.
static void record_rasterised(round_work *w, uint32_t first_sample, uint32_t samples) {
    const frame *f = w->f;
    passes *all = w->all;
    bool is_forward = f->rasteriser == RASTERISER_VERTEX, has_layers = f->scene->usage.flags & CLASS_LAYERED;
    bool is_whole = samples == f->request->samples, is_centered = f->request->samples == 1 && !f->request->temporal;
    bool gives_aovs = w->aovs_left && is_whole && !is_forward && !has_layers &&
                      (is_centered || (samples + 1) * w->round->view_count <= view_round_max_slices(w->round));
    uint32_t shaded_aovs = gives_aovs && is_centered && !(w->aovs_left & ~CHEAP_AOVS) ? w->aovs_left : 0;

    batch b = views_record_batch(f, &all->views, w->round, first_sample, samples, gives_aovs && !is_centered);
    if (is_whole) raster_track_occupancy(f, &all->raster, &b);
    batch drawn = b;
    if (gives_aovs && !is_centered) drawn.gpu.slice_count += w->round->view_count;
    gpu_shade_args args = {b.gpu, w->to, .visibility = reserve_visibility(w, &drawn),
                           .aovs = aovs_describe_targets(f, w->places, w->round)};
    bool finishes =
        is_whole && !is_forward && post_is_simple(f->request) && (!has_layers || samples == blend_samples(f));
    bool wipes = finishes && !has_layers, has_aov_pass = gives_aovs && !shaded_aovs;
    args.wipes = wipes && !(has_aov_pass && is_centered);
    if (has_layers || !finishes)
        args.colors = scratch_reserve(f->rec, &all->colors, "sample colours", batch_samples(&b) * sizeof(vec4));
    if (has_layers) {
        args.layers = blend_begin(f, &all->blend, &b);
        args.backdrop = blend_reserve_backdrop(f, &all->blend, &b);
    }

    if (finishes) shade_begin_tiles(f, &all->shade, &b, &args);
    shade_sort_lights(f, &all->shade, &b, &w->lighting);
    record_visibility(w, &b, &drawn, &args);
    prepare_shading(w, &b, &args, shaded_aovs);
    if (!is_forward && has_layers) record_overlap(f->rec);
    if (!is_forward) shade_record(f, &b, args, finishes, shaded_aovs);
    if (has_aov_pass) {
        batch centers = is_centered ? b : batch_of_centers(&b);
        aovs_record(f, &centers, args.visibility, wipes, w->places);
    }
    if (wipes) all->visibility.zeroed_size = w->wiped_size;
    if (gives_aovs) w->aovs_left = 0;
    if (has_layers) blend_layers(w, &b, args, finishes);
    if (!finishes) post_record(f, &all->post, &all->history, &b, args.colors, args.visibility, w->to);
    f->rec->progress.recorded += (double)batch_samples(&b);
}

static void record_traced(round_work *w, uint32_t first_sample, uint32_t samples) {
    const frame *f = w->f;
    passes *all = w->all;
    batch b = views_record_batch(f, &all->views, w->round, first_sample, samples, false);
    tuff_address visibility = trace_needs_visibility(f) ? reserve_visibility(w, &b) : 0;
    if (visibility)
        raster_for_rays(f, &all->raster, &b, visibility, f->request->mode == TUFF_MODE_HYBRID);
    else
        record_barrier(f->rec);
    trace_record(f, &all->trace, &all->post, &all->history, &b, visibility, w->to);
}

static void record_color(round_work *w) {
    const frame *f = w->f;
    const tuff_request *r = f->request;
    uint64_t fitting =
        TUFF_MIN(f->views.plan->key.round_samples / ((uint64_t)r->width * r->height), view_round_max_slices(w->round));
    uint32_t step =
        request_has_standard_samples(r) || forward_multisamples(f) ? r->samples : (uint32_t)TUFF_MAX(fitting, 1);
    if (f->is_adaptive) step = trace_adaptive_step(step);
    w->to = post_describe_output(r, output_of_view(&w->places->color, w->round->first_view));
    if (r->ground == TUFF_GROUND_SHADOW) w->to.ground = ground_record(f, &w->all->ground, &w->all->trace, w->round);
    record_shadows(w);
    for (uint32_t first = 0; first < r->samples && f->rec->status == TUFF_OK; first += step) {
        if (mode_is_traced(r->mode))
            record_traced(w, first, TUFF_MIN(step, r->samples - first));
        else
            record_rasterised(w, first, TUFF_MIN(step, r->samples - first));
    }
}

static void record_aovs(round_work *w) {
    batch centers = views_record_batch(w->f, &w->all->views, w->round, 0, 0, true);
    raster_track_occupancy(w->f, &w->all->raster, &centers);
    tuff_address visibility = reserve_visibility(w, &centers);
    raster_surfaces(w->f, &w->all->raster, &centers, visibility);
    aovs_record(w->f, &centers, visibility, true, w->places);
    w->all->visibility.zeroed_size = w->wiped_size;
    if (w->f->request->color_format == TUFF_COLOR_NONE) w->f->rec->progress.recorded += (double)batch_samples(&centers);
}

void passes_record(frame *f, passes *all, resident_scene *scene, const environments *lighting,
                   const output_places *places) {
    const tuff_request *r = f->request;
    bool has_color = r->color_format != TUFF_COLOR_NONE;
    bool has_ssao =
        !r->no_ambient_occlusion && (scene->usage.shapes & SHAPES_WITH_AREA) && environments_shine(lighting);
    raster_begin(&all->raster);
    f->report = scratch_reserve(f->rec, &all->report, "report", report_size(r));
    record_clear(f->rec, f->report, report_size(r));
    f->placed = placement_record(f->rec, &all->placement, scene, r, f->report);
    f->views = views_record(f, &all->views, lighting);
    if (request_traces(r)) trace_prepare(f, &all->trace, lighting);

    const view_plan *plan = f->views.plan;
    for (size_t i = 0; i < plan->rounds.count && f->rec->status == TUFF_OK; i++) {
        round_work work = {f, all, places, &plan->rounds.items[i], .has_ssao = has_ssao, .aovs_left = aovs_wanted(r)};
        if (has_color) record_color(&work);
        if (work.aovs_left) record_aovs(&work);
    }
    destinations_record(f->rec, &all->destinations, places, r->view_count);
}

void passes_finish(const frame *f, passes *all, resident_scene *scene, bool is_submitted) {
    placement_finish(&all->placement, scene, &f->placed, is_submitted);
    if (is_submitted) {
        views_finish(&all->views, &f->views, f->request);
        return;
    }
    shadows_forget(&all->shadows);
    trace_forget(&all->trace);
    all->history.frames = 0;
    all->visibility.zeroed_size = 0;
}
