#include "render/post/post.h"

#include <assert.h>

#include "base/sizes.h"
#include "bloom.comp.h"
#include "halve.comp.h"
#include "render/renderer.h"
#include "resolve.comp.h"
#include "temporal.comp.h"

static_assert(TONEMAP_ACES == TUFF_TONEMAP_ACES && TONEMAP_AGX == TUFF_TONEMAP_AGX &&
                  TONEMAP_NONE == TUFF_TONEMAP_NONE && OUTPUT_LINEAR == TUFF_COLOR_LINEAR32,
              "the choices are passed as they are");

static const kernel resolve_kernel = {"resolve", TUFF_SHADER(resolve_comp_spv)};
static const kernel halve_kernel = {"halve", TUFF_SHADER(halve_comp_spv)};
static const kernel bloom_kernel = {"bloom", TUFF_SHADER(bloom_comp_spv)};
static const kernel temporal_kernel = {"temporal average", TUFF_SHADER(temporal_comp_spv)};

static uint32_t halved(uint32_t side, uint32_t times) {
    return (uint32_t)tuff_divide_up(side, 1u << times);
}

gpu_blur post_blur(frame *f, tuff_address images, const uvec2 size, uint32_t count) {
    gpu_blur blur = {.levels = {images}, .level_count = 2};
    while (blur.level_count < MAX_BLUR_LEVELS && halved(size[1], blur.level_count) >= 8) blur.level_count++;
    uint64_t total = 0;
    for (uint32_t level = 1; level < blur.level_count; level++) {
        blur.levels[level] = total;
        total += (uint64_t)count * halved(size[0], level) * halved(size[1], level) * sizeof(vec4);
    }
    tuff_address start = recorder_scratch(f->rec, SCRATCH_BLUR, total);
    for (uint32_t level = 1; level < blur.level_count; level++) {
        blur.levels[level] += start;
        gpu_blur_args args = {blur.levels[level - 1],
                              blur.levels[level],
                              {halved(size[0], level - 1), halved(size[1], level - 1)},
                              {halved(size[0], level), halved(size[1], level)}};
        record_pixels(f->rec, &halve_kernel, 0, RECORD_ARGS(f->rec, args), args.target_size, count);
    }
    return blur;
}

static tuff_address record_bloom(frame *f, const batch *b, tuff_address colors) {
    gpu_bloom_args args = {
        .blur = post_blur(f, colors, b->gpu.size, b->view_count),
        .target = recorder_scratch(f->rec, SCRATCH_BLOOMED, b->view_count * batch_pixels(b) * sizeof(vec4)),
        .size = {b->gpu.size[0], b->gpu.size[1]},
        .strength = f->request.bloom};
    record_pixels(f->rec, &bloom_kernel, 0, RECORD_ARGS(f->rec, args), b->gpu.size, b->view_count);
    return args.target;
}

// Whether two requests with the same camera average to the same light. Later steps, such as exposure, may differ.
static bool shows_the_same(const tuff_request *a, const tuff_request *b) {
    return a->environment_rotation == b->environment_rotation && a->no_shadows == b->no_shadows &&
           a->no_ambient_occlusion == b->no_ambient_occlusion && a->bounces == b->bounces &&
           a->light_angle == b->light_angle && !a->transforms && !b->transforms &&
           (a->background == TUFF_BACKGROUND_ENVIRONMENT) == (b->background == TUFF_BACKGROUND_ENVIRONMENT);
}

history_step post_advance_history(frame *f, uint64_t size) {
    temporal_history *history = &f->renderer->history;
    size = tuff_align_up(size, 16);
    tuff_address start = recorder_scratch(f->rec, SCRATCH_HISTORY, 2 * size);
    history_step step = {start + history->frames % 2 * size, start + (history->frames + 1) % 2 * size,
                         slice_of(&f->views[0], (uvec2){f->request.width, f->request.height}, (sample_offset){0}),
                         history->slice, .has_history = history->frames > 0};
    step.moved = history->revision != f->renderer->revision || !shows_the_same(&history->request, &f->request) ||
                 !slices_are_equal(&step.current, &step.previous, 1);
    *history = (temporal_history){history->frames + 1, f->renderer->revision, f->request, .slice = step.current};
    return step;
}

static tuff_address record_temporal(frame *f, const batch *b, tuff_address colors, tuff_address visibility) {
    uint64_t color_size = batch_pixels(b) * sizeof(vec4);
    history_step step = post_advance_history(f, color_size + batch_pixels(b) * sizeof(float));
    gpu_temporal_args args = {b->gpu,
                              visibility,
                              colors,
                              step.older,
                              step.older + color_size,
                              step.newer,
                              step.newer + color_size,
                              step.current,
                              step.previous,
                              step.has_history,
                              step.moved};
    record_pixels(f->rec, &temporal_kernel, 0, RECORD_ARGS(f->rec, args), b->gpu.size, 1);
    return step.newer;
}

gpu_output post_output(const frame *f, const batch *b) {
    const tuff_request *r = &f->request;
    size_t pixel_size = r->color_format == TUFF_COLOR_LINEAR32 ? sizeof(vec4) : sizeof(uint32_t);
    gpu_output to = {.target = f->color + b->first_view * batch_pixels(b) * pixel_size,
                     .exposure = exp2f(r->exposure),
                     .format = r->color_format,
                     .tonemap = r->tonemap,
                     .shows_environment = r->background == TUFF_BACKGROUND_ENVIRONMENT};
    for (size_t i = 0; i < 4 && r->background == TUFF_BACKGROUND_COLOR; i++)
        to.background[i] = i < 3 ? srgb_to_linear((float)r->background_color[i] / 255) : 1;
    return to;
}

bool post_is_simple(const frame *f) {
    return !f->request.temporal && f->request.bloom == 0;
}

static void record_resolve(frame *f, const batch *b, const gpu_resolve_args *args) {
    record_row(f->rec, &resolve_kernel, 0, RECORD_ARGS(f->rec, *args), b->view_count * batch_pixels(b));
}

void post_finish(frame *f, const batch *b, tuff_address colors) {
    gpu_resolve_args args = {.batch = b->gpu,
                             .to = post_output(f, b),
                             .colors = f->request.bloom > 0 ? record_bloom(f, b, colors) : colors,
                             .weight = 1};
    args.batch.slice_count = b->view_count;
    args.batch.samples = 1;
    args.to.shows_environment = 0; // the colours have it
    record_resolve(f, b, &args);
}

void post_record(frame *f, const batch *b, tuff_address colors, tuff_address visibility) {
    const tuff_request *r = &f->request;
    bool is_last = b->first_sample + b->gpu.samples == r->samples, is_finished = is_last && post_is_simple(f);
    gpu_resolve_args args = {b->gpu,
                             f->environment,
                             post_output(f, b),
                             colors,
                             .earlier_sums = b->first_sample > 0 ? f->rec->scratch[SCRATCH_SUMS].gpu : 0,
                             .weight = is_last ? (float)r->samples : 1};
    if (!is_finished)
        args.to = (gpu_output){recorder_scratch(f->rec, SCRATCH_SUMS, b->view_count * batch_pixels(b) * sizeof(vec4)),
                               .exposure = 1, .format = OUTPUT_LINEAR, .shows_environment = args.to.shows_environment};
    record_resolve(f, b, &args);
    if (is_last && !is_finished)
        post_finish(f, b, r->temporal ? record_temporal(f, b, args.to.target, visibility) : args.to.target);
}
