// How Tuff's file readers make a scene that owns its arrays. Threads may add to one scene at once.
#ifndef TUFF_SCENE_STORE_H
#define TUFF_SCENE_STORE_H

#include <tuff/scene.h>

// These give NULL, with the last error set, when memory runs out.
TUFF_API tuff_scene *tuff_scene_create(void);
TUFF_API void *tuff_scene_alloc(tuff_scene *scene, uint64_t count, size_t item_size); // zeroed

// Hands a block from malloc to the scene. On failure the block is freed.
TUFF_API tuff_status tuff_scene_adopt(tuff_scene *scene, void *block);

#endif
