// The shader cache, and the caches on disk.
//
// A device with a name keeps translated shaders and the driver's pipeline cache in a folder (see tuff_device_desc).
// Processes can share it. A damaged or foreign file is a miss, and a folder that cannot be written costs only speed.
#ifndef TUFF_GPU_CACHE_H
#define TUFF_GPU_CACHE_H

#include <tuff/gpu/pipeline.h>

typedef struct tuff_translation tuff_translation;

// Turns a source into SPIR-V, hands that to tuff_translation_finish, and returns what that returns. It runs on the
// thread that asked, with no lock held.
typedef tuff_status tuff_translate_fn(void *user, const void *source, uint64_t size, tuff_translation *translation);

// Both copy what they are given. The second returns TUFF_ERROR_DATA, and its message becomes the last error.
TUFF_API tuff_status tuff_translation_finish(tuff_translation *translation, const void *spirv, uint64_t size);
TUFF_API tuff_status tuff_translation_fail(tuff_translation *translation, const char *message);

// The key is the source, the translator and the options: together they must decide the result.
typedef struct tuff_translate_desc {
    const char *name;
    const void *source; // any bytes, such as text with its includes expanded, or a console's microcode
    uint64_t size;
    const char *translator; // its name and version
    const void *options;    // such as the stage
    uint64_t options_size;
    tuff_translate_fn *translate;
    void *user;
} tuff_translate_desc;

// Looks in memory, then on disk, then translates. The code lasts as long as the device, and is NULL after a failure,
// which is not cached.
TUFF_API tuff_shader tuff_shader_translate(tuff_device *device, const tuff_translate_desc *desc);

// Writes the driver's pipeline cache if it has changed, as destroying the device does. For programs that may end
// without that.
TUFF_API void tuff_cache_save(tuff_device *device);

#endif
