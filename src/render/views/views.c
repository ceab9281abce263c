#include "render/views/views.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "lens_rays.comp.h"
#include "render/scene/arrays.h"
#include "slices.comp.h"
#include "views.comp.h"

static const kernel views_kernel = KERNEL("views", views);
static const kernel slices_kernel = KERNEL("slices", slices);
static const kernel rays_kernel = KERNEL("lens rays", lens_rays);

void views_pass_free(tuff_device *device, views_pass *pass) {
    view_plan_free(device, &pass->plan);
    tuff_free(device, pass->tables[0]);
    tuff_free(device, pass->tables[1]);
    free(pass->cameras.rows.items);
    free(pass->previous_cameras.rows.items);
    free(pass->last_cameras.rows.items);
    free(pass->offsets.items);
}

tuff_status views_prepare(views_pass *pass, const resident_scene *scene, const tuff_request *request, uint64_t step) {
    size_t instance_count = scene->instances.items.count;
    TUFF_TRY(camera_list_set(&pass->cameras, request, request->cameras, instance_count, pass->plan.last_world_id));
    if (request->previous_cameras)
        TUFF_TRY(camera_list_set(&pass->previous_cameras, request, request->previous_cameras, instance_count,
                                 pass->plan.last_world_id));
    if (!TUFF_ARRAY_RESERVE(&pass->offsets, request->samples)) return TUFF_ERROR_OUT_OF_MEMORY;
    sample_pattern(pass->offsets.items, request->samples);
    if (request->temporal) sample_pattern_shift(pass->offsets.items, request->samples, step);
    return TUFF_OK;
}

static gpu_view_args describe(const frame *f, const views_pass *pass, const environments *lighting,
                              const camera_list *cameras, tuff_address target) {
    const tuff_request *r = f->request;
    double angle = tuff_radians(r->environment_rotation);
    return (gpu_view_args){
        .views = target,
        .cameras = tuff_cmd_args(f->rec->cmd, cameras->rows.items, cameras->rows.count * sizeof(gpu_camera)),
        .view_worlds = pass->plan.table.gpu,
        .worlds = f->placed.worlds,
        .bounds = f->placed.bounds,
        .environments = lighting->rows.copy.gpu,
        .instances = f->placed.tables.instances,
        .sources = f->placed.sources,
        .report = f->report,
        .size = {r->width, r->height},
        .environment_rotation = {(float)cos(angle), (float)sin(angle)},
        .view_count = r->view_count,
        .camera_count = (uint32_t)cameras->rows.count,
        .item_count = camera_update_count(r),
        .z_is_up = r->world_up == TUFF_UP_Z,
        .albedo_table = lighting->albedo_table.id ? tuff_texture_index(f->rec->device, lighting->albedo_table) : 0,
        .linear_sampler = lighting->sampler.id ? tuff_sampler_index(f->rec->device, lighting->sampler) : 0};
}

static bool are_unchanged(const views_pass *pass, const tuff_request *request) {
    const camera_list *now = &pass->cameras, *last = &pass->last_cameras;
    return !request->camera_update.poses.values.address && !request->camera_update.intrinsics.address &&
           memcmp(&pass->key, &pass->last_key, sizeof pass->key) == 0 && now->rows.count == last->rows.count &&
           memcmp((const char *)now->rows.items, (const char *)last->rows.items,
                  now->rows.count * sizeof(gpu_camera)) == 0;
}

static void record_current(const frame *f, views_pass *pass, const environments *lighting, frame_views *views) {
    const tuff_camera_update *update = &f->request->camera_update;
    tuff_memory *memory = &pass->tables[pass->last.current == pass->tables[0].gpu];
    if (f->rec->status == TUFF_OK)
        recorder_check(f->rec, memory_reserve(f->rec->device, memory, "views",
                                              f->request->view_count * sizeof(gpu_view), TUFF_MEMORY_GPU));
    views->current = memory->gpu;
    views->version = ++pass->next_version;
    gpu_view_args args = describe(f, pass, lighting, &pass->cameras, memory->gpu);
    args.poses = gpu_poses_of(&update->poses);
    args.intrinsics = gpu_array_of(update->intrinsics, 4);
    args.has_opengl_axes = update->convention == TUFF_CONVENTION_OPENGL;
    // Only values from GPU memory are counted in the report, whose clearing may still be under way.
    if (args.poses.values.address || args.intrinsics.address || f->request->mounts) record_barrier(f->rec);
    record_row(f->rec, &views_kernel, 0, RECORD_ARGS(f->rec, args), args.view_count);
}

static void record_given_previous(const frame *f, views_pass *pass, const environments *lighting, frame_views *views) {
    views->previous_count = f->request->view_count;
    views->previous =
        scratch_reserve(f->rec, &pass->given_previous, "previous views", views->previous_count * sizeof(gpu_view));
    views->has_lenses |= pass->previous_cameras.has_lenses;
    gpu_view_args args = describe(f, pass, lighting, &pass->previous_cameras, views->previous);
    if (f->placed.previous_instance_count >= f->placed.instance_count && f->placed.previous_instances)
        args.instances = f->placed.previous_instances;
    record_barrier(f->rec); // after the report's clearing
    record_row(f->rec, &views_kernel, 0, RECORD_ARGS(f->rec, args), args.view_count);
}

frame_views views_record(const frame *f, views_pass *pass, const environments *lighting) {
    const tuff_request *r = f->request;
    pass->key =
        (views_key){pass->plan.version, f->placed.versions.instances, lighting->version, .world_up = r->world_up};
    memcpy(&pass->key.environment_rotation, &r->environment_rotation, sizeof r->environment_rotation);
    frame_views views = {&pass->plan,      pass->last.current, pass->last.current,
                         pass->last_count, pass->last.version, pass->cameras.has_lenses};
    if (!are_unchanged(pass, r)) record_current(f, pass, lighting, &views);
    if (r->previous_cameras && r->aovs[TUFF_AOV_FLOW]) record_given_previous(f, pass, lighting, &views);
    return views;
}

void views_finish(views_pass *pass, const frame_views *views, const tuff_request *request) {
    camera_list spare = pass->last_cameras;
    pass->last_cameras = pass->cameras;
    pass->cameras = spare;
    pass->last = *views;
    pass->last_count = request->view_count;
    bool is_repeatable = !request->camera_update.poses.values.address && !request->camera_update.intrinsics.address;
    pass->last_key = is_repeatable ? pass->key : (views_key){0};
}

void views_forget(views_pass *pass) {
    pass->last_count = 0;
    pass->last_key = (views_key){0};
}

batch views_record_batch(const frame *f, views_pass *pass, const view_round *round, uint32_t first_sample,
                         uint32_t samples, bool fills_centers) {
    recorder *rec = f->rec;
    const tuff_request *r = f->request;
    // Multisampling shades most pixels along their centres' rays.
    fills_centers |= pass->cameras.has_lenses && samples == MULTISAMPLES;
    uint32_t slice_count = round->view_count * (samples + 1),
             filled_count = round->view_count * (samples + fills_centers);
    uint64_t sample_count = (uint64_t)filled_count * r->width * r->height;
    recorder_expect(rec, sample_count + 16 * round->meshlets * (samples + fills_centers));

    tuff_memory offsets = tuff_cmd_alloc(rec->cmd, (samples + 1) * sizeof(vec2));
    for (size_t i = 0; offsets.cpu && i <= samples; i++) {
        sample_offset offset = i < samples ? pass->offsets.items[first_sample + i] : (sample_offset){0};
        memcpy((vec2 *)offsets.cpu + i, (vec2){(float)offset.x, (float)offset.y}, sizeof(vec2));
    }
    gpu_slice_args args = {f->views.current,
                           scratch_reserve(rec, &pass->slices, "slices", slice_count * sizeof(gpu_slice)),
                           offsets.gpu,
                           .first_view = round->first_view,
                           round->view_count,
                           samples,
                           .lens_period = TUFF_MAX(r->camera_count, 1)};
    if (pass->cameras.has_lenses)
        args.rays = scratch_reserve(rec, &pass->rays, "lens rays", sample_count * sizeof(vec4));
    tuff_address on_gpu = RECORD_ARGS(rec, args);
    record_row_overlapped(rec, &slices_kernel, 0, on_gpu, slice_count);
    if (args.rays) {
        record_barrier(rec);
        record_pixels(rec, &rays_kernel, FEATURE_LENSES, on_gpu, (uvec2){r->width, r->height}, filled_count);
    }
    return (batch){.gpu = {.scene = f->placed.tables,
                           .views = f->views.current,
                           .slices = args.slices,
                           .report = f->report,
                           .size = {r->width, r->height},
                           .slice_count = round->view_count * TUFF_MAX(samples, 1),
                           .samples = TUFF_MAX(samples, 1),
                           .footprint = samples ? 1 / sqrtf((float)TUFF_MIN(r->samples, 16)) : 1},
                   .round = round,
                   .first_sample = first_sample};
}

batch batch_of_centers(const batch *b) {
    batch centers = {b->gpu, .round = b->round};
    centers.gpu.slices += b->gpu.slice_count * sizeof(gpu_slice);
    centers.gpu.slice_count = b->round->view_count;
    centers.gpu.samples = 1;
    centers.gpu.footprint = 1;
    return centers;
}
