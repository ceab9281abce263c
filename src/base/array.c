#include "base/array.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

bool tuff_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    uint64_t count = TUFF_MAX(wanted, tuff_size_add(*capacity, *capacity / 2 + 8));
    uint64_t bytes = tuff_size_mul(count, item_size);
    void *block;
    memcpy(&block, items, sizeof block);
    block = bytes <= PTRDIFF_MAX ? realloc(block, bytes) : NULL;
    if (!block) {
        tuff_error_set(TUFF_ERROR_OUT_OF_MEMORY, "out of host memory for %zu items of %zu bytes", wanted, item_size);
        return false;
    }
    memcpy(items, &block, sizeof block);
    *capacity = count;
    return true;
}
