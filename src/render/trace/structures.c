#include "render/trace/structures.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "indices.comp.h"
#include "render/shared/tracing.h"

static const kernel indices_kernel = {"unpack indices", TUFF_SHADER(indices_comp_spv)};

enum { MAX_CUSTOM_INDEX = (1 << 24) - 1, TRANSFORM_SIZE = 3 * sizeof(vec4) };

typedef struct update {
    recorder *rec;
    structures *built;
    const resident_scene *scene;
    TUFF_ARRAY(tuff_geometry) geometries;
    TUFF_ARRAY(tuff_blas) unbuilt;
    TUFF_ARRAY(tuff_ray_instance) placed;
} update;

static void free_worlds(tuff_device *device, structures *built) {
    for (; built->worlds.count > 0; built->worlds.count--)
        tuff_tlas_destroy(device, built->worlds.items[built->worlds.count - 1]);
}

void structures_free(tuff_device *device, structures *built) {
    free_worlds(device, built);
    for (size_t i = 0; i < built->poses.count; i++) tuff_blas_destroy(device, built->poses.items[i].blas);
    for (uint32_t i = 0; i < built->mesh_count; i++) {
        tuff_blas_destroy(device, built->meshes[i].blas);
        tuff_free(device, built->meshes[i].data);
    }
    free(built->meshes);
    free(built->indices);
    free(built->any_hit);
    free(built->poses.items);
    free(built->worlds.items);
    *built = (structures){0};
}

static uint32_t triangle_count(const resident_primitive *primitive) {
    return primitive->gpu.shape == SHAPE_TRIANGLES ? primitive->gpu.element_count : 0;
}

static uint32_t flags_of(const resident_scene *scene, uint32_t primitive) {
    uint32_t flags = scene->materials.items[scene->meshes.primitives[primitive].gpu.material].flags;
    return flags | (flags & MATERIAL_VOLUME ? MATERIAL_DOUBLE_SIDED : 0);
}

// The material flags that any of the mesh's primitives has.
static uint32_t flags_in(const resident_scene *scene, const resident_mesh *mesh) {
    uint32_t flags = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) flags |= flags_of(scene, mesh->first_primitive + i);
    return flags;
}

// Facing is culled by instance, so in a mesh with both kinds the any-hit shader culls for the single-sided ones.
static void follow_materials(update *u, uint32_t index) {
    const resident_mesh *mesh = &u->scene->meshes.meshes[index];
    uint32_t mesh_flags = flags_in(u->scene, mesh);
    bool has_changed = false;
    for (uint32_t i = mesh->first_primitive; i < mesh->first_primitive + mesh->primitive_count; i++) {
        uint32_t flags = flags_of(u->scene, i);
        bool any_hit = !(flags & CLASS_OPAQUE) || (mesh_flags & ~flags & MATERIAL_DOUBLE_SIDED);
        has_changed |= any_hit != u->built->any_hit[i];
        u->built->any_hit[i] = any_hit;
    }
    if (!has_changed) return;
    tuff_blas_destroy(u->rec->device, u->built->meshes[index].blas);
    u->built->meshes[index].blas = (tuff_blas){0};
    for (size_t i = 0; i < u->built->poses.count; i++)
        if (u->scene->instances.placed.items[i].mesh == index) u->built->poses.items[i].memory_id = 0;
}

static void unpack_mesh(update *u, const resident_mesh *mesh, traced_mesh *traced) {
    const resident_primitive *primitives = &u->scene->meshes.primitives[mesh->first_primitive];
    uint64_t size = TRANSFORM_SIZE;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) size += triangle_count(&primitives[i]) * sizeof(uvec3);
    traced->data = tuff_memory_create(u->rec->device, &(tuff_memory_desc){.name = "indices for rays", .size = size});
    if (!recorder_check_made(u->rec, traced->data.id)) return;

    float center[3];
    vec3d_store_floats(center, box3d_center(&mesh->box));
    if (vec3d_length(vec3d_load_floats(center)) > 64 * box_diagonal(&mesh->box)) {
        const vec4 rows[3] = {{1, 0, 0, -center[0]}, {0, 1, 0, -center[1]}, {0, 0, 1, -center[2]}};
        traced->pivot = vec3d_load_floats(center);
        recorder_check(u->rec, tuff_upload(u->rec->device, traced->data.gpu, rows, sizeof rows).status);
    }
    record_compute_pipeline(u->rec, &indices_kernel, 0);
    gpu_index_args args = {.indices = traced->data.gpu + TRANSFORM_SIZE};
    for (uint32_t i = 0; i < mesh->primitive_count; args.indices += triangle_count(&primitives[i++]) * sizeof(uvec3)) {
        if (triangle_count(&primitives[i]) == 0) continue;
        args.primitive = primitives[i].pose.rest;
        u->built->indices[mesh->first_primitive + i] = args.indices;
        tuff_cmd_dispatch(u->rec->cmd, RECORD_ARGS(u->rec, args),
                          row_groups((uint64_t)primitives[i].gpu.meshlet_count << ELEMENT_BITS), 1, 1);
    }
}

static void build_later(update *u, tuff_blas blas) {
    if (!TUFF_ARRAY_PUSH(&u->unbuilt, blas)) recorder_check(u->rec, TUFF_ERROR_OUT_OF_MEMORY);
}

static tuff_blas make_blas(update *u, const placed_mesh *placed) {
    const resident_mesh *mesh = &u->scene->meshes.meshes[placed->mesh];
    const traced_mesh *traced = &u->built->meshes[placed->mesh];
    if (!recorder_check_made(u->rec, TUFF_ARRAY_RESERVE(&u->geometries, mesh->primitive_count))) return (tuff_blas){0};
    for (uint32_t i = 0, index = mesh->first_primitive; i < mesh->primitive_count; i++, index++) {
        const resident_primitive *primitive = &u->scene->meshes.primitives[index];
        u->geometries.items[i] =
            (tuff_geometry){.count = triangle_count(primitive),
                            .vertices = primitive->gpu.positions,
                            .vertex_count = primitive->gpu.vertex_count,
                            .indices = u->built->indices[index],
                            .transform = !placed->posed && vec3d_length(traced->pivot) > 0 ? traced->data.gpu : 0,
                            .any_hit = u->built->any_hit[index]};
    }
    if (placed->posed) pose_move_geometries(placed->posed, &u->scene->meshes, u->geometries.items);
    tuff_blas blas = tuff_blas_create(u->rec->device, &(tuff_blas_desc){.name = "mesh",
                                                                        .geometries = u->geometries.items,
                                                                        .geometry_count = mesh->primitive_count,
                                                                        .fast_build = placed->posed});
    if (recorder_check_made(u->rec, blas.id)) build_later(u, blas);
    return blas;
}

static tuff_blas blas_for(update *u, uint32_t instance) {
    const placed_mesh *placed = &u->scene->instances.placed.items[instance];
    traced_mesh *traced = &u->built->meshes[placed->mesh];
    if (!traced->data.id) unpack_mesh(u, &u->scene->meshes.meshes[placed->mesh], traced);
    if (!placed->posed) {
        if (!traced->blas.id) traced->blas = make_blas(u, placed);
        return traced->blas;
    }
    traced_pose *own = &u->built->poses.items[instance];
    if (own->memory_id != placed->posed->memory.id) {
        tuff_blas_destroy(u->rec->device, own->blas);
        own->blas = make_blas(u, placed);
    } else if (own->revision != placed->posed->revision) {
        build_later(u, own->blas);
    }
    *own = (traced_pose){own->blas, placed->posed->memory.id, placed->posed->revision};
    return own->blas;
}

static tuff_ray_instance place(update *u, uint32_t instance, uint32_t first_draw) {
    const instances *set = &u->scene->instances;
    const placed_mesh *placed = &set->placed.items[instance];
    uint32_t flags = flags_in(u->scene, &u->scene->meshes.meshes[placed->mesh]);
    tuff_ray_instance out = {.blas = blas_for(u, instance),
                             .custom_index = first_draw,
                             .hidden_from = (uint8_t)(flags & CLASS_LAYERED ? 0 : MASK_LAYERED),
                             .double_sided = flags & MATERIAL_DOUBLE_SIDED};
    vec3d pivot = placed->posed ? (vec3d){0} : u->built->meshes[placed->mesh].pivot;
    double offset[3];
    vec3d_store(offset, vec3d_sub(mat4d_point(&placed->transform, pivot), set->origin));
    memcpy(out.transform, set->rows.items[instance].rows, sizeof out.transform);
    for (size_t i = 0; i < 3; i++) out.transform[i][3] = (float)offset[i];
    return out;
}

static void make_tlas(update *u, const world *seen) {
    const instances *set = &u->scene->instances;
    u->placed.count = 0;
    recorder_check_made(u->rec, TUFF_ARRAY_RESERVE(&u->placed, seen->draw_count));
    for (uint32_t draw = seen->first_draw; draw < seen->first_draw + seen->draw_count && u->rec->status == TUFF_OK;) {
        uint32_t instance = set->layout.draws.items[draw].instance;
        const placed_mesh *placed = &set->placed.items[instance];
        // A mesh scaled to a point has no area, and its transform would be read as the identity.
        if (!placed->hidden && mat4d_max_scale(&placed->transform) > 1e-37)
            u->placed.items[u->placed.count++] = place(u, instance, draw);
        draw += u->scene->meshes.meshes[placed->mesh].primitive_count;
    }
    if (u->rec->status != TUFF_OK) return;
    tuff_tlas tlas = tuff_tlas_create(
        u->rec->device,
        &(tuff_tlas_desc){.name = "world", .instances = u->placed.items, .instance_count = (uint32_t)u->placed.count});
    if (recorder_check_made(u->rec, tlas.id)) u->built->worlds.items[u->built->worlds.count++] = tlas;
}

static tuff_status make_room(structures *built, const resident_scene *scene) {
    const instances *set = &scene->instances;
    if (set->layout.draws.count > MAX_CUSTOM_INDEX)
        return TUFF_FAIL(TUFF_ERROR_LIMIT, "the scene places %zu primitives; traced modes allow %d",
                         set->layout.draws.count, MAX_CUSTOM_INDEX);
    if (!built->meshes) {
        built->meshes = calloc((size_t)scene->meshes.mesh_count + 1, sizeof *built->meshes);
        built->indices = calloc((size_t)scene->meshes.primitive_count + 1, sizeof *built->indices);
        built->any_hit = calloc((size_t)scene->meshes.primitive_count + 1, sizeof *built->any_hit);
        if (!built->meshes || !built->indices || !built->any_hit) return TUFF_FAIL_MEMORY("acceleration structures");
        built->mesh_count = scene->meshes.mesh_count;
    }
    if (!TUFF_ARRAY_RESERVE(&built->poses, set->placed.count) ||
        !TUFF_ARRAY_RESERVE(&built->worlds, set->layout.list.count + 1))
        return TUFF_ERROR_OUT_OF_MEMORY;
    return TUFF_OK;
}

void structures_update(recorder *rec, structures *built, const resident_scene *scene) {
    free_worlds(rec->device, built);
    if (!recorder_check(rec, make_room(built, scene))) return;
    update u = {rec, built, .scene = scene};
    for (uint32_t i = 0; i < built->mesh_count; i++) follow_materials(&u, i);
    while (built->poses.count < scene->instances.placed.count)
        built->poses.items[built->poses.count++] = (traced_pose){0};

    // One more than the scene has: the empty world.
    const worlds *layout = &scene->instances.layout;
    for (size_t i = 0; i <= layout->list.count; i++)
        make_tlas(&u, i < layout->list.count ? &layout->list.items[i] : &(world){0});

    tuff_cmd_barrier(rec->cmd, TUFF_STAGE_COMPUTE, TUFF_STAGE_STRUCTURE_BUILD | TUFF_STAGE_COMPUTE);
    tuff_cmd_build_blases(rec->cmd, u.unbuilt.items, (uint32_t)u.unbuilt.count);
    tuff_cmd_barrier(rec->cmd, TUFF_STAGE_STRUCTURE_BUILD, TUFF_STAGE_STRUCTURE_BUILD);
    tuff_cmd_build_tlases(rec->cmd, built->worlds.items, (uint32_t)built->worlds.count);
    free(u.geometries.items);
    free(u.unbuilt.items);
    free(u.placed.items);
}
