// Writing PNG. libpng would spend most of its time in zlib, so the few chunks are framed here.
#include <isa-l/crc.h>
#include <png.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "io/encode/encoders.h"

enum { SIGNATURE_SIZE = 8, CHUNK_PREFIX = 8, CHUNK_OVERHEAD = 12, HEADER_SIZE = 13 };

typedef uint8_t byte_vector __attribute__((vector_size(32)));
typedef uint16_t pair_vector __attribute__((vector_size(32)));

// Up to a vector's bytes. PNG is big-endian, and subtracts each byte by itself.
static inline void subtract(const uint8_t *row, const uint8_t *above, size_t size, bool is_wide, uint8_t *out) {
    byte_vector own = {0}, other = {0};
    memcpy(&own, row, size);
    memcpy(&other, above, size);
    pair_vector pairs = (pair_vector)(own - other);
    if (is_wide) pairs = pairs << 8 | pairs >> 8;
    memcpy(out, &pairs, size);
}

// The Up filter for every row: nearly as small as choosing a filter for each, and it vectorises.
static void filter_rows(const tuff_image *image, size_t row_size, const uint8_t *zero_row, uint8_t *out) {
    const uint8_t *above = zero_row, *row = image->pixels, *end = row + row_size * image->height;
    bool is_wide = image->type == TUFF_PIXEL_U16;
    for (; row < end; above = row, row += row_size, out += row_size) {
        *out++ = PNG_FILTER_VALUE_UP;
        size_t x = 0;
        for (; x + sizeof(byte_vector) <= row_size; x += sizeof(byte_vector))
            subtract(row + x, above + x, sizeof(byte_vector), is_wide, out + x);
        subtract(row + x, above + x, row_size - x, is_wide, out + x);
    }
}

FOR_NEWER_CPUS static void filter_rows_newer(const tuff_image *image, size_t row_size, const uint8_t *zero_row,
                                             uint8_t *out) {
    filter_rows(image, row_size, zero_row, out);
}

// Frames the `size` bytes that already lie past the chunk's prefix, and gives the chunk's end.
static uint8_t *frame_chunk(uint8_t *chunk, const char *type, size_t size) {
    png_save_uint_32(chunk, (uint32_t)size);
    memcpy(chunk + 4, type, 4);
    png_save_uint_32(chunk + CHUNK_PREFIX + size, crc32_gzip_refl(0, chunk + 4, size + 4));
    return chunk + size + CHUNK_OVERHEAD;
}

static uint8_t *write_header(const tuff_image *image, uint8_t *file) {
    static const uint8_t signature[SIGNATURE_SIZE] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
    static const uint8_t color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                          PNG_COLOR_TYPE_RGB_ALPHA};
    memcpy(file, signature, sizeof signature);
    uint8_t *chunk = file + sizeof signature, *fields = chunk + CHUNK_PREFIX;
    memset(fields, 0, HEADER_SIZE);
    png_save_uint_32(fields, image->width);
    png_save_uint_32(fields + 4, image->height);
    fields[8] = image->type == TUFF_PIXEL_U16 ? 16 : 8;
    fields[9] = color_types[image->channels - 1];
    return frame_chunk(chunk, "IHDR", HEADER_SIZE);
}

static tuff_status write_chunks(const tuff_image *image, const uint8_t *filtered, size_t filtered_size,
                                tuff_encoded_image *file) {
    enum { DATA_CHUNK = SIGNATURE_SIZE + CHUNK_OVERHEAD + HEADER_SIZE };
    file->size = DATA_CHUNK + CHUNK_PREFIX;
    TUFF_TRY(zlib_append(file, filtered, filtered_size, (size_t)image->channels * tuff_pixel_size(image->type)));
    size_t size = file->size - DATA_CHUNK - CHUNK_PREFIX;
    if (size > PNG_UINT_31_MAX) return TUFF_FAIL(TUFF_ERROR_LIMIT, "the PNG would pass 2 GiB; .npy has no such limit");
    if (!encoded_reserve(file, file->size + (size_t)2 * CHUNK_OVERHEAD)) return TUFF_ERROR_OUT_OF_MEMORY;
    uint8_t *end = frame_chunk(frame_chunk(write_header(image, file->bytes), "IDAT", size), "IEND", 0);
    file->size = (size_t)(end - file->bytes);
    return TUFF_OK;
}

tuff_status png_encode(const tuff_image *image, const tuff_encode_desc *desc, tuff_encoded_image *file) {
    (void)desc;
    size_t row_size = tuff_image_size(image) / image->height, filtered_size = (row_size + 1) * image->height;
    uint8_t *filtered = malloc(filtered_size + row_size);
    if (!filtered) return TUFF_FAIL_MEMORY("a PNG");
    const uint8_t *zero_row = memset(filtered + filtered_size, 0, row_size);
    if (is_newer_cpu())
        filter_rows_newer(image, row_size, zero_row, filtered);
    else
        filter_rows(image, row_size, zero_row, filtered);
    tuff_status status = write_chunks(image, filtered, filtered_size, file);
    free(filtered);
    return status;
}
