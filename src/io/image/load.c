// Reading pictures and environments of any format.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "base/srgb.h"
#include "io/build_options.h"
#include "io/bytes.h"
#include "io/image/codecs.h"
#include "io/load_limits.h"

// The largest half float: what an infinite sun in an environment was before it overflowed.
static const float BRIGHTEST_HALF = 65504;

tuff_status decode_begin(const decode_request *request, uint64_t width, uint64_t height, tuff_pixel_type type,
                         tuff_image *image) {
    if (width == 0 || height == 0 || width > INT32_MAX || height > INT32_MAX)
        return TUFF_FAIL(TUFF_ERROR_DATA, "the image claims a size of %" PRIu64 "x%" PRIu64, width, height);
    TUFF_TRY(limit_check(width * height, request->limits->image_pixels, "pixels in one image", "image_pixels"));
    *image = (tuff_image){.width = (uint32_t)width, .height = (uint32_t)height, .channels = 4, .type = type};
    if (request->header_only) return TUFF_OK;
    image->pixels = request->needs_no_clearing ? malloc(tuff_image_size(image)) : calloc(tuff_image_size(image), 1);
    return image->pixels ? TUFF_OK : TUFF_FAIL_MEMORY("an image");
}

static bool is_webp(tuff_bytes bytes) {
    return bytes_start_with(bytes_after(bytes, 8), "WEBP");
}

// In either byte order, and as BigTIFF.
static bool is_tiff(tuff_bytes bytes) {
    uint32_t mark = bytes.size >= 4 ? read_u32(bytes.data) : 0;
    return mark == 0x002A4949 || mark == 0x2A004D4D || mark == 0x002B4949 || mark == 0x2B004D4D;
}

typedef struct image_reader {
    const char *name, *start;          // what its files start with
    bool (*matches)(tuff_bytes bytes); // a further condition; may be NULL
    bool is_hdr;                       // gives floats, and so serves only as an environment
    bool fills_all;                    // its decoder writes every pixel or fails
    decode_fn *decode;                 // NULL if the build leaves it out
    const char *option;                // the build option that decides
} image_reader;

static const image_reader READERS[] = {
    {"PNG", "\x89PNG", .fills_all = true, .decode = png_file_decode},
    {"JPEG", "\xFF\xD8\xFF", .fills_all = true, .decode = jpeg_file_decode},
    {"WebP", "RIFF", is_webp, .decode = IF_BUILT(TUFF_WITH_WEBP, webp_file_decode), .option = "TUFF_WITH_WEBP"},
    {"KTX2", "\xABKTX 20\xBB\r\n\x1A\n", .decode = ktx2_file_decode},
    {"DDS", "DDS ", .decode = dds_file_decode},
    {"TIFF", "", is_tiff, .decode = IF_BUILT(TUFF_WITH_TIFF, tiff_file_decode), .option = "TUFF_WITH_TIFF"},
    {"BMP", "BM", .decode = bmp_file_decode},
    {"Radiance", "#?", .is_hdr = true, .decode = hdr_file_decode},
    {"OpenEXR", "\x76\x2F\x31\x01", .is_hdr = true, .decode = IF_BUILT(TUFF_WITH_OPENEXR, exr_file_decode),
     .option = "TUFF_WITH_OPENEXR"},
    {"TGA", "", tga_is_plausible, .decode = tga_file_decode},
};

#define PICTURE_NAMES "PNG, JPEG, WebP, KTX2, DDS, TIFF, BMP or TGA"

static const image_reader *find_reader(tuff_bytes bytes) {
    for (const image_reader *reader = READERS; bytes.size > 0 && reader < READERS + TUFF_COUNT(READERS); reader++)
        if (bytes_start_with(bytes, reader->start) && (!reader->matches || reader->matches(bytes))) return reader;
    return NULL;
}

static tuff_status run_decoder(decode_fn *decode, tuff_bytes bytes, const decode_request *request, tuff_image *image) {
    *image = (tuff_image){0};
    tuff_status status = decode(bytes, request, image);
    if (status != TUFF_OK) tuff_image_free(image);
    return status;
}

tuff_status picture_decode(tuff_bytes bytes, const decode_request *request, tuff_image *image) {
    const image_reader *reader = find_reader(bytes);
    *image = (tuff_image){0};
    if (!reader || reader->is_hdr) return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "this is not a " PICTURE_NAMES " image");
    const decode_request own = {request->limits, request->header_only, .needs_no_clearing = reader->fills_all};
    return reader->decode ? run_decoder(reader->decode, bytes, &own, image)
                          : fail_not_built(reader->name, reader->option);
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
    const image_reader *reader = find_reader(bytes);
    if (!reader) return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "this is not a Radiance, OpenEXR, " PICTURE_NAMES " image");
    if (!reader->decode) return fail_not_built(reader->name, reader->option);
    TUFF_TRY(run_decoder(reader->is_hdr ? reader->decode : decode_picture_as_light, bytes, request, image));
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
