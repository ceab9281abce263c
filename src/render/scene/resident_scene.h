// The whole scene on the GPU.
#ifndef TUFF_RENDER_SCENE_RESIDENT_SCENE_H
#define TUFF_RENDER_SCENE_RESIDENT_SCENE_H

#include "render/scene/instances.h"
#include "render/scene/lights.h"
#include "render/scene/materials.h"

// All zero is an empty scene.
typedef struct resident_scene {
    geometry meshes;
    materials materials;
    instances instances;
    lights lights;
} resident_scene;

// Checks and uploads. After a failure there is nothing to free.
tuff_status resident_scene_create(recorder *rec, const tuff_scene *scene, resident_scene *out);
void resident_scene_free(tuff_device *device, resident_scene *scene);

// Sends what has changed since the last call.
tuff_status resident_scene_commit(recorder *rec, resident_scene *scene);

gpu_scene resident_scene_tables(const resident_scene *scene);

#endif
