#include "render/scene/resident_scene.h"

#include "base/error.h"

static tuff_status upload(recorder *rec, const tuff_scene *scene, resident_scene *out) {
    TUFF_TRY(tuff_scene_check(scene));
    TUFF_TRY(lights_set(&out->lights, scene->lights, scene->light_count));
    TUFF_TRY(geometry_create(rec->device, scene, &out->meshes));
    TUFF_TRY(materials_create(rec, scene, &out->meshes, &out->materials));
    TUFF_TRY(instances_set(rec->device, &out->instances, &out->meshes, 0, scene->instance_count, scene->instances));
    return resident_scene_commit(rec, out);
}

tuff_status resident_scene_create(recorder *rec, const tuff_scene *scene, resident_scene *out) {
    *out = (resident_scene){0};
    tuff_status status = upload(rec, scene, out);
    if (status != TUFF_OK) resident_scene_free(rec->device, out);
    return status;
}

void resident_scene_free(tuff_device *device, resident_scene *scene) {
    lights_free(device, &scene->lights);
    instances_free(device, &scene->instances);
    materials_free(device, &scene->materials);
    geometry_free(device, &scene->meshes);
}

tuff_status resident_scene_commit(recorder *rec, resident_scene *scene) {
    TUFF_TRY(instances_commit(rec, &scene->instances, &scene->meshes));
    return lights_commit(rec->device, &scene->lights, scene->instances.origin);
}

gpu_scene resident_scene_tables(const resident_scene *scene) {
    return (gpu_scene){scene->instances.layout.table.gpu, scene->instances.table.gpu, scene->materials.table.gpu};
}
