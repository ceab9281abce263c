#include "render/scene/instances.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "place.comp.h"
#include "render/scene/table.h"

static const kernel place_kernel = {"place instances", TUFF_SHADER(place_comp_spv)};

// Changed rows closer than this go up in one piece.
enum { MAX_ROW_GAP = 16 };
enum { MAX_INSTANCES = 1 << 24 };

void instances_free(tuff_device *device, instances *set) {
    for (size_t i = 0; i < set->placed.count; i++) pose_destroy(device, set->placed.items[i].posed);
    worlds_free(device, &set->layout);
    tuff_free(device, set->table);
    free(set->placed.items);
    free(set->rows.items);
    free(set->changed.items);
}

static tuff_status check_source(const geometry *meshes, uint32_t index, const tuff_instance *source) {
    if (tuff_instance_check(source) != TUFF_OK)
        return TUFF_FAIL(TUFF_ERROR_DATA, "instance %u: %s", index, tuff_last_error());
    if (source->mesh >= meshes->mesh_count)
        return TUFF_FAIL(TUFF_ERROR_DATA, "instance %u names mesh %u, but the scene has %u", index, source->mesh,
                         meshes->mesh_count);
    uint32_t needed = meshes->meshes[source->mesh].joint_count;
    if (source->joint_count > 0 && source->joint_count < needed)
        return TUFF_FAIL(TUFF_ERROR_DATA, "instance %u has %u joints, but its mesh needs %u", index,
                         source->joint_count, needed);
    return TUFF_OK;
}

// The pose that an instance is to have: the one that it has, a new one, or none.
static tuff_status choose_pose(tuff_device *device, const instances *set, const geometry *meshes, size_t index,
                               const tuff_instance *source, pose **chosen) {
    const resident_mesh *mesh = &meshes->meshes[source->mesh];
    if (!pose_is_needed(mesh, source)) return TUFF_OK;
    pose *old = index < set->placed.count ? set->placed.items[index].posed : NULL;
    *chosen = old && old->mesh == mesh ? old : pose_create(device, meshes, mesh);
    return *chosen ? TUFF_OK : tuff_last_status();
}

// Room in `changed` is reserved for every instance, so this cannot fail.
static void mark_changed(instances *set, uint32_t index) {
    if (!set->placed.items[index].changed) set->changed.items[set->changed.count++] = index;
    set->placed.items[index].changed = true;
}

static void replace(tuff_device *device, instances *set, const geometry *meshes, uint32_t index,
                    const tuff_instance *source, pose *posed) {
    bool is_new = index == set->placed.count;
    if (is_new) set->placed.items[set->placed.count++] = (placed_mesh){.box = box3d_empty()};
    placed_mesh *placed = &set->placed.items[index], old = *placed;
    *placed = (placed_mesh){
        mat4d_load(source->transform), box3d_empty(), posed, source->mesh, source->world, source->hidden, old.changed};
    box3d local = posed ? pose_set(posed, meshes, source) : meshes->meshes[source->mesh].box;
    if (!placed->hidden) placed->box = box3d_transform(&local, &placed->transform);

    if (old.mesh != placed->mesh || old.world != placed->world || old.posed != posed)
        worlds_note_replaced(&set->layout, index);
    else
        worlds_note_moved(&set->layout, index, placed->world, &old.box, &placed->box);
    if (old.posed != posed) pose_destroy(device, old.posed);
    mark_changed(set, index);
}

tuff_status instances_set(tuff_device *device, instances *set, const geometry *meshes, uint32_t first, uint32_t count,
                          const tuff_instance *sources) {
    size_t end = (size_t)first + count;
    if (end > MAX_INSTANCES) return TUFF_FAIL(TUFF_ERROR_LIMIT, "%zu instances; the limit is %d", end, MAX_INSTANCES);
    for (uint32_t i = 0; i < count; i++) TUFF_TRY(check_source(meshes, first + i, &sources[i]));
    if (!TUFF_ARRAY_RESERVE(&set->placed, end) || !TUFF_ARRAY_RESERVE(&set->rows, end) ||
        !TUFF_ARRAY_RESERVE(&set->changed, end))
        return TUFF_ERROR_OUT_OF_MEMORY;
    pose **poses = calloc((size_t)count + 1, sizeof(pose *));
    if (!poses) return TUFF_FAIL_MEMORY("the instances");

    tuff_status status = TUFF_OK;
    for (uint32_t i = 0; i < count && status == TUFF_OK; i++)
        status = choose_pose(device, set, meshes, first + i, &sources[i], &poses[i]);
    for (uint32_t i = 0; i < count; i++) {
        if (status == TUFF_OK)
            replace(device, set, meshes, first + i, &sources[i], poses[i]);
        else if (first + i >= set->placed.count || poses[i] != set->placed.items[first + i].posed)
            pose_destroy(device, poses[i]);
    }
    free(poses);
    return status;
}

tuff_status instances_hide(instances *set, uint32_t index) {
    if (index >= set->placed.count)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "there is no instance %u; the scene has %zu", index, set->placed.count);
    placed_mesh *placed = &set->placed.items[index];
    box3d old_box = placed->box;
    placed->hidden = true;
    placed->box = box3d_empty();
    worlds_note_moved(&set->layout, index, placed->world, &old_box, &placed->box);
    mark_changed(set, index);
    return TUFF_OK;
}

static void choose_origin(instances *set) {
    box3d box = worlds_box(&set->layout);
    double size = box3d_diagonal(&box), step = size > 0 ? exp2(ceil(log2(4 * size))) : INFINITY;
    vec3d origin = {0};
    if (size > 0) {
        vec3d steps = vec3d_scale(box3d_center(&box), 1 / step);
        origin = vec3d_scale((vec3d){round(steps.x), round(steps.y), round(steps.z)}, step);
    }
    if (step == set->origin_step && vec3d_length(vec3d_sub(origin, set->origin)) == 0) return;
    set->origin = origin;
    set->origin_step = step;
    for (uint32_t i = 0; i < set->placed.count; i++) mark_changed(set, i);
}

// The pivot follows from the transform alone, so meshes that share one also share their seams' rounding.
static gpu_instance row_of(const instances *set, const placed_mesh *placed) {
    gpu_instance row = {.flags = (placed->hidden ? INSTANCE_HIDDEN : 0) |
                                 (mat4d_determinant(&placed->transform) < 0 ? INSTANCE_MIRRORED : 0)};
    if (vec3d_length(vec3d_sub(mat4d_column(&placed->transform, 3), set->origin)) > set->origin_step / 2) {
        mat4d inverse = mat4d_inverse(&placed->transform);
        vec3d pivot = mat4d_point(&inverse, set->origin);
        if (vec3d_length(pivot) < 1e30) vec3d_store_floats(row.pivot, pivot);
    }
    double offset[3];
    vec3d_store(offset, vec3d_sub(mat4d_point(&placed->transform, vec3d_load_floats(row.pivot)), set->origin));
    for (size_t i = 0; i < 3; i++) {
        vec3d_store_floats(row.rows[i], mat4d_row(&placed->transform, i));
        row.rows[i][3] = (float)offset[i];
    }
    return row;
}

static tuff_status upload_changed(tuff_device *device, instances *set) {
    const uint32_t *changed = set->changed.items;
    size_t count = set->changed.count;
    set->rows.count = set->placed.count;
    for (size_t i = 0; i < count; i++) set->rows.items[changed[i]] = row_of(set, &set->placed.items[changed[i]]);

    table_rows rows = {"instances", set->rows.items, sizeof(gpu_instance), set->rows.count};
    if (count > rows.count / MAX_ROW_GAP) return table_upload(device, &set->table, rows, 0, rows.count);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && changed[end] - changed[end - 1] <= MAX_ROW_GAP) end++;
        TUFF_TRY(table_upload(device, &set->table, rows, changed[start], changed[end - 1] - changed[start] + 1));
    }
    return TUFF_OK;
}

static pose *stale_pose(const instances *set, size_t change) {
    const placed_mesh *placed = &set->placed.items[set->changed.items[change]];
    return placed->posed && placed->posed->is_stale ? placed->posed : NULL;
}

static tuff_status pose_changed(recorder *rec, const instances *set, const geometry *meshes) {
    size_t first = 0;
    while (first < set->changed.count && !stale_pose(set, first)) first++;
    if (first == set->changed.count) return TUFF_OK;
    recorder_begin(rec);
    for (pose_step step = POSE_VERTICES; step <= POSE_BOUNDS; step++) {
        for (size_t i = first; i < set->changed.count; i++)
            if (stale_pose(set, i)) pose_record(rec, stale_pose(set, i), meshes, step);
        record_barrier(rec);
    }
    return recorder_submit(rec, NULL);
}

tuff_status instances_commit(recorder *rec, instances *set, const geometry *meshes) {
    if (set->changed.count == 0) return TUFF_OK;
    TUFF_TRY(worlds_update(rec->device, &set->layout, meshes, set->placed.items, (uint32_t)set->placed.count));
    choose_origin(set);
    TUFF_TRY(upload_changed(rec->device, set));
    TUFF_TRY(pose_changed(rec, set, meshes));
    for (; set->changed.count > 0; set->changed.count--) {
        placed_mesh *placed = &set->placed.items[set->changed.items[set->changed.count - 1]];
        placed->changed = false;
        if (placed->posed) placed->posed->is_stale = false;
    }
    return TUFF_OK;
}

tuff_address instances_record_placed(recorder *rec, const instances *set, tuff_address matrices, uint32_t count) {
    uint64_t size = set->rows.count * sizeof(gpu_instance), matrix_bytes = (uint64_t)count * 16 * sizeof(float);
    gpu_place_args args = {.instances = recorder_scratch(rec, SCRATCH_INSTANCES, size + matrix_bytes), .count = count};
    args.matrices = args.instances + size;
    vec3d_store_floats(args.origin, set->origin);
    tuff_cmd_copy(rec->cmd, args.instances, set->table.gpu, size);
    // A copy is checked against its allocation, where a shader's read would fault.
    tuff_cmd_copy(rec->cmd, args.matrices, matrices, matrix_bytes);
    record_barrier(rec);
    record_row(rec, &place_kernel, 0, RECORD_ARGS(rec, args), count);
    return args.instances;
}
