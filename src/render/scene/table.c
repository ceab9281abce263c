#include "render/scene/table.h"

#include "base/error.h"

tuff_status table_upload(tuff_device *device, tuff_memory *copy, table_rows rows, size_t first, size_t changed) {
    uint64_t size = rows.count * rows.item_size;
    if (size <= copy->size) {
        if (changed == 0) return TUFF_OK;
        size_t offset = first * rows.item_size;
        return tuff_upload(device, copy->gpu + offset, (const char *)rows.items + offset, changed * rows.item_size)
            .status;
    }
    // A table that has grown once is likely to grow again.
    tuff_memory grown =
        tuff_memory_create(device, &(tuff_memory_desc){.name = rows.name, .size = size + copy->size / 2});
    if (!grown.id) return tuff_last_status();
    tuff_status status = tuff_upload(device, grown.gpu, rows.items, size).status;
    tuff_free(device, status == TUFF_OK ? *copy : grown);
    if (status == TUFF_OK) *copy = grown;
    return status;
}
