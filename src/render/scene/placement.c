#include "render/scene/placement.h"

#include <stdlib.h>

#include "base/sizes.h"
#include "place.comp.h"
#include "place_lights.comp.h"
#include "render/scene/arrays.h"

static const kernel place_kernel = KERNEL("place instances", place);
static const kernel lights_kernel = KERNEL("place lights", place_lights);

void placement_free(tuff_device *device, placement_pass *state) {
    tuff_free(device, state->instances[0]);
    tuff_free(device, state->instances[1]);
    tuff_free(device, state->bounds);
    tuff_free(device, state->lights);
    free(state->poses.items);
}

static tuff_address reserve(recorder *rec, tuff_memory *memory, const char *name, uint64_t size) {
    size = tuff_align_up(TUFF_MAX(size, 1), sizeof(vec4));
    if (rec->status == TUFF_OK && size > memory->size)
        recorder_check(rec, memory_reserve(rec->device, memory, name, size + memory->size / 2, TUFF_MEMORY_GPU));
    return memory->gpu;
}

// An index in the list may be there twice, or have lost its pose since.
static void record_poses(recorder *rec, placement_pass *state, resident_scene *scene) {
    state->poses.count = 0;
    if (!recorder_check_made(rec, TUFF_ARRAY_RESERVE(&state->poses, scene->stale_poses.count))) return;
    for (size_t i = 0; i < scene->stale_poses.count; i++) {
        const resident_instance *instance = &scene->instances.items.items[scene->stale_poses.items[i]];
        if (!instance->posed || !instance->posed->is_stale) continue;
        instance->posed->is_stale = false;
        state->poses.items[state->poses.count++] =
            (stale_pose){instance->posed, mesh_at(&scene->meshes, instance->mesh)};
    }
    poses_record(rec, state->poses.items, state->poses.count);
}

static tuff_address record_instance_updates(recorder *rec, const tuff_request *request) {
    uint32_t count = instance_update_count(request);
    if (count == 0) return 0;
    tuff_memory rows = tuff_cmd_alloc(rec->cmd, count * sizeof(gpu_instance_update));
    for (uint32_t i = 0; rows.cpu && i < count; i++) {
        tuff_instance_update update = instance_update_at(request, i);
        ((gpu_instance_update *)rows.cpu)[i] = (gpu_instance_update){
            update.first_instance,          update.count * update.instances_each, update.instances_each,
            update.keeps_transform,         gpu_poses_of(&update.poses),          gpu_array_of(update.colors, 4),
            gpu_array_of(update.visible, 1)};
    }
    return rows.gpu;
}

static void record_instances(recorder *rec, placement_pass *state, resident_scene *scene, const tuff_request *request,
                             tuff_address report, placed_scene *placed) {
    uint64_t bounds_size = scene->worlds.rows.count * sizeof(gpu_world_bounds);
    placed->bounds = reserve(rec, &state->bounds, "bounds of worlds", bounds_size);
    placed->tables.instances = reserve(rec, &state->instances[!state->last_table], "placed instances",
                                       placed->instance_count * sizeof(gpu_instance));
    record_clear(rec, placed->bounds, bounds_size);
    record_poses(rec, state, scene);
    if (state->poses.count == 0) record_barrier(rec);
    if (placed->instance_count == 0) return;
    gpu_place_args args = {placed->sources,
                           placed->tables.instances,
                           placed->worlds,
                           placed->bounds,
                           record_instance_updates(rec, request),
                           report,
                           placed->instance_count,
                           instance_update_count(request)};
    record_row(rec, &place_kernel, 0, RECORD_ARGS(rec, args), args.instance_count);
}

static void record_lights(recorder *rec, placement_pass *state, const worlds *set, const tuff_request *request,
                          tuff_address report, placed_scene *placed) {
    uint64_t size = set->lights.count * sizeof(gpu_light);
    tuff_memory rows = tuff_cmd_alloc(rec->cmd, request->light_update_count * sizeof(gpu_light_update));
    for (uint32_t i = 0; rows.cpu && i < request->light_update_count; i++) {
        const tuff_light_update *update = &request->light_updates[i];
        ((gpu_light_update *)rows.cpu)[i] = (gpu_light_update){update->first_world,
                                                               update->count,
                                                               update->light,
                                                               .positions = gpu_array_of(update->positions, 3),
                                                               .directions = gpu_array_of(update->directions, 3),
                                                               .colors = gpu_array_of(update->colors, 3)};
    }
    placed->tables.lights = reserve(rec, &state->lights, "placed lights", size);
    tuff_cmd_copy(rec->cmd, placed->tables.lights, set->lights.copy.gpu, size);
    record_barrier(rec);
    gpu_place_lights_args args = {
        placed->tables.lights,      placed->worlds, set->ids.copy.gpu, rows.gpu, report, (uint32_t)set->rows.count,
        request->light_update_count};
    record_row(rec, &lights_kernel, 0, RECORD_ARGS(rec, args), args.world_count);
}

// A request with GPU arrays differs from the one before it, and so does the one after it.
static scene_versions count_steps(placement_pass *state, const resident_scene *scene, const tuff_request *request) {
    bool updates_instances = instance_update_count(request) > 0, updates_lights = request->light_update_count > 0;
    state->instance_steps += updates_instances || state->had_instance_updates;
    state->light_steps += updates_lights || state->had_light_updates;
    state->had_instance_updates = updates_instances;
    state->had_light_updates = updates_lights;

    // The caller's own textures may have changed, and with them what is cut out.
    bool may_cut_out = scene->images.callers_count > 0 && (scene->usage.flags & (CLASS_MASKED | CLASS_LAYERED));
    state->texture_steps += may_cut_out;
    scene_versions versions = scene->versions;
    versions.any += state->instance_steps + state->light_steps;
    versions.instances += state->instance_steps;
    versions.shapes += state->instance_steps + state->texture_steps;
    versions.lights += state->light_steps;
    return versions;
}

placed_scene placement_record(recorder *rec, placement_pass *state, resident_scene *scene, const tuff_request *request,
                              tuff_address report) {
    placed_scene placed = {.tables = {state->last.tables.instances, scene->materials.rows.copy.gpu,
                                      scene->worlds.lights.copy.gpu, scene->worlds.shared_lights.range},
                           .sources = scene->instances.sources.copy.gpu,
                           .worlds = scene->worlds.gpu_rows.copy.gpu,
                           .bounds = state->bounds.gpu,
                           .previous_instances = state->last.tables.instances,
                           .instance_count = (uint32_t)scene->instances.items.count,
                           .previous_instance_count = state->last.instance_count,
                           .versions = count_steps(state, scene, request)};
    if (!state->last.tables.instances || state->is_damaged || scene->stale_poses.count > 0 ||
        placed.versions.instances != state->last.versions.instances)
        record_instances(rec, state, scene, request, report, &placed);
    if (request->light_update_count > 0 && scene->worlds.lights.count > 0)
        record_lights(rec, state, &scene->worlds, request, report, &placed);
    return placed;
}

void placement_finish(placement_pass *state, resident_scene *scene, const placed_scene *placed, bool is_submitted) {
    for (size_t i = 0; i < state->poses.count; i++) {
        state->poses.items[i].posed->is_stale = !is_submitted;
        state->poses.items[i].posed->is_new &= !is_submitted;
    }
    state->poses.count = 0;
    state->is_damaged = !is_submitted;
    if (!is_submitted) return;
    scene->stale_poses.count = 0;
    state->last_table = placed->tables.instances == state->instances[1].gpu;
    state->last = *placed;
}

void placement_forget(placement_pass *state) {
    state->last = (placed_scene){0};
}
