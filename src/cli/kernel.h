// What a compute shader's SPIR-V says of its workgroup and of the struct that it gave to TUFF_ARGS.
#ifndef TUFF_CLI_KERNEL_H
#define TUFF_CLI_KERNEL_H

#include <tuff/gpu.h>

#include "base/array.h"

// One or more numbers of one type: a scalar, vector, matrix or array.
typedef struct kernel_type {
    char kind;          // NumPy's 'f', 'i' or 'u'; 0 for a struct, which is then `count` bytes
    uint32_t item_size; // bytes
    uint32_t count;
} kernel_type;

typedef struct kernel_argument {
    const char *name; // in the shader's code
    uint32_t offset;
    bool is_pointer;
    kernel_type type; // of the value, or of one element that it points at
} kernel_argument;

typedef struct kernel_layout {
    uint32_t group[3];
    uint32_t size; // of the struct
    TUFF_ARRAY(kernel_argument) arguments;
} kernel_layout;

// `shader` is the compiler's own output. Free `arguments.items`, after a failure too.
tuff_status kernel_read_layout(const tuff_shader *shader, kernel_layout *layout);

#endif
