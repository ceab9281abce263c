// Arrays that the CPU owns and the GPU has a copy of.
#ifndef TUFF_RENDER_SCENE_TABLE_H
#define TUFF_RENDER_SCENE_TABLE_H

#include <tuff/gpu.h>

typedef struct table_rows {
    const char *name;
    const void *items;
    size_t item_size, count;
} table_rows;

// Uploads `changed` rows from `first` on. If `copy` is too small for all the rows, it is replaced and gets them all.
tuff_status table_upload(tuff_device *device, tuff_memory *copy, table_rows rows, size_t first, size_t changed);

#endif
