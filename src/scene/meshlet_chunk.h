// Builds the meshlets of a chunk: a few thousand elements of one primitive that lie close together.
#ifndef TUFF_SCENE_MESHLET_CHUNK_H
#define TUFF_SCENE_MESHLET_CHUNK_H

#include <tuff/scene.h>

typedef struct placed_element {
    float center[3];
    uint32_t index;
} placed_element;

// NULL `elements` are the primitive's first `count`, which is above 0. The result may hold arrays after a failure too.
tuff_status tuff_meshlet_chunk_build(const tuff_primitive *primitive, const placed_element *elements, uint32_t count,
                                     tuff_meshlets *result);

// Takes the arrays for the counts that `meshlets` holds.
tuff_status tuff_meshlets_allocate(tuff_meshlets *meshlets);

#endif
