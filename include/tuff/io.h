// Files to scenes and images, and images to files. It needs no GPU, and every call may be made from any thread.
#ifndef TUFF_IO_H
#define TUFF_IO_H

#include <tuff/scene.h>

typedef struct tuff_load_desc {
    const char *asset_root;      // the folder that references may reach; the model's own by default
    bool lenient;                // a missing texture is a warning, not an error
    uint32_t threads;            // all cores by default
    tuff_message_fn *on_message; // gets the warnings
    void *user;
} tuff_load_desc;

// Reads a model in its rest pose, checked and with its meshlets built. `desc` may be NULL. Free the result with
// tuff_scene_destroy.
TUFF_API tuff_scene *tuff_scene_load(const char *path, const tuff_load_desc *desc);

// Reads PNG, JPEG or WebP as four channels of U8 or U16. Free the pixels with tuff_image_free.
TUFF_API tuff_status tuff_image_load(const char *path, const tuff_load_desc *desc, tuff_image *image);

// Reads an equirectangular .hdr, .exr or sRGB picture as four channels of linear, finite F32.
TUFF_API tuff_status tuff_environment_load(const char *path, const tuff_load_desc *desc, tuff_image *image);

TUFF_API void tuff_image_free(tuff_image *image);

// Writes the values as they are, in the format that the path's ending names. A failure leaves no partial file.
TUFF_API tuff_status tuff_image_save(const char *path, const tuff_image *image);

#endif
