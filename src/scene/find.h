// Choosing one of several named things by a key that a person typed.
#ifndef TUFF_SCENE_FIND_H
#define TUFF_SCENE_FIND_H

#include <tuff/status.h>

// May give NULL.
typedef const char *tuff_name_fn(const void *list, uint32_t index);

// `key` is a name or else a decimal index. The error lists the choices, and calls one a `kind`.
TUFF_API tuff_status tuff_find_by_key(const char *kind, const char *key, const void *list, uint32_t count,
                                      tuff_name_fn *name_of, uint32_t *index);

#endif
