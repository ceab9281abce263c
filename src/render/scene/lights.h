// A scene's punctual lights on the GPU.
#ifndef TUFF_RENDER_SCENE_LIGHTS_H
#define TUFF_RENDER_SCENE_LIGHTS_H

#include <tuff/scene.h>

#include "render/shared/scene.h"
#include "scene/math3d.h"

// Lights that give no light are left out.
typedef struct lights {
    tuff_light *sources;
    gpu_light *rows;
    uint32_t count, directional_count, local_face_count;
    tuff_memory table;
    bool is_uploaded;
    vec3d origin; // that the table was made for
} lights;

// Checks and copies. A failure changes nothing.
tuff_status lights_set(lights *set, const tuff_light *sources, uint32_t count);
tuff_status lights_commit(tuff_device *device, lights *set, vec3d origin);
void lights_free(tuff_device *device, lights *set);

#endif
