// Growable arrays. All zero is an empty one; free(array.items) releases it.
#ifndef TUFF_BASE_ARRAY_H
#define TUFF_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define TUFF_ARRAY(type)                                                                                               \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

// `items` is the address of the array's pointer. On failure the array is unchanged and the last error is set.
bool tuff_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

static inline bool tuff_array_push(void *items, size_t *count, size_t *capacity, const void *item, size_t item_size) {
    if (*count == *capacity && !tuff_array_grow(items, capacity, *count + 1, item_size)) return false;
    char *block;
    memcpy(&block, items, sizeof block);
    memcpy(block + *count * item_size, item, item_size);
    ++*count;
    return true;
}

// Both give false when memory runs out.
#define TUFF_ARRAY_RESERVE(array, wanted)                                                                              \
    ((wanted) <= (array)->capacity ||                                                                                  \
     tuff_array_grow(&(array)->items, &(array)->capacity, (wanted), sizeof(__typeof__(*(array)->items))))
#define TUFF_ARRAY_PUSH(array, ...)                                                                                    \
    tuff_array_push(&(array)->items, &(array)->count, &(array)->capacity,                                              \
                    (__typeof__ (*(array)->items)[]){(__VA_ARGS__)}, sizeof(__typeof__(*(array)->items)))

#endif
