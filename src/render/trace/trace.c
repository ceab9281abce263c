// A wavefront path tracer (Laine, Karras and Aila 2013). Rays are traced by kernels that need few registers, and only
// their hits are queued for the kernel that shades.
#include "render/trace/trace.h"

#include <math.h>

#include "base/error.h"
#include "base/sizes.h"
#include "finish_paths.comp.h"
#include "finish_paths_queries.comp.h"
#include "gather_samples.comp.h"
#include "list_pixels.comp.h"
#include "shade_hits.comp.h"
#include "start_part.comp.h"
#include "trace_paths.comp.h"
#include "trace_paths_queries.comp.h"
#include "trace_shadows.comp.h"
#include "trace_shadows_queries.comp.h"

static const kernel list_kernel = KERNEL("list pixels", list_pixels);
static const kernel start_kernel = KERNEL("start a part", start_part);
static const kernel shade_kernel = KERNEL("shade hits", shade_hits);
static const kernel gather_kernel = KERNEL("gather samples", gather_samples);
static const tracing_kernel camera_kernel = TRACING_KERNEL("trace camera rays", trace_paths);
static const tracing_kernel paths_kernel = TRACING_KERNEL("trace paths", trace_paths);
static const tracing_kernel lamps_kernel = TRACING_KERNEL("trace to lamps", trace_shadows);
static const tracing_kernel areas_kernel = TRACING_KERNEL("trace to area lights", trace_shadows);
static const tracing_kernel finish_kernel = TRACING_KERNEL("finish paths", finish_paths);

enum {
    // The paths in one submission, which stays far below a watchdog's two seconds. Memory limits a smaller card
    // further.
    DISCRETE_PART = 1 << 23,
    INTEGRATED_PART = 1 << 20,
    CPU_PART = 1 << 18,
    PATH_WORK = 16,   // for recorder_expect
    GLASS_WAVES = 24, // passing through glass is not a bounce, but takes a wave
    // After these waves, one kernel finishes the paths that are left.
    MIN_QUEUED_WAVES = 3,
    MAX_QUEUED_WAVES = 20,
    CPU_QUEUED_WAVES = 64,
    MIN_SKIPPED_SAMPLES = 8, // proving that a pixel is background costs about one ray
};

static uint32_t cameras_in(const tuff_request *request) {
    return request->camera_count ? request->camera_count : request->view_count;
}

bool trace_keeps_no_samples(const tuff_request *request, const resident_scene *scene) {
    bool keeps_none = request->mode > TUFF_MODE_HYBRID && !(scene->usage.shapes & ~(1u << SHAPE_TRIANGLES));
    for (uint32_t i = 0; keeps_none && i < cameras_in(request); i++)
        keeps_none =
            request->cameras[i].lens == TUFF_LENS_PINHOLE && request->cameras[i].projection != TUFF_PROJECTION_PANORAMA;
    return keeps_none;
}

uint32_t trace_adaptive_step(uint32_t fitting) {
    uint32_t step = TRACED_STEP;
    while (step > fitting) step /= 2;
    return step;
}

void trace_pass_free(tuff_device *device, trace_pass *pass) {
    scene_bvh_free(device, &pass->bvh);
    emitter_tables_free(device, &pass->emitters);
    sky_tables_free(device, &pass->skies);
    denoise_pass_free(device, &pass->denoise);
}

tuff_status trace_validate(tuff_device *device, trace_pass *pass, const tuff_request *request) {
    TUFF_TRY(tracer_validate(device, request->tracer));
    return mode_is_traced(request->mode) ? denoise_validate(&pass->denoise, request) : TUFF_OK;
}

void trace_prepare(const frame *f, trace_pass *pass, const environments *lighting) {
    const tuff_request *r = f->request;
    pass->has_apertures = false;
    for (uint32_t i = 0; i < cameras_in(r); i++) pass->has_apertures |= r->cameras[i].aperture > 0;
    scene_bvh_update(f->rec, &pass->bvh, f->scene, &f->placed, tracer_uses_ray_queries(f->rec->device, r->tracer));
    if (mode_is_traced(r->mode))
        emitter_tables_update(f->rec, &pass->emitters, f->scene, &f->placed, pass->bvh.tlas_table.gpu);
    sky_tables_update(f->rec, &pass->skies, lighting);
}

void trace_forget(trace_pass *pass) {
    scene_bvh_forget(&pass->bvh);
    pass->emitters.is_current = false;
    sky_tables_forget(&pass->skies);
}

static bool is_hybrid(const frame *f) {
    return f->request->mode == TUFF_MODE_HYBRID;
}

bool trace_needs_visibility(const frame *f) {
    return is_hybrid(f) || (frame_shading_features(f, 0) & FEATURE_LINES);
}

static uint32_t variant_of(const frame *f) {
    const scene_usage *usage = &f->scene->usage;
    uint32_t for_filter = TRACE_FOR_FILTER | (usage->flags & MATERIAL_ALPHA_BLEND ? TRACE_DITHER : 0);
    return frame_shading_features(f, (usage->opaque_features | usage->layered_features) & ~FEATURE_REFRACTION) |
           scene_trace_features(f->scene) | (usage->flags & MATERIAL_EMITS ? TRACE_EMITTERS : 0) |
           (denoise_needs_guides(f->request) ? TRACE_GUIDES : 0) |
           (f->request->denoiser == TUFF_DENOISE_ATROUS ? for_filter : 0);
}

// The kernels of a wave, each with only the VARIANT bits that it reads, so that more scenes share its pipeline.
typedef struct wave_variants {
    uint32_t camera, paths, shade, lamps, areas, gather;
} wave_variants;

static wave_variants split_variant(const frame *f, const trace_pass *pass, uint32_t all) {
    uint32_t for_hits = all & (TRACE_ALPHA | MAP_FEATURES);
    uint32_t for_planes = all & (TRACE_GUIDES | TRACE_FOR_FILTER | TRACE_DITHER | FEATURE_LIGHTS);
    uint32_t for_paths = for_hits | (all & (TRACE_GUIDES | FEATURE_LINES | FEATURE_LENSES));
    bool traces_camera_rays = (f->scene->usage.flags & CLASS_LAYERED) || pass->has_apertures;
    uint32_t for_hybrid = is_hybrid(f) ? TRACE_HYBRID | (traces_camera_rays ? TRACE_LAYERS : 0) : 0;
    return (wave_variants){.camera = for_paths | for_planes | for_hybrid | TRACE_CAMERA,
                           .paths = for_paths | (all & (FEATURE_TRANSMISSION | TRACE_EMITTERS)),
                           .shade = all & ~TRACE_DITHER,
                           .lamps = for_hits | TRACE_LAMPS | (all & FEATURE_TRANSMISSION),
                           .areas = for_hits,
                           .gather = for_planes};
}

// One wave's arguments, on the GPU.
typedef struct wave {
    tuff_address args, queues;
} wave;

static wave wave_at(recorder *rec, gpu_trace_args args, uint32_t index) {
    args.wave += index * sizeof(gpu_wave);
    args.wave_index = index;
    return (wave){RECORD_ARGS(rec, args), args.wave};
}

// Without a barrier.
static void dispatch_queue(recorder *rec, const kernel *code, uint32_t variant, wave at, uint32_t queue) {
    record_compute_pipeline(rec, code, variant);
    record_indirect_launch(rec, at.args, at.queues + queue * sizeof(uvec4));
    record_lap(rec, code->name);
}

static void record_queue(recorder *rec, const kernel *code, uint32_t variant, wave at, uint32_t queue) {
    record_indirect(rec, code, variant, at.args, at.queues + queue * sizeof(uvec4));
}

// The number follows from the request alone, since the two ways may round differently. A CPU is never idle in a wave,
// and is spared compiling the other kernel.
static uint32_t queued_waves(const recorder *rec, const gpu_trace_args *args) {
    uint32_t on_gpu = TUFF_MIN(TUFF_MAX(args->max_bounces / 2 + 2, MIN_QUEUED_WAVES), MAX_QUEUED_WAVES);
    return TUFF_MIN(rec->on_cpu ? CPU_QUEUED_WAVES : on_gpu, args->wave_count);
}

static void record_part(recorder *rec, const scene_bvh *bvh, const gpu_trace_args *args,
                        const wave_variants *variants) {
    const uint32_t count = queued_waves(rec, args);
    const wave first = wave_at(rec, *args, 0);
    tuff_cmd_barrier(rec->cmd, TUFF_STAGE_INDIRECT, TUFF_STAGE_COMPUTE);
    record_groups(rec, &start_kernel, 0, first.args, 1);
    record_queue(rec, kernel_for(bvh, &camera_kernel), variants->camera, first, QUEUE_PATHS);
    wave current = first;
    for (uint32_t i = 1; i <= count; i++) {
        wave next = wave_at(rec, *args, i);
        record_queue(rec, &shade_kernel, variants->shade, current, QUEUE_HITS);
        if (args->shadow_rays[0] && args->shadow_rays[1])
            record_queue(rec, kernel_for(bvh, &lamps_kernel), variants->lamps, current, QUEUE_LAMPS);
        // A kernel's last rays leave most of the GPU idle, so two run at once.
        if (i < count) dispatch_queue(rec, kernel_for(bvh, &paths_kernel), variants->paths, next, QUEUE_PATHS);
        if (args->shadow_rays[1])
            record_queue(rec, kernel_for(bvh, &areas_kernel), variants->areas, current, QUEUE_AREAS);
        else if (args->shadow_rays[0])
            record_queue(rec, kernel_for(bvh, &lamps_kernel), variants->lamps, current, QUEUE_LAMPS);
        else
            record_barrier(rec);
        current = next;
    }
    if (count < args->wave_count)
        record_queue(rec, kernel_for(bvh, &finish_kernel), variants->shade, current, QUEUE_PATHS);
    record_row(rec, &gather_kernel, variants->gather, first.args, args->pixel_count);
}

static gpu_trace_args describe(const frame *f, const trace_pass *pass, const history *past, const batch *b,
                               uint32_t variant) {
    const tuff_request *r = f->request;
    bool has_history = r->temporal && past->frames > 0;
    gpu_trace_args args = {.batch = b->gpu,
                           .tlases = pass->bvh.tlas_table.gpu,
                           .emitters = pass->emitters.table.gpu,
                           .skies = pass->skies.table.gpu,
                           .previous_view = has_history && f->views.previous_count > 0 ? f->views.previous : 0,
                           .previous_instances = f->placed.previous_instances,
                           .previous_instance_count = f->placed.previous_instance_count,
                           .first_view = b->round->first_view,
                           .samples_before = b->first_sample,
                           .total_samples = r->samples,
                           .first_point = b->first_sample + (has_history ? (uint32_t)(past->frames * r->samples) : 0),
                           .seed = r->seed * 0x9e3779b1u,
                           .wave_count = r->bounces + 2 + (variant & FEATURE_TRANSMISSION ? GLASS_WAVES : 0),
                           .max_bounces = r->bounces,
                           .sure_weight = r->mode == TUFF_MODE_PATH ? 0.2f : 2,
                           .sampling = r->sampling,
                           .light_spread = (float)tan(tuff_radians(r->light_angle) / 2),
                           .regularisation = r->mode == TUFF_MODE_PATH ? 0 : 0.6f};
    if (r->samples >= MIN_SKIPPED_SAMPLES && r->background != TUFF_BACKGROUND_ENVIRONMENT && !trace_needs_visibility(f))
        args.skips_background = pass->bvh.blases.uses_ray_queries ? 1 : 2;
    return args;
}

static void reserve(recorder *rec, trace_pass *pass, gpu_trace_args *args, uint32_t variant, uint64_t pixels,
                    uint64_t paths) {
    uint32_t planes = !(variant & TRACE_GUIDES)                                    ? 1
                      : (variant & TRACE_FOR_FILTER) && (variant & FEATURE_LIGHTS) ? PLANE_COUNT
                                                                                   : PLANE_LAMPS;
    args->listed_pixels =
        scratch_reserve(rec, &pass->listed_pixels, "listed pixels", (FIRST_LISTED_PIXEL + pixels) * sizeof(uvec2));
    args->is_listed = scratch_reserve(rec, &pass->is_listed, "pixels' states", pixels * sizeof(uint32_t));
    args->pixels = planes_reserve(rec, &pass->pixels, "traced pixels", planes, pixels);
    args->samples = planes_reserve(rec, &pass->samples, "traced samples", planes, paths);
    args->escaped = scratch_reserve(rec, &pass->escaped, "escaped light", paths * sizeof(vec4));
    if (variant & TRACE_DITHER) args->dither = scratch_reserve(rec, &pass->dither, "dither", paths * sizeof(float));
    args->wave = scratch_reserve(rec, &pass->waves, "waves", (args->wave_count + 1) * sizeof(gpu_wave));
    args->paths = scratch_reserve(rec, &pass->paths, "paths", paths * PATH_QUADS * sizeof(uvec4));
    args->live_paths = scratch_reserve(rec, &pass->live_paths, "live paths", paths * sizeof(uint32_t));
    args->hits = scratch_reserve(rec, &pass->hits, "hits", paths * HIT_QUADS * sizeof(uvec4));
    const bool casts[2] = {variant & FEATURE_LIGHTS, pass->skies.has_images || (variant & TRACE_EMITTERS)};
    for (size_t i = 0; i < 2; i++)
        if (casts[i])
            args->shadow_rays[i] =
                scratch_reserve(rec, &pass->shadow_rays[i], "shadow rays", paths * SHADOW_RAY_QUADS * sizeof(uvec4));
}

// A path takes up to 300 bytes, and half of the budget is left to the pixels.
static uint64_t paths_in_a_part(const frame *f) {
    bool is_discrete = tuff_device_info(f->rec->device)->kind == TUFF_ADAPTER_DISCRETE;
    uint64_t most = f->rec->on_cpu ? CPU_PART : is_discrete ? DISCRETE_PART : INTEGRATED_PART;
    return TUFF_MAX(TUFF_MIN(most, f->memory_budget / 600), CPU_PART);
}

void trace_record(const frame *f, trace_pass *pass, post_pass *post, history *past, const batch *b,
                  tuff_address visibility, gpu_output to) {
    recorder *rec = f->rec;
    uint32_t variant = variant_of(f), view_count = b->round->view_count;
    uint64_t part = paths_in_a_part(f), pixels = view_count * batch_pixels(b),
             part_pixels = TUFF_MIN(part / b->gpu.samples, pixels);
    gpu_trace_args args = describe(f, pass, past, b, variant);
    const wave_variants variants = split_variant(f, pass, variant);
    args.to = to;
    args.visibility = visibility;
    reserve(rec, pass, &args, variant, pixels, part_pixels * b->gpu.samples);
    if (f->is_adaptive)
        args.statistics = scratch_reserve(rec, &pass->statistics, "pixels' statistics", pixels * sizeof(vec4));
    record_clear(rec, args.listed_pixels, sizeof(uvec4));
    record_barrier(rec);
    record_pixels(rec, &list_kernel, 0, RECORD_ARGS(rec, args), b->gpu.size, view_count);

    for (; args.first_pixel < pixels && rec->status == TUFF_OK; args.first_pixel += args.pixel_count) {
        args.pixel_count = (uint32_t)TUFF_MIN(part_pixels, pixels - args.first_pixel);
        uint64_t paths = (uint64_t)args.pixel_count * b->gpu.samples;
        progress *done = &f->rec->progress;
        if (done->recorded - done->sent + (double)paths > (double)part) recorder_flush(f->rec);
        done->recorded += (double)paths;
        recorder_expect(rec, paths * PATH_WORK);
        record_part(rec, &pass->bvh, &args, &variants);
    }
    if (b->first_sample + b->gpu.samples < f->request->samples) return;
    tuff_address colors = variant & TRACE_GUIDES ? denoise_record(f, &pass->denoise, past, b, args.pixels)
                                                 : args.pixels.planes[PLANE_LIGHT];
    post_finish(f, post, b, colors, to);
}
