// Reading pictures and environments of any format.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "io/bytes.h"
#include "io/image/codecs.h"
#include "io/load_limits.h"
#include "io/srgb.h"

// The largest half float: what an infinite sun in an environment was before it overflowed.
static const float BRIGHTEST_HALF = 65504;

tuff_status decode_begin(const decode_request *request, uint64_t width, uint64_t height, tuff_pixel_type type,
                         tuff_image *image) {
    if (width == 0 || height == 0 || width > INT32_MAX || height > INT32_MAX)
        return TUFF_FAIL(TUFF_ERROR_DATA, "the image claims a size of %" PRIu64 "x%" PRIu64, width, height);
    TUFF_TRY(limit_check(width * height, request->limits->image_pixels, "pixels in one image", "image-pixels"));
    *image = (tuff_image){.width = (uint32_t)width, .height = (uint32_t)height, .channels = 4, .type = type};
    if (request->header_only) return TUFF_OK;
    image->pixels = calloc(tuff_image_size(image), 1);
    return image->pixels ? TUFF_OK : TUFF_FAIL_MEMORY("an image");
}

static tuff_status run_decoder(decode_fn *decode, tuff_bytes bytes, const decode_request *request, tuff_image *image) {
    *image = (tuff_image){0};
    tuff_status status = decode(bytes, request, image);
    if (status != TUFF_OK) tuff_image_free(image);
    return status;
}

static decode_fn *picture_decoder(tuff_bytes bytes) {
    if (bytes_start_with(bytes, "\x89PNG")) return png_file_decode;
    if (bytes_start_with(bytes, "\xFF\xD8\xFF")) return jpeg_file_decode;
    if (bytes_start_with(bytes, "RIFF") && bytes_start_with(bytes_after(bytes, 8), "WEBP")) return webp_file_decode;
    return NULL;
}

tuff_status picture_decode(tuff_bytes bytes, const decode_request *request, tuff_image *image) {
    decode_fn *decode = picture_decoder(bytes);
    if (decode) return run_decoder(decode, bytes, request, image);
    *image = (tuff_image){0};
    return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "this is not a PNG, JPEG or WebP image");
}

static tuff_status decode_picture_as_light(tuff_bytes bytes, const decode_request *request, tuff_image *image) {
    tuff_image picture;
    TUFF_TRY(picture_decode(bytes, request, &picture));
    bool is_deep = picture.type == TUFF_PIXEL_U16;
    size_t largest = is_deep ? UINT16_MAX : UINT8_MAX;
    float *linear = calloc(largest + 1, sizeof *linear);
    tuff_status status = linear ? decode_begin(request, picture.width, picture.height, TUFF_PIXEL_F32, image)
                                : TUFF_FAIL_MEMORY("an image");
    if (status == TUFF_OK) {
        float *light = image->pixels;
        for (size_t i = 0; i <= largest; i++) linear[i] = srgb_to_linear((double)i / (double)largest);
        for (size_t i = 0; i < 4 * (size_t)picture.width * picture.height; i++)
            light[i] = linear[is_deep ? ((const uint16_t *)picture.pixels)[i] : ((const uint8_t *)picture.pixels)[i]];
    }
    free(linear);
    tuff_image_free(&picture);
    return status;
}

static tuff_status environment_decode(tuff_bytes bytes, const decode_request *request, tuff_image *image) {
    decode_fn *decode = picture_decoder(bytes) ? decode_picture_as_light : NULL;
    if (bytes_start_with(bytes, "#?")) decode = hdr_file_decode;
    if (bytes_start_with(bytes, "\x76\x2F\x31\x01")) decode = exr_file_decode;
    if (!decode) return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "this is not a Radiance, OpenEXR, PNG, JPEG or WebP image");
    TUFF_TRY(run_decoder(decode, bytes, request, image));
    float *light = image->pixels;
    for (size_t i = 0; i < 4 * (size_t)image->width * image->height; i++) {
        float value = light[i] > 0 ? light[i] : 0; // also for a NaN
        light[i] = i % 4 == 3 ? 1 : isinf(value) ? BRIGHTEST_HALF : value;
    }
    return TUFF_OK;
}

static tuff_status load_memory(decode_fn *decode, tuff_bytes bytes, const tuff_load_desc *desc, tuff_image *image) {
    if (!image || (!bytes.data && bytes.size > 0))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "loading an image needs bytes and a result");
    *image = (tuff_image){0};
    TUFF_TRY(limit_check_size(bytes.size, desc));
    tuff_load_desc resolved = load_desc_resolve(desc);
    return decode(bytes, &(decode_request){.limits = &resolved.limits}, image);
}

static tuff_status load_file(decode_fn *decode, const char *path, const tuff_load_desc *desc, tuff_image *image) {
    void *bytes;
    size_t size;
    if (image) *image = (tuff_image){0};
    TUFF_TRY(limit_read_file(path, desc, 0, &bytes, &size));
    tuff_status status = load_memory(decode, (tuff_bytes){bytes, size}, desc, image);
    free(bytes);
    return status == TUFF_OK ? status : TUFF_FAIL(status, "%s: %s", path, tuff_last_error());
}

tuff_status tuff_image_load(const char *path, const tuff_load_desc *desc, tuff_image *image) {
    return load_file(picture_decode, path, desc, image);
}

tuff_status tuff_image_load_memory(const void *bytes, size_t size, const tuff_load_desc *desc, tuff_image *image) {
    return load_memory(picture_decode, (tuff_bytes){bytes, size}, desc, image);
}

tuff_status tuff_environment_load(const char *path, const tuff_load_desc *desc, tuff_image *image) {
    return load_file(environment_decode, path, desc, image);
}

tuff_status tuff_environment_load_memory(const void *bytes, size_t size, const tuff_load_desc *desc,
                                         tuff_image *image) {
    return load_memory(environment_decode, (tuff_bytes){bytes, size}, desc, image);
}

void tuff_image_free(tuff_image *image) {
    if (!image) return;
    free(image->pixels);
    *image = (tuff_image){0};
}
