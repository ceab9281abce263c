// The readers of single image formats.
#ifndef TUFF_IO_IMAGE_CODECS_H
#define TUFF_IO_IMAGE_CODECS_H

#include <tuff/io.h>

#include "base/error.h"
#include "base/os.h"

typedef struct decode_request {
    const tuff_load_limits *limits;
    bool header_only;       // give the size, and no pixels
    bool needs_no_clearing; // of the pixels before they are decoded
} decode_request;

// Fills a zeroed image with four channels. After a failure the caller frees whatever pixels it has.
typedef tuff_status decode_fn(tuff_bytes bytes, const decode_request *request, tuff_image *image);

decode_fn png_file_decode, jpeg_file_decode, webp_file_decode, ktx2_file_decode, dds_file_decode, tiff_file_decode,
    bmp_file_decode, tga_file_decode, hdr_file_decode, exr_file_decode;

// A TGA's decoder needs this to hold.
bool tga_is_plausible(tuff_bytes bytes);

// Any format of textures, by content. A failure leaves the image zeroed.
decode_fn picture_decode;

static inline tuff_status fail_image_truncated(const char *format) {
    return TUFF_FAIL(TUFF_ERROR_DATA, "the %s is truncated: it ends before its pixels do", format);
}

// What a decoder calls once it knows the size: checks the limit, and takes the pixels unless only the header is wanted.
tuff_status decode_begin(const decode_request *request, uint64_t width, uint64_t height, tuff_pixel_type type,
                         tuff_image *image);

#endif
