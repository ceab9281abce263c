#include "render/denoise/denoise.h"

#include "accumulate.comp.h"
#include "atrous.comp.h"
#include "base/sizes.h"
#include "compose.comp.h"
#include "estimate.comp.h"
#include "gather.comp.h"
#include "render/renderer.h"

static const kernel gather_kernel = {"gather samples", TUFF_SHADER(gather_comp_spv)};
static const kernel accumulate_kernel = {"accumulate", TUFF_SHADER(accumulate_comp_spv)};
static const kernel estimate_kernel = {"estimate noise", TUFF_SHADER(estimate_comp_spv)};
static const kernel atrous_kernel = {"a-trous", TUFF_SHADER(atrous_comp_spv)};
static const kernel compose_kernel = {"compose", TUFF_SHADER(compose_comp_spv)};

enum { WIDEST_STEP = 16 };

bool denoise_needs_guides(const frame *f) {
    return f->request.denoiser != TUFF_DENOISE_NONE || f->request.temporal;
}

gpu_planes denoise_planes(tuff_address start, uint64_t plane_size) {
    gpu_planes set;
    for (size_t i = 0; i < PLANE_COUNT; i++) set.planes[i] = start + i * plane_size;
    return set;
}

static void record_views(frame *f, const batch *b, const kernel *code, uint32_t variant, tuff_address args) {
    record_pixels(f->rec, code, variant, args, b->gpu.size, b->view_count);
}

// Replaces the pixels and their weights in `denoise` with the history's.
static void accumulate(frame *f, const batch *b, gpu_denoise_args *denoise) {
    uint64_t plane_size = batch_pixels(b) * sizeof(vec4), planes_size = PLANE_COUNT * plane_size;
    history_step step = post_advance_history(f, planes_size + batch_pixels(b) * sizeof(float));
    gpu_accumulate_args args = {denoise->pixels,
                                denoise_planes(step.older, plane_size),
                                denoise_planes(step.newer, plane_size),
                                step.older + planes_size,
                                step.newer + planes_size,
                                .size = {b->gpu.size[0], b->gpu.size[1]},
                                .weight = denoise->weight,
                                .has_history = step.has_history,
                                .moved = step.moved};
    record_views(f, b, &accumulate_kernel, 0, RECORD_ARGS(f->rec, args));
    denoise->pixels = args.new_history;
    denoise->weights = args.new_weights;

    // The next frame's motion starts from these.
    uint32_t count = (uint32_t)f->scene->instances.rows.count;
    if (count > 0 && (step.moved || !step.has_history))
        tuff_cmd_copy(f->rec->cmd, recorder_scratch(f->rec, SCRATCH_OLD_INSTANCES, count * sizeof(gpu_instance)),
                      f->tables.instances, count * sizeof(gpu_instance));
    f->renderer->history.instance_count = count;
}

// Works to and fro between `target` and `other`, and leaves the result in `source`.
static void filter(frame *f, const batch *b, gpu_denoise_args *args, tuff_address other) {
    record_views(f, b, &estimate_kernel, 0, RECORD_ARGS(f->rec, *args));
    for (args->step = 1;; args->step *= 2) {
        args->source = args->target;
        args->target = other;
        other = args->source;
        if (args->step > WIDEST_STEP) return;
        record_views(f, b, &atrous_kernel, 0, RECORD_ARGS(f->rec, *args));
    }
}

void denoise_record(frame *f, const batch *b, gpu_planes samples) {
    const tuff_request *r = &f->request;
    bool is_last = b->first_sample + b->gpu.samples == r->samples;
    uint64_t plane_size = b->view_count * batch_pixels(b) * sizeof(vec4);
    gpu_gather_args gather = {
        b->gpu,
        f->environment,
        samples,
        denoise_planes(recorder_scratch(f->rec, SCRATCH_PIXEL_PLANES, PLANE_COUNT * plane_size), plane_size),
        .weight = is_last ? (float)r->samples : 1,
        .is_first = b->first_sample == 0,
        .shows_environment = r->background == TUFF_BACKGROUND_ENVIRONMENT};
    record_views(f, b, &gather_kernel, 0, RECORD_ARGS(f->rec, gather));
    if (!is_last) return;

    gpu_denoise_args args = {b->gpu, gather.pixels,
                             .target = recorder_scratch(f->rec, SCRATCH_FILTERED, 2 * plane_size),
                             .weight = gather.weight};
    tuff_address other = args.target + plane_size;
    if (r->temporal) accumulate(f, b, &args);
    args.source = r->denoiser == TUFF_DENOISE_NONE ? args.pixels.planes[PLANE_LIGHT] : other;
    if (r->denoiser == TUFF_DENOISE_ATROUS)
        filter(f, b, &args, other);
    else if (r->denoiser == TUFF_DENOISE_OIDN)
        oidn_record(f, b, f->renderer->denoiser, args.pixels, other);
    else if (r->denoiser == TUFF_DENOISE_CUSTOM)
        custom_denoiser_record(f, b, &f->renderer->guides, args.pixels, other);
    record_views(f, b, &compose_kernel, r->denoiser == TUFF_DENOISE_ATROUS, RECORD_ARGS(f->rec, args));
    post_finish(f, b, args.target);
}
