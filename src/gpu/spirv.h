// What Tuff needs to know of a SPIR-V module. Any bytes are safe to pass.
#ifndef TUFF_SRC_GPU_SPIRV_H
#define TUFF_SRC_GPU_SPIRV_H

#include <tuff/gpu.h>

#include "gpu/vulkan.h"

enum { GPU_HEAP_SET = 2, GPU_SET_COUNT = 4, GPU_MAX_BINDINGS = 64, GPU_MAX_CAPABILITIES = 128 };

// A numbered slot that the entry point uses.
typedef struct gpu_binding {
    uint32_t set, binding, count;
    VkDescriptorType type;
    uint32_t target;           // of an input attachment
    VkImageViewType view_type; // of an image
    VkBool32 is_multisampled;
} gpu_binding;

typedef struct gpu_reflection {
    uint32_t entry_id;
    uint32_t modes_at; // the word before which more execution modes may go
    uint32_t capabilities[GPU_MAX_CAPABILITIES], capability_count;
    tuff_features features; // what it needs beyond those
    gpu_binding bindings[GPU_MAX_BINDINGS];
    uint32_t binding_count;
    uint32_t constant_count;      // one more than the highest id of a specialisation constant
    tuff_float_rules float_rules; // those that it asks for itself
    tuff_float_rules flushed;     // the TUFF_KEEP_DENORMALS bits of the widths where it asks for the opposite
    uint32_t group_size[3];       // zero on an axis that a specialisation constant decides
    bool uses_heap, uses_push_constants;
} gpu_reflection;

// Checks the header and the instructions' lengths.
tuff_status gpu_spirv_check(const uint32_t *words, size_t size);

// For a module that passed that check.
tuff_status gpu_spirv_reflect(const uint32_t *words, size_t size, VkShaderStageFlagBits stage, const char *entry,
                              gpu_reflection *reflection);

// Adds execution modes, and moves the module to make room.
tuff_status gpu_spirv_add_float_rules(uint32_t **words, size_t *size, const gpu_reflection *reflection,
                                      tuff_float_rules rules);

// The constants of the SPIR-V specification that are used here.
enum {
    SPV_HEADER_WORDS = 5,
    SPV_CAPABILITY_DENORM_PRESERVE = 4464,
    SPV_CAPABILITY_SPECIALS_PRESERVE = 4466,
};

#endif
