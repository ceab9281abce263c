#include "render/scene/geometry.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "render/scene/table.h"

static_assert(sizeof(gpu_meshlet) == sizeof(tuff_meshlet), "meshlets are uploaded as they are");
static_assert(TUFF_MESHLET_VERTICES == GROUP_SIZE && TUFF_MESHLET_ELEMENTS == 1 << ELEMENT_BITS, "a thread each");
static_assert(SHAPE_LINES == TUFF_SHAPE_LINES && SHAPE_POINTS == TUFF_SHAPE_POINTS, "shapes are uploaded as they are");

// An array to upload, and where its address goes.
typedef struct wanted_array {
    const void *data;
    uint64_t size;
    tuff_address *address;
} wanted_array;

typedef struct builder {
    tuff_device *device;
    geometry *out;
    const tuff_primitive **sources; // for each resident primitive
    const tuff_meshlets **meshlets;
    tuff_meshlets *built;
    uint32_t built_count;
    gpu_morph_target *targets;
    TUFF_ARRAY(wanted_array) wanted;
    bool out_of_memory;
} builder;

static tuff_status list_primitives(builder *b, const tuff_scene *scene) {
    size_t total = 1, target_total = 1;
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        total += scene->meshes[i].primitive_count;
        for (uint32_t k = 0; k < scene->meshes[i].primitive_count; k++)
            target_total += scene->meshes[i].primitives[k].target_count;
    }
    geometry *out = b->out;
    out->meshes = calloc((size_t)scene->mesh_count + 1, sizeof *out->meshes);
    out->primitives = calloc(total, sizeof *out->primitives);
    b->sources = calloc(total, sizeof(const tuff_primitive *));
    b->meshlets = calloc(total, sizeof(const tuff_meshlets *));
    b->built = calloc(total, sizeof *b->built);
    b->targets = calloc(target_total, sizeof *b->targets);
    if (!out->meshes || !out->primitives || !b->sources || !b->meshlets || !b->built || !b->targets)
        return TUFF_FAIL_MEMORY("the scene's meshes");

    for (; out->mesh_count < scene->mesh_count; out->mesh_count++) {
        const tuff_mesh *source = &scene->meshes[out->mesh_count];
        resident_mesh *mesh = &out->meshes[out->mesh_count];
        *mesh = (resident_mesh){.first_primitive = out->primitive_count, .box = box3d_empty()};
        for (uint32_t k = 0; k < source->primitive_count; k++)
            if (tuff_primitive_element_count(&source->primitives[k]) > 0)
                b->sources[out->primitive_count++] = &source->primitives[k];
        mesh->primitive_count = out->primitive_count - mesh->first_primitive;
    }
    return TUFF_OK;
}

static tuff_status find_meshlets(builder *b) {
    const tuff_primitive **lacking = calloc((size_t)b->out->primitive_count + 1, sizeof(const tuff_primitive *));
    if (!lacking) return TUFF_FAIL_MEMORY("the scene's meshes");
    uint32_t count = 0;
    for (uint32_t i = 0; i < b->out->primitive_count; i++) {
        b->meshlets[i] = b->sources[i]->meshlets ? b->sources[i]->meshlets : &b->built[count];
        if (!b->sources[i]->meshlets) lacking[count++] = b->sources[i];
    }
    tuff_status status = tuff_meshlets_build(lacking, count, 0, b->built);
    if (status == TUFF_OK) b->built_count = count;
    free(lacking);
    return status;
}

static void measure_bounds(resident_primitive *primitive, const tuff_primitive *source, const tuff_meshlets *meshlets) {
    primitive->box = box3d_empty();
    for (const tuff_meshlet *m = meshlets->meshlets; m < meshlets->meshlets + meshlets->meshlet_count; m++) {
        if (box3d_holds_sphere(&primitive->box, vec3d_load_floats(m->center), m->radius)) continue;
        for (uint32_t i = 0; i < m->vertex_count; i++)
            box3d_add(&primitive->box,
                      vec3d_load_floats(&source->positions[3 * (size_t)meshlets->vertices[m->first_vertex + i]]));
    }
    // Measured from the rounded centre, which is the one that shaders get.
    vec3d_store_floats(primitive->gpu.center, box3d_center(&primitive->box));
    vec3d center = vec3d_load_floats(primitive->gpu.center);
    double radius = 0;
    for (const tuff_meshlet *m = meshlets->meshlets; m < meshlets->meshlets + meshlets->meshlet_count; m++)
        radius = fmax(radius, vec3d_length(vec3d_sub(vec3d_load_floats(m->center), center)) + m->radius);
    vec3d to_corner = vec3d_max(vec3d_sub(primitive->box.max, center), vec3d_sub(center, primitive->box.min));
    primitive->gpu.radius = (float)fmin(radius, vec3d_length(to_corner));
}

static tuff_status measure_poses(resident_primitive *primitive, const tuff_primitive *source) {
    if (source->target_count == 0 && source->influences == 0) return TUFF_OK;
    size_t influence_count = (size_t)source->vertex_count * source->influences;
    for (size_t i = 0; i < influence_count; i++)
        if (source->weights[i] != 0) primitive->joint_count = TUFF_MAX(primitive->joint_count, source->joints[i] + 1u);
    primitive->target_reaches = calloc((size_t)source->target_count + 1, sizeof(double));
    primitive->joint_boxes = calloc((size_t)primitive->joint_count + 1, sizeof(box3d));
    if (!primitive->target_reaches || !primitive->joint_boxes) return TUFF_FAIL_MEMORY("the bounds of a posed mesh");

    for (uint32_t joint = 0; joint < primitive->joint_count; joint++) primitive->joint_boxes[joint] = box3d_empty();
    for (size_t i = 0; i < influence_count; i++)
        if (source->weights[i] != 0)
            box3d_add(&primitive->joint_boxes[source->joints[i]],
                      vec3d_load_floats(&source->positions[i / source->influences * 3]));
    for (uint32_t target = 0; target < source->target_count; target++) {
        const float *offsets = source->targets[target].positions;
        for (size_t vertex = 0; offsets && vertex < source->vertex_count; vertex++)
            primitive->target_reaches[target] =
                fmax(primitive->target_reaches[target], vec3d_length(vec3d_load_floats(&offsets[3 * vertex])));
    }
    return TUFF_OK;
}

static void want(builder *b, tuff_address *address, const void *data, uint64_t count, size_t item_size) {
    wanted_array array = {data, count * item_size, address};
    if (data && count > 0 && !TUFF_ARRAY_PUSH(&b->wanted, array)) b->out_of_memory = true;
}

static void want_arrays(builder *b, uint32_t index, gpu_morph_target *targets) {
    const tuff_primitive *source = b->sources[index];
    const tuff_meshlets *meshlets = b->meshlets[index];
    gpu_primitive *gpu = &b->out->primitives[index].gpu;
    gpu_pose_args *pose = &b->out->primitives[index].pose;
    uint64_t vertices = source->vertex_count;
    want(b, &gpu->meshlets, meshlets->meshlets, meshlets->meshlet_count, sizeof(gpu_meshlet));
    want(b, &gpu->meshlet_vertices, meshlets->vertices, meshlets->vertex_count, sizeof(uint32_t));
    want(b, &gpu->elements, meshlets->elements, meshlets->element_count, sizeof(uint32_t));
    want(b, &gpu->positions, source->positions, vertices, sizeof(vec3));
    want(b, &gpu->normals, source->normals, vertices, sizeof(vec3));
    want(b, &gpu->tangents, source->tangents, vertices, sizeof(vec4));
    want(b, &gpu->colors, source->colors, vertices, sizeof(vec4));
    want(b, &gpu->uvs[0], source->uvs[0], vertices, sizeof(vec2));
    want(b, &gpu->uvs[1], source->uvs[1], vertices, sizeof(vec2));
    want(b, &pose->joints, source->joints, vertices * source->influences, sizeof(uint16_t));
    want(b, &pose->joint_weights, source->weights, vertices * source->influences, sizeof(float));
    for (uint32_t i = 0; i < source->target_count; i++) {
        want(b, &targets[i].positions, source->targets[i].positions, vertices, sizeof(vec3));
        want(b, &targets[i].normals, source->targets[i].normals, vertices, sizeof(vec3));
        want(b, &targets[i].tangents, source->targets[i].tangents, vertices, sizeof(vec3));
        want(b, &targets[i].colors, source->targets[i].colors, vertices, sizeof(vec4));
        for (size_t set = 0; set < 2; set++)
            want(b, &targets[i].uvs[set], source->targets[i].uvs[set], vertices, sizeof(vec2));
    }
}

static tuff_status upload_array(builder *b, const void *data, uint64_t size, tuff_address *address) {
    if (!TUFF_ARRAY_RESERVE(&b->out->arrays, b->out->arrays.count + 1)) return TUFF_ERROR_OUT_OF_MEMORY;
    tuff_memory memory = {0};
    TUFF_TRY(table_upload(b->device, &memory, (table_rows){"mesh data", data, size, 1}, 0, 1));
    b->out->arrays.items[b->out->arrays.count++] = memory;
    *address = memory.gpu;
    return TUFF_OK;
}

// By address, and the longest first.
static int compare_arrays(const void *first, const void *second) {
    const wanted_array *a = first, *b = second;
    if (a->data != b->data) return (uintptr_t)a->data < (uintptr_t)b->data ? -1 : 1;
    return (a->size < b->size) - (a->size > b->size);
}

// An array that several primitives share goes up once.
static tuff_status upload_wanted(builder *b) {
    if (b->out_of_memory) return TUFF_ERROR_OUT_OF_MEMORY;
    if (b->wanted.count == 0) return TUFF_OK;
    wanted_array *wanted = b->wanted.items;
    qsort(wanted, b->wanted.count, sizeof *wanted, compare_arrays);
    for (size_t i = 0; i < b->wanted.count; i++) {
        if (i > 0 && wanted[i].data == wanted[i - 1].data)
            *wanted[i].address = *wanted[i - 1].address;
        else
            TUFF_TRY(upload_array(b, wanted[i].data, wanted[i].size, wanted[i].address));
    }
    b->wanted.count = 0;
    return TUFF_OK;
}

static tuff_status upload_vertices(builder *b) {
    gpu_morph_target *targets = b->targets;
    for (uint32_t i = 0; i < b->out->primitive_count; targets += b->sources[i++]->target_count)
        want_arrays(b, i, targets);
    TUFF_TRY(upload_wanted(b));
    // The tables of morph targets hold addresses, which are known only now.
    targets = b->targets;
    for (uint32_t i = 0; i < b->out->primitive_count; targets += b->sources[i++]->target_count)
        want(b, &b->out->primitives[i].pose.targets, targets, b->sources[i]->target_count, sizeof *targets);
    return upload_wanted(b);
}

static tuff_status describe_primitives(builder *b, resident_mesh *mesh) {
    for (uint32_t i = mesh->first_primitive; i < mesh->first_primitive + mesh->primitive_count; i++) {
        resident_primitive *primitive = &b->out->primitives[i];
        const tuff_primitive *source = b->sources[i];
        primitive->gpu = (gpu_primitive){.meshlet_count = b->meshlets[i]->meshlet_count,
                                         .element_count = b->meshlets[i]->element_count,
                                         .shape = source->shape,
                                         .material = source->material,
                                         .vertex_count = source->vertex_count};
        primitive->pose = (gpu_pose_args){.target_count = source->target_count, .influences = source->influences};
        b->out->shapes |= 1u << source->shape;
        measure_bounds(primitive, source, b->meshlets[i]);
        TUFF_TRY(measure_poses(primitive, source));
        box3d_merge(&mesh->box, &primitive->box);
        mesh->joint_count = TUFF_MAX(mesh->joint_count, primitive->joint_count);
        mesh->target_count = TUFF_MAX(mesh->target_count, source->target_count);
    }
    return TUFF_OK;
}

static tuff_status upload_primitive_table(builder *b) {
    geometry *out = b->out;
    gpu_primitive *rows = calloc((size_t)out->primitive_count + 1, sizeof *rows);
    if (!rows) return TUFF_FAIL_MEMORY("the scene's meshes");
    for (uint32_t i = 0; i < out->primitive_count; i++) rows[i] = out->primitives[i].gpu;
    tuff_status status = table_upload(b->device, &out->primitive_table,
                                      (table_rows){"primitives", rows, sizeof *rows, out->primitive_count}, 0, 0);
    for (uint32_t i = 0; i < out->primitive_count; i++)
        out->primitives[i].pose.rest = out->primitive_table.gpu + i * sizeof *rows;
    free(rows);
    return status;
}

static tuff_status build(builder *b, const tuff_scene *scene) {
    TUFF_TRY(list_primitives(b, scene));
    TUFF_TRY(find_meshlets(b));
    for (uint32_t i = 0; i < b->out->mesh_count; i++) TUFF_TRY(describe_primitives(b, &b->out->meshes[i]));
    TUFF_TRY(upload_vertices(b));
    return upload_primitive_table(b);
}

tuff_status geometry_create(tuff_device *device, const tuff_scene *scene, geometry *out) {
    *out = (geometry){0};
    builder b = {.device = device, .out = out};
    tuff_status status = build(&b, scene);
    for (uint32_t i = 0; i < b.built_count; i++) tuff_meshlets_free(&b.built[i]);
    free(b.sources);
    free(b.meshlets);
    free(b.built);
    free(b.targets);
    free(b.wanted.items);
    return status;
}

void geometry_free(tuff_device *device, geometry *meshes) {
    for (size_t i = 0; i < meshes->arrays.count; i++) tuff_free(device, meshes->arrays.items[i]);
    for (uint32_t i = 0; i < meshes->primitive_count; i++) {
        free(meshes->primitives[i].target_reaches);
        free(meshes->primitives[i].joint_boxes);
    }
    tuff_free(device, meshes->primitive_table);
    free(meshes->arrays.items);
    free(meshes->primitives);
    free(meshes->meshes);
}
