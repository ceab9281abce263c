// The textures and samplers that a scene's maps use, made when a material first needs them.
#ifndef TUFF_RENDER_SCENE_TEXTURES_H
#define TUFF_RENDER_SCENE_TEXTURES_H

#include <tuff/scene.h>

#include "render/recorder.h"
#include "render/shared/scene.h"

// Three wraps each way, two filters each way, and three ways to use mips.
enum { MAP_SAMPLER_COUNT = 3 * 3 * 2 * 2 * 3 };

typedef struct map_textures {
    const tuff_image *images; // the caller's
    uint32_t image_count;
    tuff_texture *textures; // two an image: linear, then sRGB
    TUFF_ARRAY(size_t) lacking_mips;
    tuff_sampler samplers[MAP_SAMPLER_COUNT];
} map_textures;

tuff_status textures_create(const tuff_scene *scene, map_textures *out);
void textures_free(tuff_device *device, map_textures *textures);

tuff_status textures_describe_map(tuff_device *device, map_textures *textures, const tuff_map *map, bool is_srgb,
                                  gpu_map *out);

// Fills the mips of the textures that were made since the last call.
tuff_status textures_finish(recorder *rec, map_textures *textures);

float srgb_to_linear(float encoded);

#endif
