// A scene's materials on the GPU.
#ifndef TUFF_RENDER_SCENE_MATERIALS_H
#define TUFF_RENDER_SCENE_MATERIALS_H

#include "render/scene/geometry.h"
#include "render/scene/textures.h"

typedef struct resident_material {
    uint32_t flags, features;
    bool emits;
    bool is_used, is_on_lines; // by some primitive; by some line or point
} resident_material;

typedef struct materials {
    resident_material *items;
    uint32_t count;
    tuff_memory table;
    map_textures textures;
    // Over the materials in use.
    uint32_t classes, opaque_features, layered_features;
    bool has_blending;
} materials;

static inline uint32_t materials_features(const materials *set) {
    return set->opaque_features | set->layered_features;
}

// `scene` has been checked. Call materials_free after a failure too.
tuff_status materials_create(recorder *rec, const tuff_scene *scene, const geometry *meshes, materials *out);
void materials_free(tuff_device *device, materials *set);

// `material` has been checked.
tuff_status materials_set(recorder *rec, materials *set, uint32_t index, const tuff_material *material);

#endif
