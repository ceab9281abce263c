// All paths of a part advance together in waves. Rays are traced by a shader that does nothing else, and surfaces are
// shaded by a compute kernel that packs the surviving paths for the next wave.
#include "render/trace/trace.h"

#include "alpha.rahit.h"
#include "base/error.h"
#include "base/sizes.h"
#include "bounce.comp.h"
#include "camera.comp.h"
#include "count_rays.comp.h"
#include "nearest.rchit.h"
#include "render/raster/raster.h"
#include "render/renderer.h"
#include "render/shade/shade.h"
#include "trace.rgen.h"
#include "unblocked.rmiss.h"

static const kernel camera_kernel = {"camera rays", TUFF_SHADER(camera_comp_spv)};
static const kernel bounce_kernel = {"bounce", TUFF_SHADER(bounce_comp_spv)};
static const kernel count_kernel = {"count rays", TUFF_SHADER(count_rays_comp_spv)};

static const tuff_ray_desc ray_pipeline = {
    .name = "paths",
    .generation = TUFF_SHADER(trace_rgen_spv),
    .misses = (const tuff_shader[]){{0}, TUFF_SHADER(unblocked_rmiss_spv)},
    .miss_count = 2,
    .hit_groups =
        &(const tuff_hit_group){.closest_hit = TUFF_SHADER(nearest_rchit_spv), .any_hit = TUFF_SHADER(alpha_rahit_spv)},
    .hit_group_count = 1};

enum {
    // The paths in one submission: tens of milliseconds on a desktop GPU, far below its watchdog's two seconds.
    GPU_PART = 1 << 22,
    CPU_PART = 1 << 18,
    GLASS_WAVES = 24, // passing through glass is not a bounce, but takes a wave
};

static void record_queue(frame *f, gpu_trace_args args, uint32_t queue, tuff_address wave) {
    static const char *const names[QUEUE_COUNT] = {"trace paths", "trace to lamps", "trace to area lights"};
    args.queue = queue;
    if (queue != QUEUE_PATHS) args.rays = args.queues[queue];
    record_ray_pipeline(f->rec, &ray_pipeline);
    tuff_cmd_trace_indirect(f->rec->cmd, RECORD_ARGS(f->rec, args),
                            wave + offsetof(gpu_wave, rays) + queue * sizeof(uvec4));
    tuff_cmd_barrier(f->rec->cmd, TUFF_STAGE_RAY_TRACING, TUFF_STAGE_RAY_TRACING | TUFF_STAGE_COMPUTE);
    record_lap(f->rec, names[queue]);
}

static void see_kernel_results(frame *f) {
    tuff_cmd_barrier(f->rec->cmd, TUFF_STAGE_COMPUTE, TUFF_STAGE_RAY_TRACING);
}

static void record_waves(frame *f, gpu_trace_args args, uint32_t variant, bool traces_camera_rays) {
    recorder *rec = f->rec;
    uint32_t wave_count = args.max_bounces + 2 + (variant & FEATURE_TRANSMISSION ? GLASS_WAVES : 0);
    uint64_t waves_size = (wave_count + 1) * sizeof(gpu_wave);
    args.wave = recorder_scratch(rec, SCRATCH_WAVES, waves_size);
    tuff_cmd_barrier(rec->cmd, TUFF_STAGE_INDIRECT, TUFF_STAGE_COMPUTE);
    record_clear(rec, args.wave, waves_size);
    record_barrier(rec);
    tuff_address hits = args.hits;
    if (!traces_camera_rays) args.hits = 0;
    record_row(rec, &camera_kernel, 0, RECORD_ARGS(rec, args), args.path_count);
    see_kernel_results(f);

    gpu_trace_args totals = args;
    for (; args.wave_index < wave_count; args.wave_index++) {
        if (args.hits) record_queue(f, args, QUEUE_PATHS, args.wave);
        record_indirect(rec, &bounce_kernel, variant, RECORD_ARGS(rec, args), args.wave + offsetof(gpu_wave, groups));
        see_kernel_results(f);
        args.wave += sizeof(gpu_wave);
        if (variant & FEATURE_LIGHTS) record_queue(f, args, QUEUE_LAMPS, args.wave);
        if (args.sky.nodes || (variant & TRACE_EMITTERS)) record_queue(f, args, QUEUE_AREAS, args.wave);
        tuff_address spent = args.rays;
        args.rays = args.queues[QUEUE_PATHS];
        args.queues[QUEUE_PATHS] = spent;
        args.hits = hits;
    }
    totals.wave_index = wave_count;
    record_groups(rec, &count_kernel, 0, RECORD_ARGS(rec, totals), 1);
}

// Sends what has been recorded, and says how far the part before it has come. That one has then finished.
static void end_part(frame *f, batch *b) {
    const tuff_request *r = &f->request;
    recorder_flush(f->rec);
    double total = (double)r->view_count * r->samples * (double)batch_pixels(b);
    if (f->rec->cmd && r->on_progress && !r->on_progress(r->user, (double)f->paths_sent / total))
        recorder_check(f->rec, TUFF_FAIL(TUFF_CANCELLED, "the progress function cancelled the request"));
    f->paths_sent += f->paths_unsent;
    f->paths_unsent = 0;
    b->gpu.slices = batch_of(f, b->slices, b->gpu.slice_count, b->gpu.size).gpu.slices;
}

static tuff_address record_worlds(frame *f, const batch *b) {
    tuff_memory table = tuff_cmd_alloc(f->rec->cmd, b->view_count * sizeof(gpu_traced_world));
    for (uint32_t i = 0; table.cpu && i < b->view_count; i++)
        ((gpu_traced_world *)table.cpu)[i] =
            f->renderer->traced.worlds
                .items[worlds_place(&f->scene->instances.layout, f->views[b->first_view + i].world.id)];
    return table.gpu;
}

static gpu_trace_args describe(frame *f, const batch *b) {
    const tuff_renderer *renderer = f->renderer;
    const tuff_request *r = &f->request;
    const temporal_history *history = &renderer->history;
    bool has_history = r->temporal && history->frames > 0;
    gpu_trace_args args = {.environment = f->environment,
                           .sky = renderer->sky.cells,
                           .sky_size = {renderer->sky.size[0], renderer->sky.size[1]},
                           .traced_draws = renderer->traced.draw_table.gpu,
                           .lights = f->scene->lights.table.gpu,
                           .light_count = f->scene->lights.count,
                           .work_done = f->work_done,
                           .old_instances = f->rec->scratch[SCRATCH_OLD_INSTANCES].gpu,
                           .old_instance_count = has_history ? history->instance_count : 0,
                           .first_sample =
                               b->first_sample + (has_history ? (uint32_t)(history->frames * r->samples) : 0),
                           .seed = r->seed * 0x9e3779b1u,
                           .max_bounces = r->bounces,
                           .sure_bounces = r->mode == TUFF_MODE_PATH ? 3 : 1,
                           .sampling = r->sampling,
                           .light_spread = (float)tan(tuff_radians(r->light_angle) / 2),
                           .first_state = RAY_FROM_CAMERA | RAY_CULLS_BACKS};
    // Without a history both slices are all zero, which gives no motion.
    if (has_history) {
        args.slice = slice_of(&f->views[0], b->gpu.size, (sample_offset){0});
        args.old_slice = history->slice;
    }
    if (r->mode == TUFF_MODE_HYBRID)
        args.first_state |= RAY_SEEKS_LAYERS;
    else if (f->scene->materials.has_blending)
        args.first_state |= RAY_SEEKS_DECALS;
    if (denoise_needs_guides(f)) args.first_state |= RAY_SEEKS_GUIDES;
    return args;
}

static void reserve(frame *f, const batch *b, gpu_trace_args *args, uint32_t variant, uint64_t part) {
    recorder *rec = f->rec;
    uint64_t queue_size = part * sizeof(gpu_ray), plane_size = batch_samples(b) * sizeof(vec4);
    args->hits = recorder_scratch(rec, SCRATCH_HITS, part * sizeof(uvec4));
    args->rays = recorder_scratch(rec, SCRATCH_RAYS, 2 * queue_size);
    args->queues[QUEUE_PATHS] = args->rays + queue_size;
    if (variant & FEATURE_LIGHTS) args->queues[QUEUE_LAMPS] = recorder_scratch(rec, SCRATCH_LAMP_RAYS, queue_size);
    if (args->sky.nodes || (variant & TRACE_EMITTERS))
        args->queues[QUEUE_AREAS] = recorder_scratch(rec, SCRATCH_AREA_RAYS, queue_size);
    if (variant & TRACE_GUIDES)
        args->samples =
            denoise_planes(recorder_scratch(rec, SCRATCH_SAMPLE_PLANES, PLANE_COUNT * plane_size), plane_size);
    else
        args->samples.planes[PLANE_LIGHT] = recorder_scratch(rec, SCRATCH_COLORS, plane_size);
}

gpu_planes trace_record(frame *f, batch *b) {
    const materials *used = &f->scene->materials;
    bool is_hybrid = f->request.mode == TUFF_MODE_HYBRID;
    uint32_t variant = shade_variant(f, materials_features(used) & ~FEATURE_REFRACTION) |
                       (denoise_needs_guides(f) ? TRACE_GUIDES : 0) |
                       (f->renderer->traced.has_emitters ? TRACE_EMITTERS : 0);
    uint64_t total = batch_samples(b), part = f->on_cpu ? CPU_PART : GPU_PART;
    gpu_trace_args args = describe(f, b);
    reserve(f, b, &args, variant, TUFF_MIN(part, total));
    if (is_hybrid || (variant & FEATURE_LINES)) {
        args.visibility = recorder_scratch(f->rec, SCRATCH_VISIBILITY, total * sizeof(uvec2));
        raster_for_rays(f, b, args.visibility, is_hybrid);
    }
    for (; args.first_path < total && f->rec->status == TUFF_OK; args.first_path += args.path_count) {
        args.path_count = (uint32_t)TUFF_MIN(part, total - args.first_path);
        if (f->paths_unsent + args.path_count > part) end_part(f, b);
        f->paths_unsent += args.path_count;
        args.batch = b->gpu;
        args.worlds = record_worlds(f, b);
        record_waves(f, args, variant, !is_hybrid || (used->classes & CLASS_LAYERED));
    }
    return args.samples;
}
