// The encoders of single image formats, and what they share.
#ifndef TUFF_IO_ENCODE_ENCODERS_H
#define TUFF_IO_ENCODE_ENCODERS_H

#include <tuff/io.h>

#include "base/array.h"

// The image is one that the format holds, and the file starts empty.
typedef tuff_status encode_fn(const tuff_image *image, const tuff_encode_desc *desc, tuff_encoded_image *file);

encode_fn png_encode, jpeg_encode, webp_encode, exr_encode, npy_encode;

// For a second copy of a hot function, with all that it calls, that has AVX2's wide vectors and BMI2's quick shifts.
#ifdef __x86_64__
#define FOR_NEWER_CPUS __attribute__((flatten, target("avx2,bmi,bmi2")))
static inline bool is_newer_cpu(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}
#else
#define FOR_NEWER_CPUS
static inline bool is_newer_cpu(void) {
    return false;
}
#endif

// False, with the last error set, when memory runs out.
static inline bool encoded_reserve(tuff_encoded_image *file, size_t capacity) {
    return capacity <= file->capacity || tuff_array_grow(&file->bytes, &file->capacity, capacity, 1);
}

static inline bool encoded_write_at(tuff_encoded_image *file, size_t offset, const void *bytes, size_t size) {
    if (!encoded_reserve(file, offset + size)) return false;
    if (size > 0) memcpy(file->bytes + offset, bytes, size);
    if (offset + size > file->size) file->size = offset + size;
    return true;
}

// Adds the zlib stream of at least one byte to the file. `pixel_size` only tunes the search for matches.
tuff_status zlib_append(tuff_encoded_image *file, const void *bytes, size_t size, size_t pixel_size);

enum { NPY_MAX_HEADER = 1024 }; // 32 sizes of 20 digits fit

// Writes what a .npy file has before the values of a valid array, and gives its size.
size_t npy_write_header(const tuff_ndarray *array, char header[NPY_MAX_HEADER]);

// It points to the image's pixels.
tuff_ndarray npy_array_of(const tuff_image *image);

// One pixel of a U8 image of any number of channels.
static inline void pixel_to_rgba(const uint8_t *pixel, uint32_t channels, uint8_t rgba[4]) {
    for (uint32_t i = 0; i < 3; i++) rgba[i] = pixel[channels >= 3 ? i : 0];
    rgba[3] = channels % 2 == 0 ? pixel[channels - 1] : UINT8_MAX;
}

#endif
