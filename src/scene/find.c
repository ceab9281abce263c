#include "scene/find.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "scene/rig.h"

enum { LISTED_CHOICES = 20 };

static bool find_name(const char *key, const void *list, uint32_t count, tuff_name_fn *name_of, uint32_t *index) {
    for (uint32_t i = 0; i < count; i++) {
        const char *name = name_of(list, i);
        if (name && strcmp(name, key) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}

tuff_status tuff_find_by_key(const char *kind, const char *key, const void *list, uint32_t count, tuff_name_fn *name_of,
                             uint32_t *index) {
    if (!key || !index)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "finding the %s needs a key and a place for its index", kind);
    if (find_name(key, list, count, name_of, index)) return TUFF_OK;
    unsigned long long number = strtoull(key, NULL, 10);
    if (key[0] && key[strspn(key, "0123456789")] == 0 && number < count) {
        *index = (uint32_t)number;
        return TUFF_OK;
    }
    tuff_error_set(TUFF_ERROR_DATA, "there is no %s \"%.200s\"; the model has%s", kind, key, count ? "" : " none");
    for (uint32_t i = 0; i < TUFF_MIN(count, LISTED_CHOICES); i++) {
        const char *name = name_of(list, i);
        tuff_error_set(TUFF_ERROR_DATA, "%s%s %u (%.100s)", tuff_last_error(), i ? "," : "", i,
                       name ? name : "unnamed");
    }
    if (count > LISTED_CHOICES)
        tuff_error_set(TUFF_ERROR_DATA, "%s and %u more", tuff_last_error(), count - LISTED_CHOICES);
    return TUFF_ERROR_DATA;
}

static const char *animation_name(const void *scene, uint32_t index) {
    return tuff_scene_animation(scene, index).name;
}

static const char *camera_name(const void *scene, uint32_t index) {
    return ((const tuff_scene *)scene)->cameras[index].name;
}

static const char *camera_node_name(const void *scene, uint32_t index) {
    const tuff_rig *rig = ((const tuff_scene *)scene)->rig;
    bool placed = rig && index < rig->camera_count && rig->camera_nodes[index] != TUFF_NONE;
    return placed ? rig->nodes[rig->camera_nodes[index]].name : NULL;
}

tuff_status tuff_scene_find_animation(const tuff_scene *scene, const char *key, uint32_t *index) {
    return tuff_find_by_key("animation", key, scene, tuff_scene_animation_count(scene), animation_name, index);
}

// Editors show the name of a camera's node, so that is what people often type.
tuff_status tuff_scene_find_camera(const tuff_scene *scene, const char *key, uint32_t *index) {
    uint32_t count = scene ? scene->camera_count : 0;
    if (key && index &&
        (find_name(key, scene, count, camera_name, index) || find_name(key, scene, count, camera_node_name, index)))
        return TUFF_OK;
    return tuff_find_by_key("camera", key, scene, count, camera_name, index);
}
