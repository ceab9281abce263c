#include "render/scene/worlds.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "render/scene/instances.h"
#include "render/scene/table.h"

void worlds_free(tuff_device *device, worlds *layout) {
    tuff_free(device, layout->table);
    free(layout->list.items);
    free(layout->draws.items);
    free(layout->draw_primitives.items);
}

static int compare_id_to_world(const void *key, const void *item) {
    uint32_t id = *(const uint32_t *)key, other = ((const world *)item)->id;
    return (id > other) - (id < other);
}

static world *find(const worlds *layout, uint32_t id) {
    if (layout->list.count == 0) return NULL;
    return bsearch(&id, layout->list.items, layout->list.count, sizeof(world), compare_id_to_world);
}

world worlds_find(const worlds *layout, uint32_t id) {
    const world *found = find(layout, id);
    return found ? *found : (world){.id = id, .box = box3d_empty()};
}

size_t worlds_place(const worlds *layout, uint32_t id) {
    const world *found = find(layout, id);
    return found ? (size_t)(found - layout->list.items) : layout->list.count;
}

box3d worlds_box(const worlds *layout) {
    box3d box = box3d_empty();
    for (size_t i = 0; i < layout->list.count; i++) box3d_merge(&box, &layout->list.items[i].box);
    return box;
}

static void start_over(worlds *layout) {
    layout->list.count = layout->draws.count = layout->draw_primitives.count = 0;
    layout->laid_out = layout->most_meshlets = 0;
}

void worlds_note_replaced(worlds *layout, uint32_t instance) {
    if (instance < layout->laid_out) start_over(layout);
}

// Whether a box that held up one of the bounds' sides has drawn back from it.
static bool lets_go(vec3d bounds, vec3d before, vec3d after) {
    return (before.x == bounds.x && after.x < bounds.x) || (before.y == bounds.y && after.y < bounds.y) ||
           (before.z == bounds.z && after.z < bounds.z);
}

void worlds_note_moved(worlds *layout, uint32_t instance, uint32_t id, const box3d *old_box, const box3d *new_box) {
    world *home = instance < layout->laid_out ? find(layout, id) : NULL;
    if (!home) return;
    home->box_is_stale |=
        lets_go(home->box.max, old_box->max, new_box->max) ||
        lets_go(vec3d_scale(home->box.min, -1), vec3d_scale(old_box->min, -1), vec3d_scale(new_box->min, -1));
    box3d_merge(&home->box, new_box);
}

// The instance's world must be the last one, or a later one.
static tuff_status append(worlds *layout, const geometry *meshes, const placed_mesh *placed, uint32_t instance) {
    if (layout->list.count == 0 || layout->list.items[layout->list.count - 1].id != placed->world) {
        world first = {.id = placed->world, .first_draw = (uint32_t)layout->draws.count, .box = box3d_empty()};
        if (!TUFF_ARRAY_PUSH(&layout->list, first)) return TUFF_ERROR_OUT_OF_MEMORY;
    }
    world *home = &layout->list.items[layout->list.count - 1];
    const resident_mesh *mesh = &meshes->meshes[placed->mesh];
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const resident_primitive *primitive = &meshes->primitives[mesh->first_primitive + i];
        if (primitive->gpu.meshlet_count > MAX_WORLD_MESHLETS - home->meshlet_count ||
            layout->draws.count == MAX_WORLD_MESHLETS)
            return TUFF_FAIL(TUFF_ERROR_LIMIT,
                             "world %u passes the limit of %u meshlets (of up to 64 triangles each) at instance %u",
                             home->id, MAX_WORLD_MESHLETS, instance);
        gpu_draw draw = {placed->posed ? placed->posed->memory.gpu + i * sizeof(gpu_primitive) : primitive->pose.rest,
                         instance, home->meshlet_count};
        if (!TUFF_ARRAY_PUSH(&layout->draws, draw) ||
            !TUFF_ARRAY_PUSH(&layout->draw_primitives, mesh->first_primitive + i))
            return TUFF_ERROR_OUT_OF_MEMORY;
        home->draw_count++;
        home->meshlet_count += primitive->gpu.meshlet_count;
    }
    box3d_merge(&home->box, &placed->box);
    layout->most_meshlets = TUFF_MAX(layout->most_meshlets, home->meshlet_count);
    return TUFF_OK;
}

static int compare_keys(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

// Gives the new instances their draws. Only one that joins an earlier world than the last makes the others move.
static tuff_status lay_out(tuff_device *device, worlds *layout, const geometry *meshes, const placed_mesh *placed,
                           uint32_t count) {
    for (uint32_t i = layout->laid_out; i < count && layout->list.count > 0; i++)
        if (placed[i].world < layout->list.items[layout->list.count - 1].id) start_over(layout);
    size_t new_count = count - layout->laid_out, first_draw = layout->draws.count;
    uint64_t *order = calloc(new_count, sizeof *order);
    if (!order) return TUFF_FAIL_MEMORY("the order of instances");
    for (uint32_t i = layout->laid_out; i < count; i++)
        order[i - layout->laid_out] = (uint64_t)placed[i].world << 32 | i;
    qsort(order, new_count, sizeof *order, compare_keys);

    tuff_status status = TUFF_OK;
    for (size_t i = 0; i < new_count && status == TUFF_OK; i++)
        status = append(layout, meshes, &placed[(uint32_t)order[i]], (uint32_t)order[i]);
    free(order);
    table_rows rows = {"draws", layout->draws.items, sizeof(gpu_draw), layout->draws.count};
    if (status == TUFF_OK) status = table_upload(device, &layout->table, rows, first_draw, rows.count - first_draw);
    if (status == TUFF_OK)
        layout->laid_out = count;
    else
        start_over(layout);
    return status;
}

tuff_status worlds_update(tuff_device *device, worlds *layout, const geometry *meshes, const placed_mesh *placed,
                          uint32_t count) {
    if (layout->laid_out < count) TUFF_TRY(lay_out(device, layout, meshes, placed, count));
    for (size_t i = 0; i < layout->list.count; i++) {
        world *home = &layout->list.items[i];
        if (!home->box_is_stale) continue;
        home->box = box3d_empty();
        for (uint32_t draw = home->first_draw; draw < home->first_draw + home->draw_count; draw++)
            box3d_merge(&home->box, &placed[layout->draws.items[draw].instance].box);
        home->box_is_stale = false;
    }
    return TUFF_OK;
}
