#include "render/request.h"

#include <stdio.h>

#include "base/error.h"
#include "base/sizes.h"
#include "render/renderer.h"

enum {
    DEFAULT_SIDE = 1024,
    MAX_BOUNCES = 200,
    MAX_PIXELS = 1 << 26,
    MAX_SAMPLES = 65536,
    MAX_VIEWS = 1 << 20,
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
    if (!r.view_count) r.view_count = 1;
    if (!r.width) r.width = DEFAULT_SIDE;
    if (!r.height) r.height = DEFAULT_SIDE;
    if (!r.samples) r.samples = r.temporal ? 1 : usual->samples;
    r.bounces = r.bounces == TUFF_DIRECT_LIGHT_ONLY ? 0 : r.bounces ? r.bounces : usual->bounces;
    r.light_angle = r.light_angle < 0 ? 0 : r.light_angle == 0 ? usual->light_angle : r.light_angle;
    if (r.denoiser == TUFF_DENOISE_BY_MODE) r.denoiser = r.denoise ? TUFF_DENOISE_CUSTOM : usual->denoiser;
    return r;
}

static tuff_status check_choice(const char *field, unsigned value, unsigned last) {
    return value <= last ? TUFF_OK : TUFF_FAIL(TUFF_ERROR_USAGE, "%u is not a value of `%s`", value, field);
}

static tuff_status check_range(const char *field, float value, float low, float high) {
    if (value >= low && value <= high) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_USAGE, "`%s` is %g; it must be from %g to %g", field, value, low, high);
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
    TUFF_TRY(check_choice("denoiser", r->denoiser, TUFF_DENOISE_CUSTOM));
    TUFF_TRY(check_choice("sampling", r->sampling, TUFF_SAMPLING_MATERIALS));
    TUFF_TRY(check_range("light_angle", r->light_angle, 0, 90));
    TUFF_TRY(check_choice("raster", r->raster, TUFF_RASTER_MESH));
    TUFF_TRY(check_choice("color_format", r->color_format, TUFF_COLOR_LINEAR32));
    TUFF_TRY(check_choice("background", r->background, TUFF_BACKGROUND_COLOR));
    TUFF_TRY(check_choice("tonemap", r->tonemap, TUFF_TONEMAP_NONE));
    TUFF_TRY(check_range("exposure", r->exposure, -64, 64));
    TUFF_TRY(check_range("environment_rotation", r->environment_rotation, -1e6f, 1e6f));
    return check_range("bloom", r->bloom, 0, 1);
}

static tuff_status check_transforms(const tuff_request *r, const resident_scene *scene) {
    if (!r->transforms) return TUFF_OK;
    if (mode_is_traced(r->mode))
        return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "traced modes take no `transforms`; use tuff_renderer_set_instances");
    if (r->transform_count == 0 || r->transform_count > scene->instances.placed.count)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "`transform_count` is %u; it must be from 1 to the scene's %zu instances",
                         r->transform_count, scene->instances.placed.count);
    const tuff_bounds *b = r->bounds;
    if (b && !b->empty && tuff_doubles_finite(b->min, 3) && tuff_doubles_finite(b->max, 3)) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_USAGE, "`transforms` needs `bounds`: a finite box that the moved instances stay in");
}

// The name of the first of the features that the device lacks, or NULL.
static const char *lacking(const frame *f, tuff_features wanted) {
    tuff_features missing = wanted & ~tuff_device_info(f->rec->device)->features;
    return missing ? tuff_feature_name(missing & (~missing + 1)) : NULL;
}

static tuff_status require(const frame *f, tuff_features wanted, const char *user) {
    const char *missing = lacking(f, wanted);
    if (!missing) return TUFF_OK;
    bool is_opt_in = wanted & TUFF_FEATURE_RAY_TRACING;
    return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "%s needs %s, which %s lacks%s", user, missing,
                     tuff_device_info(f->rec->device)->name,
                     is_opt_in ? " or was not asked for (see optional_features)" : "");
}

bool request_fall_back(frame *f, const char *reason) {
    if (f->request.mode != TUFF_MODE_DEFERRED || f->request.raster != TUFF_RASTER_AUTO) return false;
    if (lacking(f, TUFF_FEATURE_FRAGMENT_STORES)) return false;
    const tuff_renderer_desc *desc = &f->renderer->desc;
    if (desc->on_message && !f->renderer->has_announced_fallback) {
        char text[TUFF_ERROR_CAPACITY];
        snprintf(text, sizeof text, "using forward mode, since deferred mode cannot run here: %s", reason);
        desc->on_message(desc->user, TUFF_SEVERITY_NOTICE, text);
    }
    f->renderer->has_announced_fallback = true;
    f->request.mode = TUFF_MODE_FORWARD;
    f->rasteriser = RASTERISER_VERTEX;
    return true;
}

// `auto` is the compute rasteriser: it was the faster one on every kind of device that has been measured.
static tuff_status choose_rasteriser(frame *f) {
    if (f->request.mode == TUFF_MODE_FORWARD) {
        f->rasteriser = RASTERISER_VERTEX;
        return require(f, TUFF_FEATURE_FRAGMENT_STORES, "forward mode");
    }
    if (mode_is_traced(f->request.mode)) TUFF_TRY(require(f, TUFF_FEATURE_RAY_TRACING, "a traced mode"));
    if (f->request.raster == TUFF_RASTER_MESH) {
        f->rasteriser = RASTERISER_MESH;
        return require(f, deferred_features | TUFF_FEATURE_MESH_SHADERS | TUFF_FEATURE_FRAGMENT_STORES,
                       "the mesh rasteriser");
    }
    f->rasteriser = RASTERISER_COMPUTE;
    tuff_status status = require(f, deferred_features, "the compute rasteriser");
    return status != TUFF_OK && request_fall_back(f, tuff_last_error()) ? TUFF_OK : status;
}

// Shaders multiply two lengths in floats, and a driver's test of a ray against a triangle three. A speck that is seen
// from afar is harmless, so the eye counts in the least.
static tuff_status check_extent(const view *seen, bool is_traced) {
    const double least = is_traced ? 1e-8 : 1e-16, most = is_traced ? 1e11 : 1e18;
    box3d with_eye = seen->world.box;
    box3d_add(&with_eye, vec3d_load(seen->pinhole.eye));
    double size = box3d_diagonal(&seen->world.box);
    if (size == 0 || (size <= most && box3d_diagonal(&with_eye) >= least)) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_LIMIT, "the scene is %g units across; in this mode it must be from %g to %g", size,
                     least, most);
}

static tuff_status prepare_views(frame *f) {
    const tuff_request *r = &f->request;
    if (!TUFF_ARRAY_RESERVE(&f->renderer->views, r->view_count)) return TUFF_ERROR_OUT_OF_MEMORY;
    vec3d origin = f->scene->instances.origin;
    for (uint32_t i = 0; i < r->view_count; i++) {
        view *seen = &f->renderer->views.items[i];
        tuff_status status = tuff_camera_pinhole(&r->cameras[i], r->width, r->height, &seen->pinhole);
        if (status != TUFF_OK) return TUFF_FAIL(status, "view %u: %s", i, tuff_last_error());
        seen->world = worlds_find(&f->scene->instances.layout, r->worlds ? r->worlds[i] : 0);
        box3d *box = &seen->world.box;
        if (r->transforms) box3d_merge(box, &(box3d){vec3d_load(r->bounds->min), vec3d_load(r->bounds->max)});
        TUFF_TRY(check_extent(seen, mode_is_traced(r->mode)));
        *box = (box3d){vec3d_sub(box->min, origin), vec3d_sub(box->max, origin)};
        vec3d_store(seen->pinhole.eye, vec3d_sub(vec3d_load(seen->pinhole.eye), origin));
    }
    f->views = f->renderer->views.items;
    return TUFF_OK;
}

static tuff_status prepare_tracing(const frame *f) {
    tuff_renderer *renderer = f->renderer;
    if (f->request.denoiser == TUFF_DENOISE_OIDN) TUFF_TRY(oidn_load(&renderer->denoiser));
    TUFF_TRY(traced_scene_prepare(f->rec, &renderer->traced, f->scene));
    return traced_sky_prepare(f->rec, &renderer->sky, &f->environment);
}

tuff_status request_prepare(tuff_renderer *renderer, const tuff_request *request, frame *out) {
    TUFF_TRY(check_choice("mode", request->mode, TUFF_MODE_PATH));
    resident_scene *scene = &renderer->scene;
    *out = (frame){.renderer = renderer,
                   .rec = &renderer->rec,
                   .scene = scene,
                   .request = with_defaults(*request),
                   .on_cpu = tuff_device_info(renderer->rec.device)->kind == TUFF_ADAPTER_CPU};
    TUFF_TRY(check_fields(&out->request));
    TUFF_TRY(check_transforms(&out->request, scene));
    TUFF_TRY(choose_rasteriser(out));
    TUFF_TRY(resident_scene_commit(out->rec, scene));
    TUFF_TRY(prepare_views(out));
    out->tables = resident_scene_tables(scene);
    TUFF_TRY(environment_prepare(out->rec, &renderer->environment, request->environment_rotation, &out->environment));
    return mode_is_traced(request->mode) ? prepare_tracing(out) : TUFF_OK;
}
