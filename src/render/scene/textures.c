#include "render/scene/textures.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

enum { ANISOTROPY = 16 };

float srgb_to_linear(float encoded) {
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}

tuff_status textures_create(const tuff_scene *scene, map_textures *out) {
    *out = (map_textures){.images = scene->images,
                          .textures = calloc(2 * (size_t)scene->image_count + 1, sizeof(tuff_texture))};
    if (!out->textures) return TUFF_FAIL_MEMORY("the scene's textures");
    out->image_count = scene->image_count;
    return TUFF_OK;
}

void textures_free(tuff_device *device, map_textures *textures) {
    for (size_t i = 0; i < 2 * (size_t)textures->image_count; i++) tuff_texture_destroy(device, textures->textures[i]);
    for (size_t i = 0; i < MAP_SAMPLER_COUNT; i++) tuff_sampler_destroy(device, textures->samplers[i]);
    free(textures->textures);
    free(textures->lacking_mips.items);
}

// No 16-bit format decodes sRGB, and filtering must come after decoding.
static tuff_status upload_decoded(tuff_device *device, tuff_texture texture, const tuff_image *image) {
    size_t count = (size_t)image->width * image->height * 4;
    uint16_t *decoded = malloc((count + UINT16_MAX + 1) * sizeof *decoded);
    if (!decoded) return TUFF_FAIL_MEMORY("a 16-bit texture");
    uint16_t *table = decoded + count;
    for (uint32_t i = 0; i <= UINT16_MAX; i++)
        table[i] = (uint16_t)lroundf(srgb_to_linear((float)i / UINT16_MAX) * UINT16_MAX);
    const uint16_t *encoded = image->pixels;
    for (size_t i = 0; i < count; i++) decoded[i] = i % 4 == 3 ? encoded[i] : table[encoded[i]];
    tuff_status status = tuff_upload_texture(device, &(tuff_texture_region){.texture = texture}, decoded, 0).status;
    free(decoded);
    return status;
}

static tuff_status make_texture(tuff_device *device, map_textures *textures, size_t index, bool is_srgb) {
    size_t place = 2 * index + is_srgb;
    if (textures->textures[place].id) return TUFF_OK;
    const tuff_image *image = &textures->images[index];
    uint32_t limit = tuff_device_info(device)->limits.texture_size;
    if (image->width > limit || image->height > limit)
        return TUFF_FAIL(TUFF_ERROR_LIMIT, "image %zu has %ux%u pixels; this device allows a side of %u", index,
                         image->width, image->height, limit);
    if (!TUFF_ARRAY_RESERVE(&textures->lacking_mips, textures->lacking_mips.count + 1)) return TUFF_ERROR_OUT_OF_MEMORY;

    bool is_wide = image->type == TUFF_PIXEL_U16;
    tuff_format narrow = is_srgb ? TUFF_FORMAT_RGBA8_SRGB : TUFF_FORMAT_RGBA8_UNORM;
    tuff_texture texture =
        tuff_texture_create(device, &(tuff_texture_desc){.name = "material map",
                                                         .format = is_wide ? TUFF_FORMAT_RGBA16_UNORM : narrow,
                                                         .width = image->width,
                                                         .height = image->height,
                                                         .mips = TUFF_ALL_MIPS});
    if (!texture.id) return tuff_last_status();
    tuff_status status =
        is_wide && is_srgb
            ? upload_decoded(device, texture, image)
            : tuff_upload_texture(device, &(tuff_texture_region){.texture = texture}, image->pixels, 0).status;
    if (status != TUFF_OK) {
        tuff_texture_destroy(device, texture);
        return status;
    }
    textures->textures[place] = texture;
    textures->lacking_mips.items[textures->lacking_mips.count++] = place;
    return TUFF_OK;
}

static tuff_sampler sampler_for(tuff_device *device, map_textures *textures, const tuff_map *map) {
    static const tuff_wrap wraps[] = {
        [TUFF_MAP_REPEAT] = TUFF_WRAP_REPEAT, [TUFF_MAP_CLAMP] = TUFF_WRAP_CLAMP, [TUFF_MAP_MIRROR] = TUFF_WRAP_MIRROR};
    static const tuff_mip_filter mips[] = {[TUFF_MAP_MIPS_LINEAR] = TUFF_MIP_LINEAR,
                                           [TUFF_MAP_MIPS_NEAREST] = TUFF_MIP_NEAREST,
                                           [TUFF_MAP_MIPS_NONE] = TUFF_MIP_NONE};
    size_t index =
        (((map->wrap_u * 3 + map->wrap_v) * 3 + map->mips) * 2 + map->magnify_nearest) * 2 + map->minify_nearest;
    tuff_sampler *sampler = &textures->samplers[index];
    // Anisotropic filtering would blend the texels that a nearest filter is there to keep apart.
    bool is_smooth = !map->magnify_nearest && !map->minify_nearest && map->mips != TUFF_MAP_MIPS_NONE;
    if (!sampler->id)
        *sampler =
            tuff_sampler_create(device, &(tuff_sampler_desc){
                                            .name = "material map",
                                            .magnify = map->magnify_nearest ? TUFF_FILTER_NEAREST : TUFF_FILTER_LINEAR,
                                            .minify = map->minify_nearest ? TUFF_FILTER_NEAREST : TUFF_FILTER_LINEAR,
                                            .mip = mips[map->mips],
                                            .wrap_u = wraps[map->wrap_u],
                                            .wrap_v = wraps[map->wrap_v],
                                            .anisotropy = is_smooth ? ANISOTROPY : 0,
                                        });
    return *sampler;
}

tuff_status textures_describe_map(tuff_device *device, map_textures *textures, const tuff_map *map, bool is_srgb,
                                  gpu_map *out) {
    uintptr_t offset = (uintptr_t)map->image - (uintptr_t)textures->images;
    size_t index = offset / sizeof(tuff_image);
    if (index >= textures->image_count || offset % sizeof(tuff_image) != 0)
        return TUFF_FAIL(TUFF_ERROR_USAGE,
                         "a map's image is not one of the scene's; add it to the scene and set that again");
    TUFF_TRY(make_texture(device, textures, index, is_srgb));
    tuff_sampler sampler = sampler_for(device, textures, map);
    if (!sampler.id) return tuff_last_status();

    const float *t = map->transformed ? map->transform : (const float[6]){1, 0, 0, 1, 0, 0};
    *out = (gpu_map){.texture_index = tuff_texture_index(device, textures->textures[2 * index + is_srgb]),
                     .sampler_index = tuff_sampler_index(device, sampler),
                     .uv_set = map->uv_set,
                     .to_u = {t[0], t[2], t[4]},
                     .to_v = {t[1], t[3], t[5]}};
    return TUFF_OK;
}

tuff_status textures_finish(recorder *rec, map_textures *textures) {
    if (textures->lacking_mips.count == 0) return TUFF_OK;
    recorder_begin(rec);
    for (size_t i = 0; i < textures->lacking_mips.count; i++)
        tuff_cmd_generate_mips(rec->cmd, textures->textures[textures->lacking_mips.items[i]]);
    TUFF_TRY(recorder_submit(rec, NULL));
    textures->lacking_mips.count = 0;
    return TUFF_OK;
}
