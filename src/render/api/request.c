#include "render/api/request.h"

#include <stdio.h>

#include "base/error.h"
#include "base/os.h"
#include "base/sizes.h"
#include "render/scene/arrays.h"

enum {
    DEFAULT_SIDE = 1024,
    MAX_BOUNCES = 200,
    MAX_PIXELS = 1 << 26,
    MAX_SAMPLES = 65536,
    MAX_FILTERED_SAMPLES = 256, // with more, the filter would blur more than the noise that it removes
    MAX_VIEWS = 1 << 20,
};

// A round has enough samples to fill the device and to make its kernels' starts and ends negligible, and no more.
enum {
    GPU_ROUND_SAMPLES = 1 << 26, // also as many as can have 64 layers each
    GPU_TRACED_SAMPLES = 1 << 23,
    CPU_ROUND_SAMPLES = 1 << 20,
    GPU_SHADOW_TEXELS = 1 << 28,
    CPU_SHADOW_TEXELS = 1 << 26,
    ROUND_SAMPLE_BYTES = 128, // about the most that any mode needs
    BUDGET_LIFE_NS = 1000000000,
};

static const tuff_features deferred_features = TUFF_FEATURE_ATOMICS_64 | TUFF_FEATURE_SUBGROUP_ARITHMETIC;

static const struct mode_defaults {
    uint32_t samples, bounces;
    float light_angle;
    tuff_denoiser denoiser;
} mode_defaults[] = {
    [TUFF_MODE_DEFERRED] = {4, 0, 0, TUFF_DENOISE_NONE}, [TUFF_MODE_FORWARD] = {4, 0, 0, TUFF_DENOISE_NONE},
    [TUFF_MODE_HYBRID] = {4, 1, 2, TUFF_DENOISE_ATROUS}, [TUFF_MODE_REALTIME] = {4, 3, 2, TUFF_DENOISE_ATROUS},
    [TUFF_MODE_PATH] = {128, 32, 0, TUFF_DENOISE_NONE},
};

static tuff_request with_defaults(tuff_request r) {
    const struct mode_defaults *usual = &mode_defaults[r.mode];
    if (r.into.id) r.keep_on_gpu = true;
    if (!r.view_count) r.view_count = TUFF_MAX(r.camera_count, 1);
    if (r.color_format == TUFF_COLOR_NONE) r.temporal = false;
    if (!r.width) r.width = DEFAULT_SIDE;
    if (!r.height) r.height = DEFAULT_SIDE;
    if (!r.samples) r.samples = r.temporal ? 1 : usual->samples;
    r.bounces = r.bounces == TUFF_DIRECT_LIGHT_ONLY ? 0 : r.bounces ? r.bounces : usual->bounces;
    r.light_angle = r.light_angle < 0 ? 0 : r.light_angle == 0 ? usual->light_angle : r.light_angle;
    if (r.denoiser == TUFF_DENOISE_BY_MODE) r.denoiser = r.denoise ? TUFF_DENOISE_CUSTOM : usual->denoiser;
    if (r.denoiser == TUFF_DENOISE_ATROUS && r.samples > MAX_FILTERED_SAMPLES) r.denoiser = TUFF_DENOISE_NONE;
    return r;
}

static tuff_status check_choice(const char *field, unsigned value, unsigned last) {
    return value <= last ? TUFF_OK : TUFF_FAIL(TUFF_ERROR_USAGE, "%u is not a value of `%s`", value, field);
}

static tuff_status check_range(const char *field, float value, float low, float high) {
    if (value >= low && value <= high) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_USAGE, "`%s` is %g; it must be from %g to %g", field, value, low, high);
}

static tuff_status check_outputs(const tuff_request *r) {
    bool has_any = r->color_format != TUFF_COLOR_NONE;
    for (uint32_t i = 0; i < TUFF_MAX_AOVS; i++) {
        if (r->aovs[i] && i >= TUFF_AOV_COUNT)
            return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "this version of Tuff has no AOV %u", i);
        has_any |= r->aovs[i];
    }
    return has_any ? TUFF_OK : TUFF_FAIL(TUFF_ERROR_USAGE, "the request asks for neither colour nor any AOV");
}

static tuff_status check_fields(const tuff_request *r) {
    if (!r->cameras) return TUFF_FAIL(TUFF_ERROR_USAGE, "the request has no cameras");
    if (r->width > TUFF_MAX_RENDER_SIDE || r->height > TUFF_MAX_RENDER_SIDE || r->width * r->height > MAX_PIXELS)
        return TUFF_FAIL(TUFF_ERROR_LIMIT, "a size of %ux%u is past the limits of %d a side and %d pixels", r->width,
                         r->height, TUFF_MAX_RENDER_SIDE, MAX_PIXELS);
    if (r->samples > MAX_SAMPLES)
        return TUFF_FAIL(TUFF_ERROR_LIMIT, "%u samples a pixel; the limit is %d", r->samples, MAX_SAMPLES);
    if (r->view_count > MAX_VIEWS)
        return TUFF_FAIL(TUFF_ERROR_LIMIT, "%u views; the limit is %d", r->view_count, MAX_VIEWS);
    if (r->temporal && r->view_count > 1)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "a temporal request has one view, not %u", r->view_count);
    if (r->bounces > MAX_BOUNCES)
        return TUFF_FAIL(TUFF_ERROR_LIMIT, "%u bounces; the limit is %d", r->bounces, MAX_BOUNCES);
    if (r->denoiser == TUFF_DENOISE_CUSTOM && !r->denoise)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "TUFF_DENOISE_CUSTOM needs a `denoise` function");
    if (r->background != TUFF_BACKGROUND_COLOR &&
        (r->background_color[0] || r->background_color[1] || r->background_color[2]))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "`background_color` is set, but `background` is not TUFF_BACKGROUND_COLOR");
    if (r->camera_count && r->view_count % r->camera_count != 0)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%u views are no multiple of the %u cameras", r->view_count,
                         r->camera_count);
    if (r->worlds && r->first_world)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "the request has both `worlds` and `first_world`");
    TUFF_TRY(check_outputs(r));
    TUFF_TRY(check_choice("world_up", r->world_up, TUFF_UP_Z));
    TUFF_TRY(check_choice("denoiser", r->denoiser, TUFF_DENOISE_CUSTOM));
    TUFF_TRY(check_choice("tracer", r->tracer, TUFF_TRACER_HARDWARE));
    TUFF_TRY(check_choice("ground", r->ground, TUFF_GROUND_SHADOW));
    TUFF_TRY(check_choice("sampling", r->sampling, TUFF_SAMPLING_MATERIALS));
    TUFF_TRY(check_range("light_angle", r->light_angle, 0, 90));
    TUFF_TRY(check_choice("raster", r->raster, TUFF_RASTER_MESH));
    TUFF_TRY(check_choice("color_format", r->color_format, TUFF_COLOR_NONE));
    TUFF_TRY(check_choice("background", r->background, TUFF_BACKGROUND_COLOR));
    TUFF_TRY(check_choice("tonemap", r->tonemap, TUFF_TONEMAP_NONE));
    TUFF_TRY(check_range("exposure", r->exposure, -64, 64));
    TUFF_TRY(check_range("environment_rotation", r->environment_rotation, -1e6f, 1e6f));
    return check_range("bloom", r->bloom, 0, 1);
}

// The name of the first of the features that the device lacks, or NULL.
static const char *lacking(const frame *f, tuff_features wanted) {
    tuff_features missing = wanted & ~tuff_device_info(f->rec->device)->features;
    return missing ? tuff_feature_name(missing & (~missing + 1)) : NULL;
}

static tuff_status require(const frame *f, tuff_features wanted, const char *user) {
    const char *missing = lacking(f, wanted);
    if (!missing) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "%s needs %s, which %s lacks", user, missing,
                     tuff_device_info(f->rec->device)->name);
}

bool request_fall_back(tuff_renderer *renderer, tuff_request *request, frame *f, const char *reason) {
    if (request->mode != TUFF_MODE_DEFERRED || request->raster != TUFF_RASTER_AUTO) return false;
    if (lacking(f, TUFF_FEATURE_FRAGMENT_STORES) || renderer->passes.views.cameras.has_lenses) return false;
    const tuff_renderer_desc *desc = &renderer->desc;
    if (desc->on_message && !renderer->has_announced_fallback) {
        char text[TUFF_ERROR_CAPACITY];
        snprintf(text, sizeof text, "using forward mode, since deferred mode cannot run here: %s", reason);
        desc->on_message(desc->user, TUFF_SEVERITY_NOTICE, text);
    }
    renderer->has_announced_fallback = true;
    request->mode = TUFF_MODE_FORWARD;
    f->rasteriser = RASTERISER_VERTEX;
    return true;
}

// `auto` is the compute rasteriser: it was the faster one on every kind of device that has been measured. It is also
// the only one that can follow a lens, since the graphics pipeline draws straight edges.
static tuff_status choose_rasteriser(tuff_renderer *renderer, tuff_request *request, frame *f) {
    f->rasteriser = RASTERISER_COMPUTE;
    if (renderer->passes.views.cameras.has_lenses) {
        if (request->mode == TUFF_MODE_FORWARD) request->mode = TUFF_MODE_DEFERRED;
        return require(f, deferred_features, "a lens");
    }
    if (request->mode == TUFF_MODE_FORWARD) {
        f->rasteriser = RASTERISER_VERTEX;
        return require(f, TUFF_FEATURE_FRAGMENT_STORES, "forward mode");
    }
    if (request->raster == TUFF_RASTER_MESH) {
        f->rasteriser = RASTERISER_MESH;
        return require(f, deferred_features | TUFF_FEATURE_MESH_SHADERS | TUFF_FEATURE_FRAGMENT_STORES,
                       "the mesh rasteriser");
    }
    tuff_status status = require(f, deferred_features, "the compute rasteriser");
    return status != TUFF_OK && request_fall_back(renderer, request, f, tuff_last_error()) ? TUFF_OK : status;
}

// Shaders multiply two lengths in floats, and a ray's test against a triangle three. A speck that is seen from afar is
// harmless, so the eye counts in the least.
static tuff_status check_sizes(const tuff_request *r, const worlds *set, const view_plan *plan) {
    const bool traces = mode_is_traced(r->mode) || r->ground != TUFF_GROUND_NONE;
    const double least = traces ? 1e-8 : 1e-16, most = traces ? 1e11 : 1e18;
    for (uint32_t i = 0; i < r->view_count && (set->smallest_size < least || set->largest_size > most); i++) {
        box3d box = set->rows.items[plan->views.items[i].row].box;
        double size = box3d_diagonal(&box);
        box3d_add(&box, vec3d_load(r->cameras[view_camera(r, i)].eye));
        if (size > most || (size > 0 && box3d_diagonal(&box) < least))
            return TUFF_FAIL(TUFF_ERROR_LIMIT, "the scene is %g units across; in this mode it must be from %g to %g",
                             size, least, most);
    }
    return TUFF_OK;
}

// A quarter of what the driver offers this process, which shrinks as others take the GPU's memory. It is a power of
// two, and read only now and then, so that rounds seldom change.
static uint64_t memory_budget(tuff_renderer *renderer) {
    uint64_t now = tuff_os_now_ns();
    if (renderer->memory_budget && now - renderer->budget_time_ns < BUDGET_LIFE_NS) return renderer->memory_budget;
    tuff_heap_stats heaps[TUFF_MAX_HEAPS];
    uint64_t offered = 0;
    for (uint32_t i = tuff_memory_statistics(renderer->rec.device, heaps); i-- > 0;)
        if (heaps[i].device_local) offered = TUFF_MAX(offered, heaps[i].budget);
    renderer->memory_budget = 64 * TUFF_MIB;
    while (2 * renderer->memory_budget <= offered / 4) renderer->memory_budget *= 2;
    renderer->budget_time_ns = now;
    return renderer->memory_budget;
}

static tuff_status plan_views(tuff_renderer *renderer, const frame *f) {
    const tuff_request *request = f->request;
    uint64_t budget = f->memory_budget;
    views_pass *views = &renderer->passes.views;
    bool on_cpu = renderer->rec.on_cpu;
    uint64_t on_gpu = mode_is_traced(request->mode) ? GPU_TRACED_SAMPLES : GPU_ROUND_SAMPLES;
    uint64_t samples = TUFF_MIN(on_cpu ? CPU_ROUND_SAMPLES : on_gpu, budget / ROUND_SAMPLE_BYTES);
    uint64_t texels = TUFF_MIN(on_cpu ? CPU_SHADOW_TEXELS : GPU_SHADOW_TEXELS, budget / 4 / sizeof(uint32_t));
    uint32_t slices_each = request->color_format == TUFF_COLOR_NONE ? 1 : request->samples;
    if (slices_each >= TRACED_STEP && trace_keeps_no_samples(request, &renderer->scene)) {
        slices_each = TRACED_STEP;
        samples *= 8;
    }
    TUFF_TRY(view_plan_update(&renderer->rec, &views->plan, &renderer->scene, request, slices_each, samples, texels));
    TUFF_TRY(views_prepare(views, &renderer->scene, request, renderer->passes.history.frames));
    if (f->is_adaptive) sample_pattern_interleave(views->offsets.items, request->samples, TRACED_STEP);
    return check_sizes(request, &renderer->scene.worlds, &views->plan);
}

tuff_status request_prepare(tuff_renderer *renderer, const tuff_request *given, tuff_request *request, frame *f) {
    TUFF_TRY(check_choice("mode", given->mode, TUFF_MODE_PATH));
    *request = with_defaults(*given);
    recorder *rec = &renderer->rec;
    *f = (frame){rec, request, &renderer->scene, .memory_budget = memory_budget(renderer)};
    f->is_adaptive = request->mode == TUFF_MODE_PATH && given->samples == 0 && !denoise_needs_guides(request);
    TUFF_TRY(check_fields(request));
    TUFF_TRY(arrays_validate(rec->device, &renderer->scene, request));
    TUFF_TRY(resident_scene_commit(rec, &renderer->scene));
    history_begin(&renderer->passes.history, request);
    TUFF_TRY(plan_views(renderer, f));
    TUFF_TRY(choose_rasteriser(renderer, request, f));
    bool has_color = request->color_format != TUFF_COLOR_NONE;
    if (request_traces(request)) TUFF_TRY(trace_validate(rec->device, &renderer->passes.trace, request));
    return environments_commit(rec, &renderer->environments, has_color,
                               renderer->passes.views.plan.uses_default_environment);
}
