#include "io/textures.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "base/sizes.h"
#include "io/image/codecs.h"
#include "io/load_limits.h"
#include "scene/store.h"

#define LENIENT_HINT "; --lenient renders without this texture"

const tuff_image *textures_add(loader *load, const char *label, tuff_bytes bytes) {
    if (!loader_ok(load)) return NULL;
    texture added = {.label = tuff_os_format("%s", label), .bytes = bytes};
    if (added.label && TUFF_ARRAY_PUSH(&load->textures, added)) return &load->scene->images[load->scene->image_count++];
    free(added.label);
    loader_try(load, TUFF_ERROR_OUT_OF_MEMORY);
    return NULL;
}

const tuff_image *textures_add_file(loader *load, const char *label, input *file) {
    if (!file) {
        textures_report_missing(load, label);
        return NULL;
    }
    if (!file->image) file->image = textures_add(load, label, file->bytes);
    return file->image;
}

void textures_report_missing(loader *load, const char *label) {
    if (load->desc.lenient)
        loader_warn(load, "%s: %s; going without this texture", label, tuff_last_error());
    else
        LOADER_FAIL(load, tuff_last_status(), "%s: %s" LENIENT_HINT, label, tuff_last_error());
}

static tuff_status settle(const loader *load, texture *pending, tuff_status status) {
    if (status == TUFF_OK) return status;
    bool is_broken = status == TUFF_ERROR_DATA || status == TUFF_ERROR_UNSUPPORTED;
    if (!is_broken || !load->desc.lenient)
        return TUFF_FAIL(status, "%s: %s%s", pending->label, tuff_last_error(), is_broken ? LENIENT_HINT : "");
    pending->failure = tuff_os_format("%s", tuff_last_error());
    return pending->failure ? TUFF_OK : TUFF_ERROR_OUT_OF_MEMORY;
}

static tuff_status decode_job(void *context, size_t index) {
    const loader *load = context;
    texture *pending = &load->textures.items[index];
    tuff_image *image = &load->scene->images[index];
    if (pending->failure) return TUFF_OK;
    tuff_status status = picture_decode(pending->bytes, &(decode_request){.limits = &load->desc.limits}, image);
    return settle(load, pending, status == TUFF_OK ? tuff_scene_adopt(load->scene, image->pixels) : status);
}

tuff_status textures_decode(const loader *load) {
    uint64_t pixels = 0;
    for (size_t i = 0; i < load->textures.count; i++) {
        texture *pending = &load->textures.items[i];
        tuff_image header;
        decode_request measure = {.limits = &load->desc.limits, .header_only = true};
        TUFF_TRY(settle(load, pending, picture_decode(pending->bytes, &measure, &header)));
        pixels = tuff_size_add(pixels, (uint64_t)header.width * header.height);
    }
    TUFF_TRY(limit_check(pixels, load->desc.limits.pixels, "pixels in its images", "pixels"));
    return tuff_parallel_for(load->textures.count, load->desc.threads, decode_job, (void *)load);
}

void textures_drop_broken(loader *load) {
    tuff_scene *scene = load->scene;
    const tuff_image **moved = loader_scratch(load, scene->image_count, sizeof(const tuff_image *));
    if (!moved) return;
    scene->image_count = 0;
    for (size_t i = 0; i < load->textures.count; i++) {
        const texture *pending = &load->textures.items[i];
        if (pending->failure) {
            tuff_error_set(TUFF_ERROR_DATA, "%s", pending->failure);
            textures_report_missing(load, pending->label);
        } else {
            scene->images[scene->image_count] = scene->images[i];
            moved[i] = &scene->images[scene->image_count++];
        }
    }
    for (uint32_t i = 0; i < scene->material_count; i++)
        for (tuff_map *map = scene->materials[i].maps; map < scene->materials[i].maps + TUFF_MAP_COUNT; map++)
            if (map->image) map->image = moved[map->image - scene->images];
}
