#include "render/trace/traced_scene.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "render/scene/table.h"
#include "sum_level.comp.h"
#include "weigh_emitters.comp.h"
#include "weigh_sky.comp.h"

static const kernel sum_kernel = {"sum weights", TUFF_SHADER(sum_level_comp_spv)};
static const kernel emitters_kernel = {"weigh emitters", TUFF_SHADER(weigh_emitters_comp_spv)};
static const kernel sky_kernel = {"weigh the environment", TUFF_SHADER(weigh_sky_comp_spv)};

// Triangles past this number in a world still shine, but only where a material's sample finds them.
enum { MAX_EMITTERS = 1 << 22 };
enum { MIN_SKY_ROWS = 32, MAX_SKY_ROWS = 512 };

void traced_scene_free(tuff_device *device, traced_scene *traced) {
    structures_free(device, &traced->built);
    tuff_free(device, traced->draw_table);
    tuff_free(device, traced->emitting_table);
    tuff_free(device, traced->emitter_sums);
    free(traced->draws.items);
    free(traced->emitting_draws.items);
    free(traced->worlds.items);
    *traced = (traced_scene){0};
}

static gpu_distribution distribution_for(uint32_t count) {
    gpu_distribution d = {.level_count = 1, .count = count};
    while (1u << 2 * d.level_count < count) d.level_count++;
    return d;
}

static uint64_t distribution_size(const gpu_distribution *d) {
    return d->count ? (((uint64_t)1 << 2 * d->level_count) - 1) / 3 * sizeof(vec4) : 0;
}

static tuff_address cleared_sums(recorder *rec, tuff_memory *sums, uint64_t size) {
    if (rec->status != TUFF_OK) return 0;
    tuff_free(rec->device, *sums);
    *sums = tuff_memory_create(rec->device, &(tuff_memory_desc){.name = "weights of lights", .size = size});
    recorder_check_made(rec, sums->id);
    record_clear(rec, sums->gpu, size);
    record_barrier(rec);
    return sums->gpu;
}

static void record_distribution(recorder *rec, const kernel *weigh, gpu_weigh_args args) {
    record_row(rec, weigh, 0, RECORD_ARGS(rec, args), args.distribution.count);
    for (args.level = args.distribution.level_count - 1; args.level > 0; args.level--)
        record_row(rec, &sum_kernel, 0, RECORD_ARGS(rec, args), 1u << 2 * args.level);
}

// Describes the world's draws, and numbers its emissive triangles.
static gpu_traced_world list_draws(traced_scene *traced, const resident_scene *scene, const world *seen) {
    const instances *set = &scene->instances;
    gpu_traced_world out = {.emitting_draws = traced->emitting_draws.count * sizeof(uint32_t)};
    uint32_t emitters = 0;
    for (uint32_t draw = seen->first_draw; draw < seen->first_draw + seen->draw_count; draw++) {
        uint32_t index = set->layout.draw_primitives.items[draw];
        const gpu_primitive *primitive = &scene->meshes.primitives[index].gpu;
        gpu_traced_draw *row = &traced->draws.items[draw];
        *row = (gpu_traced_draw){.indices = traced->built.indices[index], .first_emitter = NO_EMITTER};
        if (!scene->materials.items[primitive->material].emits) continue;
        traced->has_emitters = true;
        if (!row->indices || set->placed.items[set->layout.draws.items[draw].instance].hidden ||
            primitive->element_count > MAX_EMITTERS - emitters)
            continue;
        row->first_emitter = emitters;
        emitters += primitive->element_count;
        traced->emitting_draws.items[traced->emitting_draws.count++] = draw;
        out.emitting_draw_count++;
    }
    out.emitters = distribution_for(emitters);
    return out;
}

static tuff_status list_worlds(tuff_device *device, traced_scene *traced, const resident_scene *scene) {
    const worlds *layout = &scene->instances.layout;
    size_t draw_count = layout->draws.count;
    if (!TUFF_ARRAY_RESERVE(&traced->draws, draw_count) || !TUFF_ARRAY_RESERVE(&traced->emitting_draws, draw_count) ||
        !TUFF_ARRAY_RESERVE(&traced->worlds, layout->list.count + 1))
        return TUFF_ERROR_OUT_OF_MEMORY;
    traced->has_emitters = false;
    traced->emitting_draws.count = 0;
    traced->worlds.count = layout->list.count + 1;
    for (size_t i = 0; i < traced->worlds.count; i++) {
        traced->worlds.items[i] =
            list_draws(traced, scene, i < layout->list.count ? &layout->list.items[i] : &(world){0});
        traced->worlds.items[i].structure = tuff_tlas_address(device, traced->built.worlds.items[i]);
    }
    table_rows draws = {"traced draws", traced->draws.items, sizeof(gpu_traced_draw), draw_count};
    table_rows emitting = {"emitting draws", traced->emitting_draws.items, sizeof(uint32_t),
                           traced->emitting_draws.count};
    TUFF_TRY(table_upload(device, &traced->draw_table, draws, 0, draws.count));
    return table_upload(device, &traced->emitting_table, emitting, 0, emitting.count);
}

static void weigh_emitters(recorder *rec, traced_scene *traced, const resident_scene *scene) {
    uint64_t size = 0;
    for (size_t i = 0; i < traced->worlds.count; i++) size += distribution_size(&traced->worlds.items[i].emitters);
    tuff_address nodes = size ? cleared_sums(rec, &traced->emitter_sums, size) : 0;
    for (size_t i = 0; i < traced->worlds.count; i++) {
        gpu_traced_world *lit = &traced->worlds.items[i];
        if (lit->emitters.count == 0) continue;
        lit->emitting_draws += traced->emitting_table.gpu;
        lit->emitters.nodes = nodes;
        nodes += distribution_size(&lit->emitters);
        record_distribution(rec, &emitters_kernel,
                            (gpu_weigh_args){resident_scene_tables(scene), .traced_draws = traced->draw_table.gpu,
                                             .world = *lit, .distribution = lit->emitters});
    }
}

tuff_status traced_scene_prepare(recorder *rec, traced_scene *traced, const resident_scene *scene) {
    if (traced->is_current) return TUFF_OK;
    recorder_begin(rec);
    structures_update(rec, &traced->built, scene);
    if (rec->status == TUFF_OK && recorder_check(rec, list_worlds(rec->device, traced, scene)))
        weigh_emitters(rec, traced, scene);
    tuff_status status = recorder_submit(rec, NULL);
    if (status == TUFF_OK)
        traced->is_current = true;
    else
        traced_scene_free(rec->device, traced);
    return status;
}

tuff_status traced_sky_prepare(recorder *rec, traced_sky *sky, const gpu_environment *source) {
    if (sky->is_current) return TUFF_OK;
    sky->cells = (gpu_distribution){0};
    if (source->pixels) {
        sky->size[0] = TUFF_MIN(TUFF_MAX(source->size[0], 2 * MIN_SKY_ROWS), 2 * MAX_SKY_ROWS);
        sky->size[1] = TUFF_MIN(TUFF_MAX(source->size[1], MIN_SKY_ROWS), MAX_SKY_ROWS);
        uint32_t side = 2 * MIN_SKY_ROWS;
        while (side < sky->size[0] || side < sky->size[1]) side *= 2;
        sky->cells = distribution_for(side * side);
        recorder_begin(rec);
        sky->cells.nodes = cleared_sums(rec, &sky->sums, distribution_size(&sky->cells));
        record_distribution(rec, &sky_kernel,
                            (gpu_weigh_args){.environment = *source,
                                             .distribution = sky->cells,
                                             .sky_size = {sky->size[0], sky->size[1]}});
        TUFF_TRY(recorder_submit(rec, NULL));
    }
    sky->is_current = true;
    return TUFF_OK;
}
