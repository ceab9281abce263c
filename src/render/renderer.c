// Creating a renderer and changing its scene.
#include "render/renderer.h"

#include <stdlib.h>

#include "base/error.h"

tuff_renderer *tuff_renderer_create(tuff_device *device, const tuff_renderer_desc *desc) {
    if (!device) {
        tuff_error_set(TUFF_ERROR_USAGE, "tuff_renderer_create: the device is NULL");
        return NULL;
    }
    tuff_renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) {
        tuff_error_set(TUFF_ERROR_OUT_OF_MEMORY, "tuff_renderer_create: out of host memory");
        return NULL;
    }
    if (desc) renderer->desc = *desc;
    renderer->rec.device = device;
    return renderer;
}

void tuff_renderer_destroy(tuff_renderer *renderer) {
    if (!renderer) return;
    tuff_device *device = renderer->rec.device;
    custom_denoiser_free(device, &renderer->guides);
    oidn_free(device, renderer->denoiser);
    tuff_free(device, renderer->sky.sums);
    traced_scene_free(device, &renderer->traced);
    forward_targets_free(device, &renderer->forward);
    shadow_cache_free(&renderer->shadows);
    depth_pyramid_free(device, &renderer->pyramid);
    ring_free(device, &renderer->ring);
    environment_free(device, &renderer->environment);
    resident_scene_free(device, &renderer->scene);
    recorder_free(&renderer->rec);
    free(renderer->views.items);
    free(renderer->slices.items);
    free(renderer->offsets.items);
    free(renderer);
}

static tuff_status check_given(const char *call, const tuff_renderer *renderer, bool has_argument) {
    if (renderer && has_argument) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_USAGE, "%s: %s is NULL", call, renderer ? "an argument" : "the renderer");
}

static tuff_status finish_change(const char *call, tuff_renderer *renderer, tuff_status status, bool changes_shapes) {
    if (status != TUFF_OK) return TUFF_FAIL(status, "%s: %s", call, tuff_last_error());
    renderer->revision++;
    renderer->shape_revision += changes_shapes;
    return TUFF_OK;
}

tuff_status tuff_renderer_set_scene(tuff_renderer *renderer, const tuff_scene *scene) {
    TUFF_TRY(check_given(__func__, renderer, scene));
    resident_scene next;
    TUFF_TRY(finish_change(__func__, renderer, resident_scene_create(&renderer->rec, scene, &next), true));
    traced_scene_free(renderer->rec.device, &renderer->traced);
    resident_scene_free(renderer->rec.device, &renderer->scene);
    renderer->scene = next;
    renderer->history.frames = 0;
    return TUFF_OK;
}

tuff_status tuff_renderer_set_instances(tuff_renderer *renderer, uint32_t first, uint32_t count,
                                        const tuff_instance *sources) {
    TUFF_TRY(check_given(__func__, renderer, sources || count == 0));
    resident_scene *scene = &renderer->scene;
    if (first > scene->instances.placed.count)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%s: instance %u would leave a gap after the scene's %zu", __func__, first,
                         scene->instances.placed.count);
    renderer->traced.is_current = false;
    tuff_status status = instances_set(renderer->rec.device, &scene->instances, &scene->meshes, first, count, sources);
    return finish_change(__func__, renderer, status, true);
}

tuff_status tuff_renderer_remove_instance(tuff_renderer *renderer, uint32_t index) {
    TUFF_TRY(check_given(__func__, renderer, true));
    renderer->traced.is_current = false;
    return finish_change(__func__, renderer, instances_hide(&renderer->scene.instances, index), true);
}

tuff_status tuff_renderer_set_material(tuff_renderer *renderer, uint32_t index, const tuff_material *material) {
    TUFF_TRY(check_given(__func__, renderer, material));
    materials *set = &renderer->scene.materials;
    if (index >= set->count)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%s: there is no material %u; the scene has %u", __func__, index,
                         set->count);
    renderer->traced.is_current = false;
    uint32_t old_flags = set->items[index].flags;
    tuff_status status = tuff_material_check(material);
    if (status == TUFF_OK) status = materials_set(&renderer->rec, set, index, material);
    return finish_change(__func__, renderer, status, (old_flags & set->items[index].flags & CLASS_OPAQUE) == 0);
}

// A light that moved gets other shadow slices, which the cache notices by itself.
tuff_status tuff_renderer_set_lights(tuff_renderer *renderer, const tuff_light *sources, uint32_t count) {
    TUFF_TRY(check_given(__func__, renderer, sources || count == 0));
    return finish_change(__func__, renderer, lights_set(&renderer->scene.lights, sources, count), false);
}

tuff_status tuff_renderer_set_environment(tuff_renderer *renderer, const tuff_environment *source) {
    TUFF_TRY(check_given(__func__, renderer, source));
    renderer->sky.is_current = false;
    return finish_change(__func__, renderer, environment_set(&renderer->rec, &renderer->environment, source), false);
}
