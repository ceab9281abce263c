#include "render/trace/structures.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "render/shared/tracing.h"
#include "triangle_list.comp.h"

static const kernel list_kernel = {"list triangles", TUFF_SHADER(triangle_list_comp_spv)};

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

static void free_own(tuff_device *device, own_blas *own) {
    tuff_blas_destroy(device, own->blas);
    tuff_free(device, own->corners);
    *own = (own_blas){0};
}

void structures_free(tuff_device *device, structures *built) {
    free_worlds(device, built);
    for (size_t i = 0; i < built->own.count; i++) free_own(device, &built->own.items[i]);
    for (uint32_t i = 0; i < built->mesh_count; i++) {
        tuff_blas_destroy(device, built->meshes[i].blas);
        tuff_free(device, built->meshes[i].data);
    }
    free(built->meshes);
    free(built->indices);
    free(built->any_hit);
    free(built->own.items);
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
    for (size_t i = 0; i < u->built->own.count; i++)
        if (u->built->own.items[i].mesh == index) free_own(u->rec->device, &u->built->own.items[i]);
}

static uint64_t triangles_in(const update *u, const resident_mesh *mesh) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        count += triangle_count(&u->scene->meshes.primitives[mesh->first_primitive + i]);
    return count;
}

static void record_list(update *u, const resident_primitive *primitive, uint32_t variant, gpu_triangle_list_args args) {
    record_compute_pipeline(u->rec, &list_kernel, variant);
    tuff_cmd_dispatch(u->rec->cmd, RECORD_ARGS(u->rec, args),
                      row_groups((uint64_t)primitive->gpu.meshlet_count << ELEMENT_BITS), 1, 1);
}

static void unpack_mesh(update *u, const resident_mesh *mesh, traced_mesh *traced) {
    const resident_primitive *primitives = &u->scene->meshes.primitives[mesh->first_primitive];
    uint64_t size = TRANSFORM_SIZE + triangles_in(u, mesh) * sizeof(uvec3);
    traced->data = tuff_memory_create(u->rec->device, &(tuff_memory_desc){.name = "indices for rays", .size = size});
    if (!recorder_check_made(u->rec, traced->data.id)) return;

    float center[3];
    vec3d_store_floats(center, box3d_center(&mesh->box));
    if (vec3d_length(vec3d_load_floats(center)) > 64 * box3d_diagonal(&mesh->box)) {
        const vec4 rows[3] = {{1, 0, 0, -center[0]}, {0, 1, 0, -center[1]}, {0, 0, 1, -center[2]}};
        traced->pivot = vec3d_load_floats(center);
        recorder_check(u->rec, tuff_upload(u->rec->device, traced->data.gpu, rows, sizeof rows).status);
    }
    gpu_triangle_list_args args = {.target = traced->data.gpu + TRANSFORM_SIZE};
    for (uint32_t i = 0; i < mesh->primitive_count; args.target += triangle_count(&primitives[i++]) * sizeof(uvec3)) {
        if (triangle_count(&primitives[i]) == 0) continue;
        args.primitive = primitives[i].pose.rest;
        u->built->indices[mesh->first_primitive + i] = args.target;
        record_list(u, &primitives[i], LIST_INDICES, args);
    }
}

// Rays enter a shared BLAS through the inverse of the instance's transform. Whether that would lose them.
static bool needs_baking(const update *u, uint32_t instance) {
    const placed_mesh *placed = &u->scene->instances.placed.items[instance];
    // The whole scene lies far from the mesh's origin, and no pivot of the BLAS makes up for it.
    double from_origin = vec3d_length(vec3d_sub(box3d_center(&placed->box), mat4d_column(&placed->transform, 3)));
    bool has_pivot = !placed->posed && vec3d_length(u->built->meshes[placed->mesh].pivot) > 0;
    if (from_origin > u->scene->instances.origin_step / 2 && !has_pivot) return true;

    // A mesh that is pressed flat, along one of its own axes or across them.
    const box3d *box = &u->scene->meshes.meshes[placed->mesh].box;
    double reach[3], product = 1;
    vec3d_store(reach, vec3d_max(box->max, vec3d_scale(box->min, -1)));
    for (size_t i = 0; i < 3; i++) {
        double length = vec3d_length(mat4d_column(&placed->transform, i));
        if (length == 0 && (placed->posed || reach[i] > 0)) return true;
        product *= length;
    }
    // Or one that is scaled so much that the driver's determinant leaves the range of floats.
    double volume = fabs(mat4d_determinant(&placed->transform));
    return volume < 0.01 * product || (product > 0 && (volume < 1e-30 || volume > 1e30));
}

// Points the geometries at new lists of their corners. `first_draw` is the instance's.
static void bake(update *u, own_blas *own, uint32_t first_draw) {
    const resident_mesh *mesh = &u->scene->meshes.meshes[own->mesh];
    uint64_t size = TUFF_MAX(triangles_in(u, mesh), 1) * sizeof(vec3[3]);
    own->corners = tuff_memory_create(u->rec->device, &(tuff_memory_desc){.name = "corners for rays", .size = size});
    if (!recorder_check_made(u->rec, own->corners.id)) return;
    gpu_triangle_list_args args = {.target = own->corners.gpu, .instance = own->row};
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        tuff_geometry *part = &u->geometries.items[i];
        if (part->count == 0) continue;
        *part = (tuff_geometry){
            .count = part->count, .vertices = args.target, .vertex_count = 3 * part->count, .any_hit = part->any_hit};
        args.primitive = u->scene->instances.layout.draws.items[first_draw + i].primitive;
        record_list(u, &u->scene->meshes.primitives[mesh->first_primitive + i], LIST_CORNERS, args);
        args.target += part->count * sizeof(vec3[3]);
    }
}

static void build_later(update *u, tuff_blas blas) {
    if (!TUFF_ARRAY_PUSH(&u->unbuilt, blas)) recorder_check(u->rec, TUFF_ERROR_OUT_OF_MEMORY);
}

// `baked` may be NULL.
static tuff_blas make_blas(update *u, const placed_mesh *placed, own_blas *baked, uint32_t first_draw) {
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
    if (baked) bake(u, baked, first_draw);
    if (u->rec->status != TUFF_OK) return (tuff_blas){0};
    tuff_blas blas = tuff_blas_create(u->rec->device, &(tuff_blas_desc){.name = "mesh",
                                                                        .geometries = u->geometries.items,
                                                                        .geometry_count = mesh->primitive_count,
                                                                        .fast_build = placed->posed});
    if (recorder_check_made(u->rec, blas.id)) build_later(u, blas);
    return blas;
}

static tuff_blas blas_for(update *u, uint32_t instance, uint32_t first_draw) {
    const placed_mesh *placed = &u->scene->instances.placed.items[instance];
    traced_mesh *traced = &u->built->meshes[placed->mesh];
    if (!traced->data.id) unpack_mesh(u, &u->scene->meshes.meshes[placed->mesh], traced);
    own_blas *own = &u->built->own.items[instance], wanted = {.mesh = placed->mesh};
    bool is_baked = needs_baking(u, instance);
    if (!placed->posed && !is_baked) {
        if (own->blas.id) free_own(u->rec->device, own);
        if (!traced->blas.id) traced->blas = make_blas(u, placed, NULL, first_draw);
        return traced->blas;
    }
    if (is_baked) wanted.row = u->scene->instances.rows.items[instance];
    wanted.pose_id = placed->posed ? placed->posed->memory.id : 0;
    wanted.pose_revision = placed->posed ? placed->posed->revision : 0;
    bool has_moved = own->pose_revision != wanted.pose_revision ||
                     memcmp((const char *)&own->row, (const char *)&wanted.row, sizeof wanted.row) != 0;
    if (!own->blas.id || own->mesh != wanted.mesh || own->pose_id != wanted.pose_id ||
        (has_moved && (is_baked || own->corners.id))) {
        free_own(u->rec->device, own);
        *own = wanted;
        own->blas = make_blas(u, placed, is_baked ? own : NULL, first_draw);
    } else if (has_moved) {
        own->pose_revision = wanted.pose_revision;
        build_later(u, own->blas);
    }
    return own->blas;
}

static tuff_ray_instance place(update *u, uint32_t instance, uint32_t first_draw) {
    const instances *set = &u->scene->instances;
    const placed_mesh *placed = &set->placed.items[instance];
    uint32_t flags = flags_in(u->scene, &u->scene->meshes.meshes[placed->mesh]);
    tuff_ray_instance out = {.blas = blas_for(u, instance, first_draw),
                             .custom_index = first_draw,
                             .hidden_from = (uint8_t)(flags & CLASS_LAYERED ? 0 : MASK_LAYERED),
                             .double_sided = flags & MATERIAL_DOUBLE_SIDED};
    if (u->built->own.items[instance].corners.id) {
        out.transform[0][0] = set->rows.items[instance].flags & INSTANCE_MIRRORED ? -1 : 1;
        out.transform[1][1] = out.transform[2][2] = 1;
        return out;
    }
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
    if (!TUFF_ARRAY_RESERVE(&built->own, set->placed.count) ||
        !TUFF_ARRAY_RESERVE(&built->worlds, set->layout.list.count + 1))
        return TUFF_ERROR_OUT_OF_MEMORY;
    return TUFF_OK;
}

void structures_update(recorder *rec, structures *built, const resident_scene *scene) {
    free_worlds(rec->device, built);
    if (!recorder_check(rec, make_room(built, scene))) return;
    update u = {rec, built, .scene = scene};
    for (uint32_t i = 0; i < built->mesh_count; i++) follow_materials(&u, i);
    while (built->own.count < scene->instances.placed.count) built->own.items[built->own.count++] = (own_blas){0};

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
