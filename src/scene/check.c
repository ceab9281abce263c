// Checks everything in a scene that rendering relies on.
#include <stdlib.h>

#include "base/error.h"
#include "base/math3d.h"
#include "base/sizes.h"
#include "scene/primitive.h"

#define REQUIRE(condition, ...)                                                                                        \
    do {                                                                                                               \
        if (!(condition)) return TUFF_FAIL(TUFF_ERROR_DATA, __VA_ARGS__);                                              \
    } while (0)

enum { LANES = 4, REMEMBERED_SCANS = 256, MIN_REMEMBERED_VALUES = 1024 };

typedef enum value_kind { VALUE_FLOAT, VALUE_U32, VALUE_U16 } value_kind;

typedef struct scan {
    const void *values;
    size_t count;
    value_kind kind;
    uint32_t largest;
} scan;

// Thousands of primitives may share one large array, which should be read once.
typedef struct scan_memory {
    scan scans[REMEMBERED_SCANS];
} scan_memory;

// Compilers turn loops of a fixed length, like LANES, into vector instructions.
static uint32_t find_largest_word(const uint32_t *words, size_t count) {
    uint32_t largest = 0, lanes[LANES] = {0};
    size_t at = 0;
    for (; count - at >= LANES; at += LANES)
        for (size_t i = 0; i < LANES; i++) lanes[i] = TUFF_MAX(lanes[i], words[at + i]);
    for (; at < count; at++) largest = TUFF_MAX(largest, words[at]);
    for (size_t i = 0; i < LANES; i++) largest = TUFF_MAX(largest, lanes[i]);
    return largest;
}

// Only an exponent of all ones carries into the top bit.
static uint32_t exponent_carry(const float *value) {
    uint32_t bits;
    memcpy(&bits, value, sizeof bits);
    return (bits & 0x7f800000) + 0x00800000;
}

static bool floats_finite(const float *values, size_t count) {
    uint32_t carries = 0, lanes[LANES] = {0};
    size_t at = 0;
    for (; count - at >= LANES; at += LANES)
        for (size_t i = 0; i < LANES; i++) lanes[i] |= exponent_carry(&values[at + i]);
    for (; at < count; at++) carries |= exponent_carry(&values[at]);
    for (size_t i = 0; i < LANES; i++) carries |= lanes[i];
    return carries >> 31 == 0;
}

// A float counts as 1 if it is not finite, and otherwise as 0.
static uint32_t find_largest(const void *values, size_t count, value_kind kind) {
    if (kind == VALUE_FLOAT) return !floats_finite(values, count);
    if (kind == VALUE_U32) return find_largest_word(values, count);
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++) largest = TUFF_MAX(largest, ((const uint16_t *)values)[i]);
    return largest;
}

static uint32_t largest_value(scan_memory *memory, const void *values, size_t count, value_kind kind) {
    if (count < MIN_REMEMBERED_VALUES) return find_largest(values, count, kind);
    scan *known = &memory->scans[((uintptr_t)values * UINT64_C(0x9e3779b97f4a7c15) >> 32) % REMEMBERED_SCANS];
    if (known->values != values || known->count != count || known->kind != kind)
        *known = (scan){values, count, kind, find_largest(values, count, kind)};
    return known->largest;
}

static tuff_status name_element(tuff_status status, const char *list, uint32_t index, const char *name) {
    if (status == TUFF_OK) return status;
    if (name) return TUFF_FAIL(status, "%s[%u] (%.100s): %s", list, index, name, tuff_last_error());
    return TUFF_FAIL(status, "%s[%u]: %s", list, index, tuff_last_error());
}

tuff_status tuff_image_check(const tuff_image *image) {
    if (!image) return TUFF_FAIL(TUFF_ERROR_USAGE, "the image is NULL");
    REQUIRE(image->width > 0 && image->height > 0 && image->pixels, "the image has no pixels");
    REQUIRE(image->channels == 4 && (image->type == TUFF_PIXEL_U8 || image->type == TUFF_PIXEL_U16),
            "a material's image needs four channels of U8 or U16");
    return TUFF_OK;
}

static tuff_status check_map(const tuff_map *map) {
    if (!map->image && !map->image_id) return TUFF_OK;
    REQUIRE(!map->image || !map->image_id, "it has both an image and an image_id");
    REQUIRE(map->uv_set < 2, "uv_set is %u; it must be 0 or 1", map->uv_set);
    REQUIRE(map->wrap_u <= TUFF_MAP_MIRROR && map->wrap_v <= TUFF_MAP_MIRROR, "a wrap is not a tuff_map_wrap");
    REQUIRE(map->mips <= TUFF_MAP_MIPS_NONE, "mips is not a tuff_map_mips");
    REQUIRE(!map->transformed || floats_finite(map->transform, 6), "the transform is not finite");
    return TUFF_OK;
}

#define FACTOR(field, is_signed)                                                                                       \
    {#field, offsetof(tuff_material, field), sizeof(((tuff_material *)0)->field), is_signed}

tuff_status tuff_material_check(const tuff_material *material) {
    static const struct {
        const char *name;
        size_t offset, size;
        bool is_signed;
    } factors[] = {
        FACTOR(base_color, false),
        FACTOR(metallic, false),
        FACTOR(roughness, false),
        FACTOR(emissive, false),
        FACTOR(normal_scale, true),
        FACTOR(occlusion_strength, false),
        FACTOR(alpha_cutoff, false),
        FACTOR(ior, false),
        FACTOR(specular, false),
        FACTOR(specular_color, false),
        FACTOR(transmission, false),
        FACTOR(thickness, false),
        FACTOR(attenuation_color, false),
        FACTOR(attenuation_distance, false),
        FACTOR(clearcoat, false),
        FACTOR(clearcoat_roughness, false),
        FACTOR(clearcoat_normal_scale, true),
        FACTOR(sheen_color, false),
        FACTOR(sheen_roughness, false),
        FACTOR(anisotropy, false),
        FACTOR(anisotropy_rotation, true),
        FACTOR(iridescence, false),
        FACTOR(iridescence_ior, false),
        FACTOR(iridescence_thickness_min, false),
        FACTOR(iridescence_thickness_max, false),
        FACTOR(dispersion, false),
        FACTOR(diffuse_transmission, false),
        FACTOR(diffuse_transmission_color, false),
    };
    if (!material) return TUFF_FAIL(TUFF_ERROR_USAGE, "the material is NULL");
    for (size_t i = 0; i < TUFF_COUNT(factors); i++) {
        for (size_t at = 0; at < factors[i].size; at += sizeof(float)) {
            float value;
            memcpy(&value, (const char *)material + factors[i].offset + at, sizeof value);
            REQUIRE(isfinite(value) && (value >= 0 || factors[i].is_signed), "%s has the value %g; it must be finite%s",
                    factors[i].name, value, factors[i].is_signed ? "" : " and not negative");
        }
    }
    REQUIRE(material->alpha_mode <= TUFF_ALPHA_BLEND, "alpha_mode is not a tuff_alpha_mode");
    for (uint32_t i = 0; i < TUFF_MAP_COUNT; i++)
        TUFF_TRY(name_element(check_map(&material->maps[i]), "maps", i, NULL));
    return TUFF_OK;
}

static tuff_status check_material_in(const tuff_scene *scene, const tuff_material *material) {
    for (uint32_t i = 0; i < TUFF_MAP_COUNT; i++) {
        uintptr_t offset = (uintptr_t)material->maps[i].image - (uintptr_t)scene->images;
        REQUIRE(!material->maps[i].image ||
                    (offset / sizeof(tuff_image) < scene->image_count && offset % sizeof(tuff_image) == 0),
                "maps[%u].image does not point into the scene's images", i);
    }
    return tuff_material_check(material);
}

static tuff_status check_attribute(scan_memory *memory, const char *name, const float *values, size_t width,
                                   uint32_t vertex_count) {
    if (!values || largest_value(memory, values, width * vertex_count, VALUE_FLOAT) == 0) return TUFF_OK;
    size_t at = 0;
    while (isfinite(values[at])) at++;
    return TUFF_FAIL(TUFF_ERROR_DATA, "%s are not finite at vertex %zu", name, at / width);
}

static tuff_status check_indices(scan_memory *memory, const uint32_t *indices, uint32_t count, uint32_t vertex_count) {
    if (!indices || count == 0) return TUFF_OK;
    uint32_t largest = largest_value(memory, indices, count, VALUE_U32);
    REQUIRE(largest < vertex_count, "it has the index %u, but only %u vertices", largest, vertex_count);
    return TUFF_OK;
}

static tuff_status check_meshlet(const tuff_meshlets *all, const tuff_meshlet *meshlet) {
    REQUIRE(meshlet->vertex_count >= 1 && meshlet->vertex_count <= TUFF_MESHLET_VERTICES &&
                tuff_range_fits(meshlet->first_vertex, meshlet->vertex_count, all->vertex_count) &&
                meshlet->element_count >= 1 && meshlet->element_count <= TUFF_MESHLET_ELEMENTS &&
                tuff_range_fits(meshlet->first_element, meshlet->element_count, all->element_count),
            "its vertices or elements are out of range");
    REQUIRE(floats_finite(meshlet->center, 3) && meshlet->radius >= 0, "its sphere is not valid");
    // Adding this to a corner's byte sets its top bit exactly when the corner is too large.
    uint32_t slack = (128 - meshlet->vertex_count) * 0x010101u, seen = 0;
    const uint32_t *elements = all->elements + meshlet->first_element;
    for (uint32_t i = 0; i < meshlet->element_count; i++) seen |= elements[i] | (elements[i] + slack);
    REQUIRE((seen & 0x808080u) == 0, "a corner is past its %u vertices", meshlet->vertex_count);
    return TUFF_OK;
}

static tuff_status check_meshlets(scan_memory *memory, const tuff_primitive *primitive) {
    const tuff_meshlets *all = primitive->meshlets;
    if (!all) return TUFF_OK;
    REQUIRE(all->meshlet_count == 0 || (all->meshlets && all->vertices && all->elements), "its meshlets lack an array");
    uint32_t listed = 0, needed = tuff_primitive_element_count(primitive);
    for (uint32_t i = 0; i < all->meshlet_count; listed += all->meshlets[i++].element_count) {
        TUFF_TRY(name_element(check_meshlet(all, &all->meshlets[i]), "meshlets", i, NULL));
        REQUIRE(all->meshlets[i].first_element == listed, "meshlets[%u]: its elements must start at %u", i, listed);
    }
    REQUIRE(listed == needed && all->element_count == needed, "it has %u elements, but its meshlets have %u", needed,
            listed != needed ? listed : all->element_count);
    return check_indices(memory, all->vertices, all->vertex_count, primitive->vertex_count);
}

static tuff_status check_target(scan_memory *memory, const tuff_morph_target *target, uint32_t vertex_count) {
    TUFF_TRY(check_attribute(memory, "positions", target->positions, 3, vertex_count));
    TUFF_TRY(check_attribute(memory, "normals", target->normals, 3, vertex_count));
    TUFF_TRY(check_attribute(memory, "tangents", target->tangents, 3, vertex_count));
    TUFF_TRY(check_attribute(memory, "uvs[0]", target->uvs[0], 2, vertex_count));
    TUFF_TRY(check_attribute(memory, "uvs[1]", target->uvs[1], 2, vertex_count));
    return check_attribute(memory, "colors", target->colors, 4, vertex_count);
}

// Raises `joints_needed` to the size of the smallest skin that fits the primitive.
static tuff_status check_primitive(scan_memory *memory, const tuff_primitive *primitive, uint32_t *joints_needed) {
    uint32_t count = primitive->vertex_count;
    REQUIRE(primitive->shape <= TUFF_SHAPE_POINTS, "shape is not a tuff_shape");
    REQUIRE(primitive->positions || count == 0, "positions is NULL");
    uint32_t corners = primitive->indices ? primitive->index_count : count;
    REQUIRE(corners % shape_corners(primitive->shape) == 0, "its %u corners are not a multiple of %u", corners,
            shape_corners(primitive->shape));
    TUFF_TRY(check_indices(memory, primitive->indices, primitive->index_count, count));
    TUFF_TRY(check_attribute(memory, "positions", primitive->positions, 3, count));
    TUFF_TRY(check_attribute(memory, "normals", primitive->normals, 3, count));
    TUFF_TRY(check_attribute(memory, "tangents", primitive->tangents, 4, count));
    TUFF_TRY(check_attribute(memory, "uvs[0]", primitive->uvs[0], 2, count));
    TUFF_TRY(check_attribute(memory, "uvs[1]", primitive->uvs[1], 2, count));
    TUFF_TRY(check_attribute(memory, "colors", primitive->colors, 4, count));
    if (primitive->influences > 0) {
        REQUIRE(primitive->influences % 4 == 0, "influences is %u, not a multiple of 4", primitive->influences);
        REQUIRE(primitive->joints && primitive->weights, "it has influences, but no joints or no weights");
        TUFF_TRY(check_attribute(memory, "weights", primitive->weights, primitive->influences, count));
        uint32_t largest = largest_value(memory, primitive->joints, (size_t)count * primitive->influences, VALUE_U16);
        *joints_needed = TUFF_MAX(*joints_needed, largest + 1);
    }
    REQUIRE(primitive->targets || primitive->target_count == 0, "targets is NULL");
    for (uint32_t i = 0; i < primitive->target_count; i++)
        TUFF_TRY(name_element(check_target(memory, &primitive->targets[i], count), "targets", i, NULL));
    return check_meshlets(memory, primitive);
}

tuff_status primitive_check(const tuff_primitive *primitive) {
    scan_memory memory = {0};
    return check_primitive(&memory, primitive, &(uint32_t){0});
}

static tuff_status check_mesh(scan_memory *memory, const tuff_mesh *mesh, uint32_t *joints_needed) {
    REQUIRE(mesh->primitives || mesh->primitive_count == 0, "primitives is NULL");
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        TUFF_TRY(name_element(check_primitive(memory, &mesh->primitives[i], joints_needed), "primitives", i, NULL));
    return TUFF_OK;
}

tuff_status tuff_mesh_check(const tuff_mesh *mesh) {
    if (!mesh) return TUFF_FAIL(TUFF_ERROR_USAGE, "the mesh is NULL");
    scan_memory memory = {0};
    return check_mesh(&memory, mesh, &(uint32_t){0});
}

static tuff_status check_mesh_in(const tuff_scene *scene, scan_memory *memory, const tuff_mesh *mesh,
                                 uint32_t *joints_needed) {
    TUFF_TRY(check_mesh(memory, mesh, joints_needed));
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        REQUIRE(mesh->primitives[i].material < scene->material_count,
                "primitives[%u]: material is %u, but the scene has %u materials", i, mesh->primitives[i].material,
                scene->material_count);
    return TUFF_OK;
}

tuff_status tuff_instance_check(const tuff_instance *instance) {
    if (!instance) return TUFF_FAIL(TUFF_ERROR_USAGE, "the instance is NULL");
    mat4d transform = mat4d_load(instance->transform);
    REQUIRE(tuff_doubles_finite(transform.m, 16), "the transform is not finite");
    REQUIRE(mat4d_is_affine(&transform), "the transform's last row must be 0, 0, 0, 1; matrices are column-major");
    REQUIRE(instance->joint_matrices || instance->joint_count == 0, "joint_matrices is NULL");
    REQUIRE(floats_finite(instance->joint_matrices, 16 * (size_t)instance->joint_count),
            "a joint matrix is not finite");
    REQUIRE(instance->weights || instance->weight_count == 0, "weights is NULL");
    REQUIRE(floats_finite(instance->weights, instance->weight_count), "a morph weight is not finite");
    for (size_t i = 0; instance->overrides_color && i < 4; i++)
        REQUIRE(isfinite(instance->color[i]) && instance->color[i] >= 0,
                "color has the value %g; it must be finite and not negative", instance->color[i]);
    return TUFF_OK;
}

static tuff_status check_instance_in(const tuff_scene *scene, const tuff_instance *instance,
                                     const uint32_t *joints_needed) {
    REQUIRE(instance->mesh < scene->mesh_count, "mesh is %u, but the scene has %u meshes", instance->mesh,
            scene->mesh_count);
    REQUIRE(!instance->overrides_material || instance->material < scene->material_count,
            "material is %u, but the scene has %u materials", instance->material, scene->material_count);
    REQUIRE(instance->joint_count == 0 || instance->joint_count >= joints_needed[instance->mesh],
            "its mesh uses the joint index %u, but its skin has %u joints", joints_needed[instance->mesh] - 1,
            instance->joint_count);
    return tuff_instance_check(instance);
}

tuff_status tuff_light_check(const tuff_light *light) {
    if (!light) return TUFF_FAIL(TUFF_ERROR_USAGE, "the light is NULL");
    REQUIRE(light->kind <= TUFF_LIGHT_SPOT, "kind is not a tuff_light_kind");
    const float amounts[] = {light->color[0], light->color[1], light->color[2], light->intensity, light->range};
    for (size_t i = 0; i < TUFF_COUNT(amounts); i++)
        REQUIRE(isfinite(amounts[i]) && amounts[i] >= 0, "color, intensity and range must be finite and not negative");
    REQUIRE(tuff_doubles_finite(light->position, 3), "the position is not finite");
    double length = vec3d_length(vec3d_load(light->direction));
    REQUIRE(isfinite(length) && (length > 0 || light->kind == TUFF_LIGHT_POINT),
            "the direction must be finite and not zero");
    REQUIRE(light->kind != TUFF_LIGHT_SPOT || (light->inner_cone >= 0 && light->inner_cone <= light->outer_cone &&
                                               light->outer_cone > 0 && light->outer_cone <= (float)(TUFF_PI / 2)),
            "the cones are %g and %g; they need 0 <= inner_cone <= outer_cone <= pi / 2, and outer_cone above 0",
            light->inner_cone, light->outer_cone);
    return TUFF_OK;
}

static tuff_status check_parts(const tuff_scene *scene, uint32_t *joints_needed) {
    scan_memory memory = {0};
    for (uint32_t i = 0; i < scene->image_count; i++)
        TUFF_TRY(name_element(tuff_image_check(&scene->images[i]), "images", i, NULL));
    for (uint32_t i = 0; i < scene->material_count; i++)
        TUFF_TRY(
            name_element(check_material_in(scene, &scene->materials[i]), "materials", i, scene->materials[i].name));
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        TUFF_TRY(name_element(check_mesh_in(scene, &memory, &scene->meshes[i], &joints_needed[i]), "meshes", i,
                              scene->meshes[i].name));
    for (uint32_t i = 0; i < scene->instance_count; i++)
        TUFF_TRY(name_element(check_instance_in(scene, &scene->instances[i], joints_needed), "instances", i,
                              scene->instances[i].name));
    for (uint32_t i = 0; i < scene->light_count; i++)
        TUFF_TRY(name_element(tuff_light_check(&scene->lights[i]), "lights", i, scene->lights[i].name));
    return TUFF_OK;
}

tuff_status tuff_scene_check(const tuff_scene *scene) {
    if (!scene) return TUFF_FAIL(TUFF_ERROR_USAGE, "the scene is NULL");
    REQUIRE((scene->images || !scene->image_count) && (scene->materials || !scene->material_count) &&
                (scene->meshes || !scene->mesh_count) && (scene->instances || !scene->instance_count) &&
                (scene->lights || !scene->light_count) && (scene->cameras || !scene->camera_count),
            "one of the scene's arrays is NULL, but its count is not 0");
    uint32_t *joints_needed = calloc(scene->mesh_count + (size_t)1, sizeof *joints_needed);
    if (!joints_needed) return TUFF_FAIL_MEMORY("checking a scene");
    tuff_status status = check_parts(scene, joints_needed);
    free(joints_needed);
    return status;
}
