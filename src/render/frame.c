// The order of a frame's passes, and how its views and samples are split into rounds that fit in memory.
#include "render/frame.h"

#include "base/sizes.h"
#include "render/blend/blend.h"
#include "render/occlusion/occlusion.h"
#include "render/raster/raster.h"
#include "render/renderer.h"
#include "render/shade/shade.h"
#include "render/trace/trace.h"

// Enough samples at once to fill the device, and no more.
enum { GPU_ROUND_SAMPLES = 1 << 23, CPU_ROUND_SAMPLES = 1 << 20 };

// The AOVs need a pass of their own unless the colour's one sample is theirs too.
static bool aovs_share_color_pass(const frame *f) {
    return f->request.samples == 1 && !f->request.temporal && f->request.mode == TUFF_MODE_DEFERRED &&
           !(f->scene->materials.classes & CLASS_LAYERED);
}

static bool wants_aovs(const frame *f) {
    for (size_t i = 0; i < TUFF_AOV_COUNT; i++)
        if (f->aovs[i]) return true;
    return false;
}

// Whether shading can write the finished pixels by itself.
static bool shading_finishes(const frame *f, const batch *b) {
    return f->rasteriser != RASTERISER_VERTEX && b->gpu.samples == f->request.samples && post_is_simple(f) &&
           !(f->scene->materials.classes & CLASS_LAYERED);
}

static void record_raster_round(frame *f, const batch *b, gpu_lighting *lighting) {
    bool is_forward = f->rasteriser == RASTERISER_VERTEX,
         needs_occlusion = b->first_sample == 0 && occlusion_is_wanted(f);
    gpu_shade_args args = {b->gpu, .visibility =
                                       recorder_scratch(f->rec, SCRATCH_VISIBILITY, batch_samples(b) * sizeof(uvec2))};
    if (shading_finishes(f, b))
        args.to = post_output(f, b);
    else
        args.colors = recorder_scratch(f->rec, SCRATCH_COLORS, batch_samples(b) * sizeof(vec4));

    // Lines and points occlude nothing, so they come after the occlusion has read the depths.
    if (needs_occlusion) {
        raster_opaque(f, b, args.visibility, SHAPES_WITH_AREA);
        lighting->occlusion = occlusion_record(f, b, args.visibility);
    }
    if (!is_forward) raster_opaque(f, b, args.visibility, needs_occlusion ? SHAPES_WITHOUT_AREA : ALL_SHAPES);
    lighting->light_tiles = shade_light_tiles(f, b);
    args.lighting = *lighting;
    if (is_forward)
        forward_record(f, b, &args);
    else
        shade_record(f, b, &args);
    if (wants_aovs(f) && aovs_share_color_pass(f)) shade_aovs(f, b, args.visibility);
    if (args.colors) post_record(f, b, blend_record(f, b, args), args.visibility);
}

static void record_traced_round(frame *f, batch *b) {
    gpu_planes samples = trace_record(f, b);
    if (denoise_needs_guides(f))
        denoise_record(f, b, samples);
    else
        post_record(f, b, samples.planes[PLANE_LIGHT], 0);
}

static uint32_t slices_in_a_round(const frame *f) {
    uint64_t pixels = (uint64_t)f->request.width * f->request.height;
    uint64_t fitting = (f->on_cpu ? CPU_ROUND_SAMPLES : GPU_ROUND_SAMPLES) / pixels;
    return (uint32_t)TUFF_MAX(TUFF_MIN(fitting, raster_max_slices(f)), 1);
}

static batch make_batch(frame *f, uint32_t first_view, uint32_t view_count, const sample_offset *offsets,
                        uint32_t samples) {
    const uvec2 size = {f->request.width, f->request.height};
    gpu_slice *slices = f->renderer->slices.items;
    for (uint32_t i = 0; i < view_count * samples; i++)
        slices[i] = slice_of(&f->views[first_view + i / samples], size, offsets[i % samples]);
    batch b = batch_of(f, slices, view_count * samples, size);
    b.gpu.samples = samples;
    b.first_view = first_view;
    b.view_count = view_count;
    return b;
}

static void record_colors(frame *f, uint32_t round_slices) {
    const tuff_request *r = &f->request;
    sample_offset *offsets = f->renderer->offsets.items;
    sample_pattern(offsets, r->samples);
    if (r->temporal) sample_pattern_shift(offsets, r->samples, f->renderer->history.frames);
    uint32_t round_samples = forward_multisamples(f) ? r->samples : TUFF_MIN(r->samples, round_slices);
    uint32_t round_views = TUFF_MAX(round_slices / r->samples, 1);

    for (uint32_t first = 0, count; first < r->view_count && f->rec->status == TUFF_OK; first += count) {
        const lights *lit_by = &f->scene->lights;
        gpu_lighting lighting = {
            .environment = f->environment, .lights = lit_by->table.gpu, .light_count = lit_by->count};
        count = TUFF_MIN(round_views, r->view_count - first);
        if (!mode_is_traced(r->mode)) count = shadows_record(f, first, count, &lighting);
        for (uint32_t sample = 0; sample < r->samples && f->rec->status == TUFF_OK; sample += round_samples) {
            batch b = make_batch(f, first, count, offsets + sample, TUFF_MIN(round_samples, r->samples - sample));
            b.first_sample = sample;
            b.gpu.footprint = 1 / sqrtf((float)TUFF_MIN(r->samples, 16));
            if (mode_is_traced(r->mode))
                record_traced_round(f, &b);
            else
                record_raster_round(f, &b, &lighting);
        }
    }
}

static void record_aovs(frame *f, uint32_t round_slices) {
    for (uint32_t first = 0; first < f->request.view_count; first += round_slices) {
        batch b = make_batch(f, first, TUFF_MIN(round_slices, f->request.view_count - first), &(sample_offset){0}, 1);
        tuff_address visibility = recorder_scratch(f->rec, SCRATCH_VISIBILITY, batch_samples(&b) * sizeof(uvec2));
        raster_surfaces(f, &b, visibility);
        shade_aovs(f, &b, visibility);
    }
}

void frame_record(frame *f) {
    tuff_renderer *renderer = f->renderer;
    const tuff_request *r = &f->request;
    uint32_t round_slices = slices_in_a_round(f);
    if (!recorder_check_made(f->rec, TUFF_ARRAY_RESERVE(&renderer->slices, TUFF_MAX(round_slices, FORWARD_SAMPLES)) &&
                                         TUFF_ARRAY_RESERVE(&renderer->offsets, r->samples)))
        return;
    const tuff_request *last = &renderer->history.request;
    if (!r->temporal || last->width != r->width || last->height != r->height) renderer->history.frames = 0;

    // Transforms from GPU memory make this request's shapes unlike any before or after it.
    renderer->shape_revision += r->transforms != 0;
    if (r->transforms)
        f->tables.instances = instances_record_placed(f->rec, &f->scene->instances, r->transforms, r->transform_count);
    record_colors(f, round_slices);
    if (wants_aovs(f) && !aovs_share_color_pass(f)) record_aovs(f, round_slices);
    renderer->shape_revision += r->transforms != 0;
}
