// Encoding an image in the format that its name asks for.
#include <stdlib.h>
#include <strings.h>

#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "base/sizes.h"
#include "io/build_options.h"
#include "io/encode/encoders.h"

typedef struct writer {
    const char *extension;
    tuff_image_format format;
    encode_fn *encode;
} writer;

static const writer WRITERS[] = {
    {"png", {"PNG", {[TUFF_PIXEL_U8] = true, [TUFF_PIXEL_U16] = true}, true, INT32_MAX}, png_encode},
    {"jpg", {"JPEG", {[TUFF_PIXEL_U8] = true}, false, 65500}, jpeg_encode},
    {"jpeg", {"JPEG", {[TUFF_PIXEL_U8] = true}, false, 65500}, jpeg_encode},
    {"webp", {"WebP", {[TUFF_PIXEL_U8] = true}, true, 16383}, IF_BUILT(TUFF_WITH_WEBP, webp_encode)},
    {"exr",
     {"EXR", {[TUFF_PIXEL_U32] = true, [TUFF_PIXEL_F32] = true}, true, 1 << 24},
     IF_BUILT(TUFF_WITH_OPENEXR, exr_encode)},
    {"npy", {"NPY", {true, true, true, true}, true, UINT32_MAX}, npy_encode},
};

static const writer *find_writer(const char *path) {
    for (size_t i = 0; path && i < TUFF_COUNT(WRITERS); i++) {
        if (strcasecmp(tuff_path_extension(path), WRITERS[i].extension) != 0) continue;
        if (WRITERS[i].encode) return &WRITERS[i];
        tuff_error_set(TUFF_ERROR_USAGE, "%s: this build of Tuff does not write %s", path, WRITERS[i].format.name);
        return NULL;
    }
    tuff_error_set(TUFF_ERROR_USAGE, "%s: an image's name must end in .png, .jpg, .jpeg, .webp, .exr or .npy",
                   path ? path : "NULL");
    return NULL;
}

const tuff_image_format *tuff_image_format_of(const char *path) {
    const writer *found = find_writer(path);
    return found ? &found->format : NULL;
}

static tuff_status check_image(const char *name, const writer *found, const tuff_image *image) {
    static const char *const type_names[] = {"8-bit", "16-bit", "32-bit integer", "floating-point"};
    if (!found) return TUFF_ERROR_USAGE;
    if (!image || !image->pixels || image->width == 0 || image->height == 0 || image->channels < 1 ||
        image->channels > 4 || image->type > TUFF_PIXEL_F32)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%s: the image needs pixels, a size, a type, and one to four channels",
                         name);
    if (!found->format.holds[image->type])
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%s: %s cannot hold %s values; .npy can", name, found->format.name,
                         type_names[image->type]);
    if (TUFF_MAX(image->width, image->height) > found->format.max_side)
        return TUFF_FAIL(TUFF_ERROR_LIMIT, "%s: %s holds at most %u pixels a side, not %ux%u", name, found->format.name,
                         found->format.max_side, image->width, image->height);
    return TUFF_OK;
}

tuff_status tuff_image_encode(const char *name, const tuff_image *image, const tuff_encode_desc *desc,
                              tuff_encoded_image *file) {
    if (!file) return TUFF_FAIL(TUFF_ERROR_USAGE, "tuff_image_encode: the file is NULL");
    file->size = 0;
    const writer *found = find_writer(name);
    TUFF_TRY(check_image(name, found, image));
    tuff_status status = found->encode(image, desc ? desc : &(tuff_encode_desc){0}, file);
    if (status == TUFF_OK) return TUFF_OK;
    file->size = 0;
    return TUFF_FAIL(status, "%s: %s", name, tuff_last_error());
}

void tuff_encoded_image_free(tuff_encoded_image *file) {
    if (!file) return;
    free(file->bytes);
    *file = (tuff_encoded_image){0};
}

tuff_status tuff_image_save(const char *path, const tuff_image *image) {
    const writer *found = find_writer(path);
    if (found && found->encode == npy_encode) { // its pixels need no copy
        TUFF_TRY(check_image(path, found, image));
        const tuff_ndarray array = npy_array_of(image);
        return tuff_ndarray_save(path, &array);
    }
    tuff_encoded_image file = {0};
    tuff_status status = tuff_image_encode(path, image, NULL, &file);
    if (status == TUFF_OK) status = tuff_os_file_write(path, &(tuff_bytes){file.bytes, file.size}, 1);
    tuff_encoded_image_free(&file);
    return status;
}
