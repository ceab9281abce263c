// Radiance's .hdr: a text header, then pixels of three mantissas and a shared exponent, usually run-length coded.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "io/bytes.h"
#include "io/image/codecs.h"

enum {
    EXPONENT_BIAS = 128 + 8,
    MIN_CODED_WIDTH = 8,
    MAX_CODED_WIDTH = 0x7FFF,
    RUN_FLAG = 128,
    MAX_PIXELS_A_BYTE = 16, // a run of 127 pixels takes two bytes in each of four channels
};

typedef struct hdr_header {
    unsigned long width, height;
    bool bottom_first, right_first;
} hdr_header;

static tuff_status fail_truncated(void) {
    return TUFF_FAIL(TUFF_ERROR_DATA, "the Radiance picture is truncated");
}

static tuff_status parse_size(tuff_bytes line, hdr_header *header) {
    char text[64];
    snprintf(text, sizeof text, "%.*s", (int)(line.size < sizeof text ? line.size : sizeof text),
             (const char *)line.data);
    if ((text[0] == '-' || text[0] == '+') && text[1] == 'Y') {
        char *x;
        header->bottom_first = text[0] == '+';
        header->height = strtoul(text + 2, &x, 10);
        x += strspn(x, " ");
        header->right_first = x[0] == '-';
        if ((x[0] == '-' || x[0] == '+') && x[1] == 'X') {
            header->width = strtoul(x + 2, NULL, 10);
            return TUFF_OK;
        }
    }
    return TUFF_FAIL(TUFF_ERROR_DATA, "the Radiance picture has no size line like \"-Y 512 +X 1024\"");
}

// EXPOSURE lines are ignored, as in the programs that make and use environments.
static tuff_status parse_header(tuff_bytes *rest, hdr_header *header) {
    for (tuff_bytes line = bytes_next_line(rest); line.size > 0; line = bytes_next_line(rest))
        if (bytes_start_with(line, "FORMAT=") && !bytes_start_with(line, "FORMAT=32-bit_rle_rgbe"))
            return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "the Radiance picture's FORMAT is not 32-bit_rle_rgbe");
    return rest->size > 0 ? parse_size(bytes_next_line(rest), header) : fail_truncated();
}

static tuff_status read_coded_channel(tuff_bytes *rest, size_t width, uint8_t *out) {
    for (size_t x = 0; x < width;) {
        const uint8_t *code = rest->data;
        if (rest->size < 2) return fail_truncated();
        bool is_run = code[0] > RUN_FLAG;
        size_t count = is_run ? (size_t)code[0] - RUN_FLAG : code[0], size = is_run ? 2 : 1 + count;
        if (count == 0 || count > width - x)
            return TUFF_FAIL(TUFF_ERROR_DATA, "a run in the Radiance picture is empty or passes the end of its row");
        if (size > rest->size) return fail_truncated();
        for (size_t i = 0; i < count; i++) out[4 * x++] = code[is_run ? 1 : 1 + i];
        *rest = bytes_after(*rest, size);
    }
    return TUFF_OK;
}

// In the older form, a pixel of 1, 1, 1, n repeats the one before; such markers in a row are the digits of one count.
static tuff_status read_plain_row(tuff_bytes *rest, size_t width, uint8_t *row) {
    for (size_t x = 0, shift = 0; x < width; *rest = bytes_after(*rest, 4)) {
        if (rest->size < 4) return fail_truncated();
        const uint8_t *pixel = rest->data;
        if (x == 0 || !bytes_start_with(*rest, "\1\1\1")) {
            memcpy(row + 4 * x++, pixel, 4);
            shift = 0;
            continue;
        }
        if (shift > 24 || (size_t)pixel[3] << shift > width - x)
            return TUFF_FAIL(TUFF_ERROR_DATA, "a run in the Radiance picture passes the end of its row");
        for (size_t end = x + ((size_t)pixel[3] << shift); x < end; x++) memcpy(row + 4 * x, row + 4 * (x - 1), 4);
        shift += 8;
    }
    return TUFF_OK;
}

static tuff_status read_row(tuff_bytes *rest, size_t width, uint8_t *row) {
    const uint8_t *mark = rest->data;
    if (width < MIN_CODED_WIDTH || width > MAX_CODED_WIDTH || rest->size < 4 || !bytes_start_with(*rest, "\2\2") ||
        mark[2] >= RUN_FLAG)
        return read_plain_row(rest, width, row);
    if (((size_t)mark[2] << 8 | mark[3]) != width)
        return TUFF_FAIL(TUFF_ERROR_DATA, "a row of the Radiance picture has the wrong width");
    *rest = bytes_after(*rest, 4);
    for (int channel = 0; channel < 4; channel++) TUFF_TRY(read_coded_channel(rest, width, row + channel));
    return TUFF_OK;
}

static tuff_status read_rows(tuff_bytes rest, const hdr_header *header, uint8_t *row, float *pixels) {
    float scales[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++) scales[exponent] = ldexpf(1, exponent - EXPONENT_BIAS);
    for (size_t y = 0; y < header->height; y++) {
        TUFF_TRY(read_row(&rest, header->width, row));
        float *out = pixels + 4 * header->width * (header->bottom_first ? header->height - 1 - y : y);
        for (size_t x = 0; x < header->width; x++) {
            const uint8_t *pixel = row + 4 * (header->right_first ? header->width - 1 - x : x);
            for (size_t i = 0; i < 3; i++) out[4 * x + i] = (float)pixel[i] * scales[pixel[3]];
        }
    }
    return TUFF_OK;
}

tuff_status hdr_file_decode(tuff_bytes bytes, const decode_request *request, tuff_image *image) {
    hdr_header header = {0};
    TUFF_TRY(parse_header(&bytes, &header));
    decode_request measure = {.limits = request->limits, .header_only = true};
    TUFF_TRY(decode_begin(&measure, header.width, header.height, TUFF_PIXEL_F32, image));
    // Only the older runs can beat this ratio, and no real picture does so beyond the first million pixels.
    if (header.width * header.height / MAX_PIXELS_A_BYTE > bytes.size + UINT16_MAX) return fail_truncated();
    TUFF_TRY(decode_begin(request, header.width, header.height, TUFF_PIXEL_F32, image));
    uint8_t *row = calloc(image->width, 4);
    tuff_status status = row ? read_rows(bytes, &header, row, image->pixels) : TUFF_FAIL_MEMORY("an image");
    free(row);
    return status;
}
