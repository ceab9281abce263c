#include "render/scene/pose.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "pose.comp.h"
#include "pose_bounds.comp.h"

static const kernel pose_kernel = {"pose vertices", TUFF_SHADER(pose_comp_spv)};
static const kernel bounds_kernel = {"bound posed meshlets", TUFF_SHADER(pose_bounds_comp_spv)};

static size_t joint_floats(const resident_mesh *mesh) {
    return 16 * (size_t)mesh->joint_count;
}

static size_t value_bytes(const resident_mesh *mesh) {
    return (joint_floats(mesh) + mesh->target_count) * sizeof(float);
}

static bool can_move(const resident_primitive *primitive) {
    return primitive->joint_count > 0 || primitive->pose.target_count > 0;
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
    place_array(&row.normals, end, row.vertex_count, sizeof(vec3));
    place_array(&row.tangents, end, row.vertex_count, sizeof(vec4));
    if (rest->pose.target_count == 0) return row;
    place_array(&row.colors, end, row.vertex_count, sizeof(vec4));
    for (size_t set = 0; set < 2; set++) place_array(&row.uvs[set], end, row.vertex_count, sizeof(vec2));
    return row;
}

// Fills `rows` for memory at `start`, and gives the size that it needs.
static uint64_t lay_out(const geometry *meshes, const resident_mesh *mesh, tuff_address start, gpu_primitive *rows) {
    tuff_address end = start + mesh->primitive_count * sizeof *rows;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        rows[i] = place_primitive(&meshes->primitives[mesh->first_primitive + i], &end);
    return end - start;
}

void pose_move_geometries(const pose *posed, const geometry *meshes, tuff_geometry *geometries) {
    const resident_mesh *mesh = posed->mesh;
    tuff_address end = posed->memory.gpu + mesh->primitive_count * sizeof(gpu_primitive);
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        geometries[i].vertices = place_primitive(&meshes->primitives[mesh->first_primitive + i], &end).positions;
}

static tuff_status allocate(tuff_device *device, const geometry *meshes, pose *posed, gpu_primitive *rows) {
    uint64_t size = lay_out(meshes, posed->mesh, 0, rows);
    posed->memory = tuff_memory_create(device, &(tuff_memory_desc){.name = "posed mesh", .size = size});
    if (!posed->memory.id) return tuff_last_status();
    lay_out(meshes, posed->mesh, posed->memory.gpu, rows);
    return tuff_upload(device, posed->memory.gpu, rows, posed->mesh->primitive_count * sizeof *rows).status;
}

pose *pose_create(tuff_device *device, const geometry *meshes, const resident_mesh *mesh) {
    pose *posed = calloc(1, sizeof *posed + value_bytes(mesh));
    gpu_primitive *rows = calloc(mesh->primitive_count, sizeof *rows);
    if (posed) posed->mesh = mesh;
    tuff_status status = posed && rows ? allocate(device, meshes, posed, rows) : TUFF_FAIL_MEMORY("a posed mesh");
    free(rows);
    if (status == TUFF_OK) return posed;
    pose_destroy(device, posed);
    return NULL;
}

void pose_destroy(tuff_device *device, pose *posed) {
    if (posed) tuff_free(device, posed->memory);
    free(posed);
}

static box3d grown(const box3d *box, double reach) {
    vec3d margin = {reach, reach, reach};
    return (box3d){vec3d_sub(box->min, margin), vec3d_add(box->max, margin)};
}

// A skinned vertex is an average of where its joints would put it, so it stays among their boxes.
static box3d posed_box(const pose *posed, const resident_primitive *primitive) {
    const float *weights = posed->values + joint_floats(posed->mesh);
    double reach = 0;
    for (uint32_t i = 0; i < primitive->pose.target_count; i++)
        reach += fabsf(weights[i]) * primitive->target_reaches[i];
    if (!posed->is_skinned || primitive->joint_count == 0) return grown(&primitive->box, reach);

    box3d box = box3d_empty();
    for (size_t joint = 0; joint < primitive->joint_count; joint++) {
        mat4d matrix = mat4d_load_floats(&posed->values[16 * joint]);
        box3d moved = grown(&primitive->joint_boxes[joint], reach);
        moved = box3d_transform(&moved, &matrix);
        box3d_merge(&box, &moved);
    }
    return box;
}

box3d pose_set(pose *posed, const geometry *meshes, const tuff_instance *instance) {
    const resident_mesh *mesh = posed->mesh;
    posed->is_skinned = mesh->joint_count > 0 && instance->joint_count > 0;
    posed->is_stale = true;
    posed->revision++;
    if (posed->is_skinned) memcpy(posed->values, instance->joint_matrices, joint_floats(mesh) * sizeof(float));
    for (uint32_t i = 0; i < mesh->target_count; i++)
        posed->values[joint_floats(mesh) + i] = i < instance->weight_count ? instance->weights[i] : 0;

    box3d box = box3d_empty();
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        box3d part = posed_box(posed, &meshes->primitives[mesh->first_primitive + i]);
        box3d_merge(&box, &part);
    }
    return box;
}

void pose_record(recorder *rec, const pose *posed, const geometry *meshes, pose_step step) {
    const resident_mesh *mesh = posed->mesh;
    record_compute_pipeline(rec, step == POSE_VERTICES ? &pose_kernel : &bounds_kernel, 0);
    tuff_address values = step == POSE_VERTICES ? tuff_cmd_args(rec->cmd, posed->values, value_bytes(mesh)) : 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const resident_primitive *primitive = &meshes->primitives[mesh->first_primitive + i];
        if (!can_move(primitive)) continue;
        gpu_pose_args args = primitive->pose;
        args.posed = posed->memory.gpu + i * sizeof(gpu_primitive);
        args.joint_columns = values;
        args.morph_weights = values + joint_floats(mesh) * sizeof(float);
        if (!posed->is_skinned || primitive->joint_count == 0) args.influences = 0;
        uint32_t threads = step == POSE_VERTICES ? primitive->gpu.vertex_count : primitive->gpu.meshlet_count;
        tuff_cmd_dispatch(rec->cmd, RECORD_ARGS(rec, args), row_groups(threads), 1, 1);
    }
}
