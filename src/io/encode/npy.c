// Writing NumPy's .npy format: a magic number, a Python dictionary in text, then the values.
#include <inttypes.h>
#include <stdio.h>

#include "io/encode/encoders.h"

enum { LENGTH_AT = 8, PREFIX_SIZE = 10, DATA_ALIGNMENT = 64 };

size_t npy_write_header(const tuff_ndarray *array, char header[NPY_MAX_HEADER]) {
    static const uint8_t magic[LENGTH_AT] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0};
    memcpy(header, magic, sizeof magic);
    int length = PREFIX_SIZE;
    length += sprintf(header + length, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
                      array->item_size == 1 ? '|' : '<', array->kind, array->item_size);
    for (uint32_t i = 0; i < array->rank; i++)
        length += sprintf(header + length, "%s%" PRIu64, i ? ", " : "", array->shape[i]);
    length += sprintf(header + length, "%s), }", array->rank == 1 ? "," : "");
    while ((length + 1) % DATA_ALIGNMENT != 0) header[length++] = ' ';
    header[length++] = '\n';
    uint16_t text_length = (uint16_t)(length - PREFIX_SIZE);
    memcpy(header + LENGTH_AT, &text_length, sizeof text_length);
    return (size_t)length;
}

tuff_ndarray npy_array_of(const tuff_image *image) {
    return (tuff_ndarray){.kind = image->type == TUFF_PIXEL_F32 ? 'f' : 'u',
                          .item_size = tuff_pixel_size(image->type),
                          .rank = image->channels == 1 ? 2 : 3,
                          .shape = {image->height, image->width, image->channels},
                          .data = image->pixels};
}

tuff_status npy_encode(const tuff_image *image, const tuff_encode_desc *desc, tuff_encoded_image *file) {
    (void)desc;
    char header[NPY_MAX_HEADER];
    const tuff_ndarray array = npy_array_of(image);
    size_t size = npy_write_header(&array, header);
    return encoded_write_at(file, 0, header, size) &&
                   encoded_write_at(file, size, image->pixels, tuff_image_size(image))
               ? TUFF_OK
               : TUFF_ERROR_OUT_OF_MEMORY;
}
