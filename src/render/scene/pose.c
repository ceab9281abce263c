#include "render/scene/pose.h"

#include <float.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "pose.comp.h"
#include "pose_bounds.comp.h"

static const kernel pose_kernel = KERNEL("pose vertices", pose);
static const kernel bounds_kernel = KERNEL("bound posed meshlets", pose_bounds);

static size_t joint_floats(const resident_mesh *mesh) {
    return 12 * (size_t)mesh->joint_count;
}

static size_t value_bytes(const resident_mesh *mesh) {
    return (joint_floats(mesh) + mesh->target_count) * sizeof(float);
}

static bool can_move(const resident_primitive *primitive) {
    return primitive->joint_count > 0 || primitive->gpu.target_count > 0;
}

bool pose_is_needed(const resident_mesh *mesh, const tuff_instance *instance) {
    return (mesh->joint_count > 0 && instance->joint_count > 0) ||
           (mesh->target_count > 0 && instance->weight_count > 0);
}

static void place_array(tuff_address *address, tuff_address *end, uint64_t count, size_t item_size) {
    if (!*address) return;
    *address = *end;
    *end += tuff_align_up(count * item_size, 16);
}

// The posed copy of a primitive, with its arrays from `end` on.
static gpu_primitive place_primitive(const resident_primitive *rest, tuff_address *end) {
    gpu_primitive row = rest->gpu;
    if (!can_move(rest)) return row;
    row.radius = -1;
    place_array(&row.meshlets, end, row.meshlet_count, sizeof(gpu_meshlet));
    place_array(&row.positions, end, row.vertex_count, sizeof(vec3));
    place_array(&row.previous_positions, end, row.vertex_count, sizeof(vec3));
    place_array(&row.corner_tangents, end, row.element_count, 3 * sizeof(uvec2));
    place_array(&row.normals, end, row.vertex_count, sizeof(vec3));
    place_array(&row.tangents, end, row.vertex_count, sizeof(vec4));
    if (row.target_count == 0) return row;
    place_array(&row.colors, end, row.vertex_count, sizeof(vec4));
    for (size_t set = 0; set < 2; set++) place_array(&row.uvs[set], end, row.vertex_count, sizeof(vec2));
    return row;
}

// Fills `rows` for memory at `start`, and gives the size that it needs.
static uint64_t lay_out(const resident_mesh *mesh, tuff_address start, gpu_primitive *rows) {
    tuff_address end = start + mesh->primitive_count * sizeof *rows;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) rows[i] = place_primitive(&mesh->primitives[i], &end);
    return end - start;
}

static tuff_status allocate(tuff_device *device, const resident_mesh *mesh, gpu_primitive *rows, tuff_memory *memory) {
    *memory = tuff_memory_create(device, &(tuff_memory_desc){.name = "posed mesh", .size = lay_out(mesh, 0, rows)});
    if (!memory->id) return tuff_last_status();
    lay_out(mesh, memory->gpu, rows);
    return tuff_upload(device, memory->gpu, rows, mesh->primitive_count * sizeof *rows).status;
}

tuff_status pose_follow_mesh(tuff_device *device, pose *posed, const resident_mesh *mesh) {
    if (posed->memory.id && posed->tangent_version == mesh->tangent_version) return TUFF_OK;
    tuff_memory memory = {0};
    gpu_primitive *rows = calloc(mesh->primitive_count, sizeof *rows);
    tuff_status status = rows ? allocate(device, mesh, rows, &memory) : TUFF_FAIL_MEMORY("a posed mesh");
    free(rows);
    tuff_free(device, status == TUFF_OK ? posed->memory : memory);
    TUFF_TRY(status);
    posed->memory = memory;
    posed->tangent_version = mesh->tangent_version;
    posed->is_new = true;
    return TUFF_OK;
}

pose *pose_create(tuff_device *device, const resident_mesh *mesh) {
    pose *posed = calloc(1, sizeof *posed + value_bytes(mesh));
    if ((posed ? pose_follow_mesh(device, posed, mesh) : TUFF_FAIL_MEMORY("a posed mesh")) == TUFF_OK) return posed;
    free(posed);
    return NULL;
}

void pose_destroy(tuff_device *device, pose *posed) {
    if (posed) tuff_free(device, posed->memory);
    free(posed);
}

static box3d grown(const box3d *box, double extent) {
    vec3d margin = {extent, extent, extent};
    return (box3d){vec3d_sub(box->min, margin), vec3d_add(box->max, margin)};
}

// A skinned vertex is an average of where its joints would put it, so it stays among their boxes.
static box3d posed_box(const pose *posed, const resident_mesh *mesh, const resident_primitive *primitive,
                       const float *joint_matrices) {
    const float *weights = posed->values + joint_floats(mesh);
    double extent = 0;
    for (uint32_t i = 0; i < primitive->gpu.target_count; i++)
        extent += fabsf(weights[i]) * primitive->target_extents[i];
    if (!posed->is_skinned || primitive->joint_count == 0) return grown(&primitive->box, extent);

    // In floats, as the GPU skins, and for all four rows, since compilers then use vector instructions.
    float low[4] = {FLT_MAX, FLT_MAX, FLT_MAX}, high[4] = {-FLT_MAX, -FLT_MAX, -FLT_MAX}, margin = (float)extent;
    for (size_t joint = 0; joint < primitive->joint_count; joint++) {
        const float *m = &joint_matrices[16 * joint], *center = primitive->joint_boxes[joint].center,
                    *half = primitive->joint_boxes[joint].half;
        if (half[0] < 0) continue;
        for (size_t i = 0; i < 4; i++) {
            float x = m[i], y = m[4 + i], z = m[8 + i];
            float middle = x * center[0] + y * center[1] + z * center[2] + m[12 + i];
            float reach = fabsf(x) * (half[0] + margin) + fabsf(y) * (half[1] + margin) + fabsf(z) * (half[2] + margin);
            low[i] = TUFF_MIN(middle - reach, low[i]);
            high[i] = TUFF_MAX(middle + reach, high[i]);
        }
    }
    const vec3d most = {FLT_MAX, FLT_MAX, FLT_MAX};
    return (box3d){vec3d_max(vec3d_load_floats(low), vec3d_scale(most, -1)), vec3d_min(vec3d_load_floats(high), most)};
}

box3d pose_set(pose *posed, const resident_mesh *mesh, const tuff_instance *instance) {
    posed->is_skinned = mesh->joint_count > 0 && instance->joint_count > 0;
    posed->version++;
    for (size_t column = 0, count = posed->is_skinned ? 4 * (size_t)mesh->joint_count : 0; column < count; column++)
        memcpy(&posed->values[3 * column], &instance->joint_matrices[4 * column], sizeof(vec3));
    for (uint32_t i = 0; i < mesh->target_count; i++)
        posed->values[joint_floats(mesh) + i] = i < instance->weight_count ? instance->weights[i] : 0;

    box3d box = box3d_empty();
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        box3d part = posed_box(posed, mesh, &mesh->primitives[i], instance->joint_matrices);
        box3d_merge(&box, &part);
    }
    return box;
}

// Adds the pose's primitives to `args`, and their rows to `rows`. Their values are at `values`.
static void list_primitives(const stale_pose *stale, tuff_address values, gpu_pose *rows, gpu_pose_args *args) {
    const resident_mesh *mesh = stale->mesh;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const resident_primitive *primitive = &mesh->primitives[i];
        if (!can_move(primitive)) continue;
        rows[args->pose_count++] =
            (gpu_pose){.rest = mesh->rows.gpu + i * sizeof(gpu_primitive),
                       .posed = stale->posed->memory.gpu + i * sizeof(gpu_primitive),
                       .joint_columns = stale->posed->is_skinned && primitive->joint_count > 0 ? values : 0,
                       .morph_weights = values + joint_floats(mesh) * sizeof(float),
                       .first_group = args->group_count,
                       .first_meshlet = args->meshlet_count,
                       .is_new = stale->posed->is_new};
        args->group_count += (uint32_t)TUFF_MAX(tuff_divide_up(primitive->gpu.vertex_count, GROUP_SIZE),
                                                primitive->gpu.corner_tangents ? primitive->gpu.meshlet_count : 0);
        args->meshlet_count += primitive->gpu.meshlet_count;
    }
}

void poses_record(recorder *rec, const stale_pose *poses, size_t count) {
    uint64_t value_size = 0, row_count = 0;
    for (size_t i = 0; i < count; i++) {
        value_size += tuff_align_up(value_bytes(poses[i].mesh), sizeof(vec4));
        row_count += poses[i].mesh->primitive_count;
    }
    if (row_count == 0) return;
    tuff_memory memory = tuff_cmd_alloc(rec->cmd, value_size + row_count * sizeof(gpu_pose));
    if (!memory.cpu) return;
    gpu_pose_args args = {.poses = memory.gpu + value_size};
    for (size_t i = 0, offset = 0; i < count; offset += tuff_align_up(value_bytes(poses[i++].mesh), sizeof(vec4))) {
        memcpy((char *)memory.cpu + offset, poses[i].posed->values, value_bytes(poses[i].mesh));
        list_primitives(&poses[i], memory.gpu + offset, (gpu_pose *)((char *)memory.cpu + value_size), &args);
    }
    tuff_address on_gpu = RECORD_ARGS(rec, args);
    record_row(rec, &pose_kernel, 0, on_gpu, (uint64_t)args.group_count * GROUP_SIZE);
    record_overlap(rec);
    record_row(rec, &bounds_kernel, 0, on_gpu, args.meshlet_count);
}
