#include "render/post/post.h"

#include <assert.h>

#include "base/sizes.h"
#include "bloom.comp.h"
#include "render/post/args.h"
#include "render/post/blur.h"
#include "render/scene/texels.h"
#include "resolve.comp.h"
#include "temporal.comp.h"

static_assert(TONEMAP_ACES == TUFF_TONEMAP_ACES && TONEMAP_AGX == TUFF_TONEMAP_AGX && TONEMAP_NONE == TUFF_TONEMAP_NONE,
              "tone maps are passed as they are");

static const kernel resolve_kernel = KERNEL("resolve", resolve);
static const kernel bloom_kernel = KERNEL("bloom", bloom);
static const kernel temporal_kernel = KERNEL("temporal average", temporal);

static tuff_address record_bloom(const frame *f, post_pass *pass, const batch *b, tuff_address colors) {
    uint32_t view_count = b->round->view_count;
    gpu_bloom_args args = {.blur = blur_record(f->rec, &pass->blur, colors, b->gpu.size, view_count),
                           .target = scratch_reserve(f->rec, &pass->bloomed, "colours with bloom",
                                                     view_count * batch_pixels(b) * sizeof(vec4)),
                           .size = {b->gpu.size[0], b->gpu.size[1]},
                           .strength = f->request->bloom};
    record_pixels(f->rec, &bloom_kernel, 0, RECORD_ARGS(f->rec, args), b->gpu.size, view_count);
    return args.target;
}

static tuff_address record_temporal(const frame *f, history *past, const batch *b, tuff_address colors,
                                    tuff_address visibility) {
    uint64_t color_size = batch_pixels(b) * sizeof(vec4);
    history_step step = history_advance(f, past, color_size + batch_pixels(b) * sizeof(float));
    gpu_temporal_args args = {b->gpu,
                              visibility,
                              colors,
                              step.older,
                              step.older + color_size,
                              step.newer,
                              step.newer + color_size,
                              f->views.previous_count > 0 ? f->views.previous : f->views.current,
                              step.has_history,
                              step.moved};
    record_pixels(f->rec, &temporal_kernel, frame_features(f) & FEATURE_LENSES, RECORD_ARGS(f->rec, args), b->gpu.size,
                  1);
    return step.newer;
}

gpu_output post_describe_output(const tuff_request *r, tuff_address target) {
    bool is_linear = r->color_format == TUFF_COLOR_LINEAR32 || r->color_format == TUFF_COLOR_LINEAR32_RGB;
    bool has_alpha = r->color_format == TUFF_COLOR_SRGB8 || r->color_format == TUFF_COLOR_LINEAR32;
    gpu_output to = {.target = target,
                     .exposure = exp2f(r->exposure),
                     .format = is_linear ? OUTPUT_LINEAR : OUTPUT_SRGB,
                     .tonemap = r->tonemap,
                     .shows_environment = r->background == TUFF_BACKGROUND_ENVIRONMENT,
                     .is_opaque = !has_alpha};
    for (size_t i = 0; i < 4 && r->background == TUFF_BACKGROUND_COLOR; i++)
        to.background[i] = i < 3 ? srgb_to_linear((float)r->background_color[i] / 255) : 1;
    return to;
}

bool post_is_simple(const tuff_request *request) {
    return !request->temporal && request->bloom == 0;
}

static void record_resolve(const frame *f, const batch *b, const gpu_resolve_args *args) {
    record_row(f->rec, &resolve_kernel, frame_features(f) & FEATURE_LENSES, RECORD_ARGS(f->rec, *args),
               args->batch.slice_count / args->batch.samples * batch_pixels(b));
}

void post_average(const frame *f, const batch *b, tuff_address colors, uint32_t samples, tuff_address means) {
    gpu_resolve_args args = {b->gpu, {means, .format = OUTPUT_LINEAR, .exposure = 1}, colors, .weight = (float)samples};
    args.batch.samples = samples;
    record_resolve(f, b, &args);
}

void post_finish(const frame *f, post_pass *pass, const batch *b, tuff_address colors, gpu_output to) {
    gpu_resolve_args args = {b->gpu, to, f->request->bloom > 0 ? record_bloom(f, pass, b, colors) : colors,
                             .weight = 1};
    args.batch.slice_count = b->round->view_count;
    args.batch.samples = 1;
    args.to.shows_environment = 0;
    record_resolve(f, b, &args);
}

void post_record(const frame *f, post_pass *pass, history *past, const batch *b, tuff_address colors,
                 tuff_address visibility, gpu_output to) {
    const tuff_request *r = f->request;
    bool is_last = b->first_sample + b->gpu.samples == r->samples, is_finished = is_last && post_is_simple(r);
    gpu_resolve_args args = {b->gpu, to, colors, .earlier_sums = b->first_sample > 0 ? pass->sums.memory.gpu : 0,
                             .weight = is_last ? (float)r->samples : 1};
    if (!is_finished)
        args.to = (gpu_output){
            scratch_reserve(f->rec, &pass->sums, "sample sums", b->round->view_count * batch_pixels(b) * sizeof(vec4)),
            .format = OUTPUT_LINEAR, .exposure = 1, .shows_environment = to.shows_environment,
            .ground = to.shows_environment ? to.ground : 0};
    record_resolve(f, b, &args);
    if (is_last && !is_finished)
        post_finish(f, pass, b, r->temporal ? record_temporal(f, past, b, args.to.target, visibility) : args.to.target,
                    to);
}
