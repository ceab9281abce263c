// The environment's image and what is baked from it.
#ifndef TUFF_RENDER_ENVIRONMENT_H
#define TUFF_RENDER_ENVIRONMENT_H

#include <tuff/render.h>

#include "render/recorder.h"
#include "render/shared/passes.h"

typedef struct baked_environment {
    gpu_environment gpu;
    tuff_memory pixels;
    tuff_texture specular, diffuse;
} baked_environment;

// All zero is the studio, which is baked only if it is used.
typedef struct environment {
    baked_environment baked;
    bool is_baked;
    tuff_texture albedo_table;
    tuff_sampler sampler;
} environment;

void environment_free(tuff_device *device, environment *env);

// A failure changes nothing.
tuff_status environment_set(recorder *rec, environment *env, const tuff_environment *source);

// Bakes whatever is still missing, and describes the environment turned by `rotation` degrees.
tuff_status environment_prepare(recorder *rec, environment *env, float rotation, gpu_environment *out);

// Paints the built-in studio. The caller frees the pixels.
tuff_status studio_paint(tuff_image *image);

#endif
