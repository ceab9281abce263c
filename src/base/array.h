// Growable arrays. All zero is an empty one; free(array.items) releases it.
#ifndef TUFF_BASE_ARRAY_H
#define TUFF_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define TUFF_ARRAY(type)                                                                                               \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

// `items` is the address of the array's pointer. On failure the array is unchanged and the last error is set.
bool tuff_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

// Both give false when memory runs out.
#define TUFF_ARRAY_RESERVE(array, wanted)                                                                              \
    ((wanted) <= (array)->capacity ||                                                                                  \
     tuff_array_grow(&(array)->items, &(array)->capacity, (wanted), sizeof(__typeof__(*(array)->items))))
#define TUFF_ARRAY_PUSH(array, ...)                                                                                    \
    (TUFF_ARRAY_RESERVE((array), (array)->count + 1) ? ((array)->items[(array)->count++] = (__VA_ARGS__), true) : false)

#endif
