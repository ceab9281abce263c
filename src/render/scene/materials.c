#include "render/scene/materials.h"

#include <assert.h>
#include <math.h>

#include "base/error.h"
#include "base/sizes.h"

static_assert(sizeof(gpu_material) == MATERIAL_BYTES, "shaders step through materials by this size");
static_assert(MAP_COUNT == TUFF_MAP_COUNT && MAP_DIFFUSE_TRANSMISSION == TUFF_MAP_DIFFUSE_TRANSMISSION,
              "the same maps");

static const uint32_t srgb_maps = 1u << MAP_BASE_COLOR | 1u << MAP_EMISSIVE | 1u << MAP_SPECULAR_COLOR |
                                  1u << MAP_SHEEN_COLOR | 1u << MAP_SPECULAR_GLOSSINESS |
                                  1u << MAP_DIFFUSE_TRANSMISSION_COLOR;

static float saturate(float value) {
    return fminf(fmaxf(value, 0), 1);
}

static bool transmits(const tuff_material *m) {
    return m->transmission > 0 && !m->unlit;
}

static uint32_t flags_of(const tuff_material *m) {
    uint32_t class = CLASS_OPAQUE;
    if (m->alpha_mode == TUFF_ALPHA_BLEND || transmits(m))
        class = CLASS_LAYERED;
    else if (m->alpha_mode == TUFF_ALPHA_MASK)
        class = CLASS_MASKED;
    uint32_t sides = transmits(m) && m->thickness > 0 ? MATERIAL_VOLUME : m->double_sided ? MATERIAL_DOUBLE_SIDED : 0;
    bool emits = !m->unlit && (m->emissive[0] > 0 || m->emissive[1] > 0 || m->emissive[2] > 0);
    return class | sides | (emits ? MATERIAL_EMITS : 0) | (m->alpha_mode == TUFF_ALPHA_MASK ? MATERIAL_ALPHA_MASK : 0) |
           (m->alpha_mode == TUFF_ALPHA_BLEND ? MATERIAL_ALPHA_BLEND : 0) | (m->unlit ? MATERIAL_UNLIT : 0) |
           (m->specular_glossiness ? MATERIAL_SPECULAR_GLOSSINESS : 0);
}

static uint32_t features_of(const gpu_material *m) {
    bool has_sheen = m->sheen_color[0] + m->sheen_color[1] + m->sheen_color[2] > 0;
    bool refracts = m->transmission > 0 && (m->thickness > 0 || m->roughness > 0);
    return (m->map_mask ? FEATURE_MAPS : 0) | (m->clearcoat > 0 ? FEATURE_CLEARCOAT : 0) |
           (has_sheen ? FEATURE_SHEEN : 0) | (m->anisotropy > 0 ? FEATURE_ANISOTROPY : 0) |
           (m->iridescence > 0 ? FEATURE_IRIDESCENCE : 0) | (m->transmission > 0 ? FEATURE_TRANSMISSION : 0) |
           (refracts ? FEATURE_REFRACTION : 0) | (m->diffuse_transmission > 0 ? FEATURE_DIFFUSE_TRANSMISSION : 0) |
           (m->dispersion > 0 ? FEATURE_DISPERSION : 0);
}

static gpu_material factors_of(const tuff_material *m) {
    gpu_material gpu = {
        .flags = flags_of(m),
        .metallic = m->specular_glossiness ? 0 : saturate(m->metallic),
        .roughness = saturate(m->roughness),
        .alpha_cutoff = m->alpha_cutoff,
        .specular = saturate(m->specular),
        .ior = m->ior,
        .normal_scale = m->normal_scale,
        .occlusion_strength = saturate(m->occlusion_strength),
        .transmission = transmits(m) ? saturate(m->transmission) : 0,
        .thickness = fmaxf(m->thickness, 0),
        .sheen_roughness = saturate(m->sheen_roughness),
        .clearcoat = saturate(m->clearcoat),
        .clearcoat_roughness = saturate(m->clearcoat_roughness),
        .clearcoat_normal_scale = m->clearcoat_normal_scale,
        .anisotropy = saturate(m->anisotropy),
        .anisotropy_direction = {cosf(m->anisotropy_rotation), sinf(m->anisotropy_rotation)},
        .iridescence = saturate(m->iridescence),
        .iridescence_ior = fmaxf(m->iridescence_ior, 1),
        .iridescence_thickness_min = m->iridescence_thickness_min,
        .iridescence_thickness_max = m->iridescence_thickness_max,
        .dispersion = transmits(m) && m->thickness > 0 ? fmaxf(m->dispersion, 0) : 0,
        .diffuse_transmission = saturate(m->diffuse_transmission),
    };
    memcpy(gpu.base_color, m->base_color, sizeof gpu.base_color);
    for (size_t i = 0; i < 3; i++) {
        gpu.emissive[i] = m->unlit ? 0 : fmaxf(m->emissive[i], 0);
        gpu.specular_color[i] = fmaxf(m->specular_color[i], 0);
        gpu.diffuse_transmission_color[i] = saturate(m->diffuse_transmission_color[i]);
        gpu.sheen_color[i] = saturate(m->sheen_color[i]);
        if (m->attenuation_distance > 0)
            gpu.absorption[i] =
                fminf(-logf(fmaxf(saturate(m->attenuation_color[i]), 1e-30f)) / m->attenuation_distance, 1e30f);
    }
    return gpu;
}

// Tangents follow the normal map's coordinates, or those of the first other map that needs them.
static void choose_tangents(const tuff_material *material, const gpu_material *row, resident_material *out) {
    static const uint32_t tangent_maps[] = {MAP_NORMAL, MAP_CLEARCOAT_NORMAL, MAP_ANISOTROPY};
    const tuff_map *map = row->anisotropy > 0 ? &(const tuff_map){0} : NULL;
    for (size_t i = TUFF_COUNT(tangent_maps); i-- > 0;)
        if (row->map_mask >> tangent_maps[i] & 1) map = &material->maps[tangent_maps[i]];
    if (!map) return;

    // Offsets and even scaling turn no tangent, so materials that differ only in those can share a mesh's.
    const float *t = map->transformed ? map->transform : (const float[6]){1, 0, 0, 1, 0, 0};
    float size = fmaxf(hypotf(t[0], t[1]), 1e-30f);
    out->tangent_map = (tuff_map){.uv_set = map->uv_set, .transformed = true};
    out->tangent_key = map->uv_set;
    for (size_t i = 0; i < 4; i++) {
        uint32_t bits;
        out->tangent_map.transform[i] = t[i] / size + 0.0f;
        memcpy(&bits, &out->tangent_map.transform[i], sizeof bits);
        out->tangent_key = (out->tangent_key ^ out->tangent_key >> 15 ^ bits) * 0x9e3779b1u + 1;
    }
    out->tangent_key |= 1;
}

static void release_images(tuff_device *device, images *maps, const resident_material *material) {
    for (size_t i = 0; i < MAP_COUNT; i++) images_release(device, maps, material->image_ids[i]);
}

static bool have_same_coordinates(const gpu_map *a, const gpu_map *b) {
    bool agree = a->uv_set == b->uv_set;
    for (size_t i = 0; i < 3; i++) agree &= a->to_u[i] == b->to_u[i] && a->to_v[i] == b->to_v[i];
    return agree;
}

static bool moves_coordinates(const gpu_map *map) {
    return !have_same_coordinates(map, &(gpu_map){.to_u = {1, 0, 0}, .to_v = {0, 1, 0}});
}

static bool are_same(const gpu_map *a, const gpu_map *b) {
    return a->texture_index == b->texture_index && a->sampler_index == b->sampler_index && have_same_coordinates(a, b);
}

// The caller releases the images in `out`, also after a failure.
static tuff_status describe(const recorder *rec, images *maps, image_group *group, const tuff_material *material,
                            resident_material *out, gpu_material *row) {
    *row = factors_of(material);
    for (uint32_t i = 0; i < MAP_COUNT; i++) {
        const tuff_map *map = &material->maps[i];
        if (!map->image && !map->image_id) continue;
        tuff_encoding encoding = srgb_maps >> i & 1 ? TUFF_ENCODING_SRGB : TUFF_ENCODING_LINEAR;
        TUFF_TRY(images_acquire(rec->device, maps, group, map, encoding, &out->image_ids[i]));
        TUFF_TRY(images_describe_map(rec, maps, map, out->image_ids[i], &row->maps[i]));
        row->map_mask |= 1u << i;
        if (moves_coordinates(&row->maps[i])) row->flags |= MATERIAL_MOVES_MAPS;
    }
    if (out->image_ids[MAP_OCCLUSION] && are_same(&row->maps[MAP_OCCLUSION], &row->maps[MAP_METALLIC_ROUGHNESS]))
        row->flags |= MATERIAL_PACKS_OCCLUSION;
    choose_tangents(material, row, out);
    row->tangent_key = out->tangent_key;
    out->flags = row->flags;
    out->features = features_of(row);
    return TUFF_OK;
}

void materials_init(materials *set) {
    *set = (materials){POOL_OF(resident_material, "material"), TABLE_OF(gpu_material, "materials")};
}

void materials_free(tuff_device *device, materials *set) {
    table_free(device, &set->rows);
    pool_free(&set->items);
}

tuff_status materials_set(const recorder *rec, materials *set, images *maps, image_group *group,
                          const tuff_material *material, uint32_t id) {
    resident_material *old = material_at(set, id);
    resident_material next = {old->item, .elements = old->elements, .shares_images = old->shares_images};
    gpu_material row;
    tuff_status status = describe(rec, maps, group, material, &next, &row);
    release_images(rec->device, maps, status == TUFF_OK ? old : &next);
    TUFF_TRY(status);
    *old = next;
    row.id = id;
    *(gpu_material *)table_write(&set->rows, pool_index(id)) = row;
    return TUFF_OK;
}

tuff_status materials_add(const recorder *rec, materials *set, images *maps, image_group *group,
                          const tuff_material *material, uint32_t *id) {
    TUFF_TRY(table_grow(&set->rows, set->items.count + (set->items.free_indices.count == 0)));
    const resident_material *added = pool_add(&set->items);
    if (!added) return tuff_last_status();
    tuff_status status = materials_set(rec, set, maps, group, material, added->item.id);
    if (status == TUFF_OK)
        *id = added->item.id;
    else
        pool_remove(&set->items, added->item.id);
    return status;
}

void materials_remove(tuff_device *device, materials *set, images *maps, uint32_t id) {
    release_images(device, maps, material_at(set, id));
    pool_remove(&set->items, id);
}
