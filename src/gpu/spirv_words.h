// SPIR-V's constants and safe access to its instructions, for the files that read and patch modules.
#ifndef TUFF_SRC_GPU_SPIRV_WORDS_H
#define TUFF_SRC_GPU_SPIRV_WORDS_H

#include <stdlib.h>

#include "base/error.h"
#include "gpu/spirv.h"

enum { HEADER_WORDS = 5, BOUND_AT = 3, MAX_IDS = 1 << 22 };
enum { MAGIC = 0x07230203, VERSION_1_4 = 0x10400, VERSION_1_6 = 0x10600 };
enum {
    OP_LINE = 8,
    OP_EXTENSION = 10,
    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17,
    OP_TYPE_VOID = 19,
    OP_TYPE_BOOL = 20,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_MATRIX = 24,
    OP_TYPE_IMAGE = 25,
    OP_TYPE_SAMPLER = 26,
    OP_TYPE_SAMPLED_IMAGE = 27,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_RUNTIME_ARRAY = 29,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_TYPE_FORWARD_POINTER = 39,
    OP_CONSTANT = 43,
    OP_FUNCTION = 54,
    OP_FUNCTION_END = 56,
    OP_FUNCTION_CALL = 57,
    OP_VARIABLE = 59,
    OP_IMAGE_TEXEL_POINTER = 60,
    OP_LOAD = 61,
    OP_STORE = 62,
    OP_COPY_MEMORY = 63,
    OP_ACCESS_CHAIN = 65,
    OP_IN_BOUNDS_ACCESS_CHAIN = 66,
    OP_POINTER_ACCESS_CHAIN = 67,
    OP_ARRAY_LENGTH = 68,
    OP_DECORATE = 71,
    OP_MEMBER_DECORATE = 72,
    OP_COPY_OBJECT = 83,
    OP_IMAGE_WRITE = 99,
    OP_FLOAT_ADD = 129,
    OP_FLOAT_SUBTRACT = 131,
    OP_SELECT = 169,
    OP_ATOMIC_LOAD = 227,
    OP_ATOMIC_STORE = 228,
    OP_ATOMIC_XOR = 242,
    OP_PHI = 245,
    OP_EXECUTION_MODE_ID = 331,
};
enum {
    DECORATION_CONSTANT_ID = 1,
    DECORATION_BLOCK = 2,
    DECORATION_BUFFER_BLOCK = 3,
    DECORATION_BUILT_IN = 11,
    DECORATION_BINDING = 33,
    DECORATION_SET = 34,
    DECORATION_OFFSET = 35,
    DECORATION_NO_CONTRACTION = 42,
    DECORATION_INPUT_ATTACHMENT = 43
};
enum {
    CLASS_UNIFORM_CONSTANT = 0,
    CLASS_UNIFORM = 2,
    CLASS_WORKGROUP = 4,
    CLASS_PUSH_CONSTANT = 9,
    CLASS_IMAGE = 11,
    CLASS_STORAGE_BUFFER = 12,
    CLASS_PHYSICAL = 5349
};
enum { DIM_1D, DIM_2D, DIM_3D, DIM_CUBE, DIM_SUBPASS = 6 };
enum { MODE_LOCAL_SIZE = 17, MODE_LOCAL_SIZE_ID = 38 };
enum { MODE_DENORM_PRESERVE = 4459, MODE_DENORM_FLUSH = 4460, MODE_SPECIALS_PRESERVE = 4461 };
enum { CAPABILITY_DENORM_PRESERVE = 4464, CAPABILITY_SPECIALS_PRESERVE = 4466 };
enum { BUILT_IN_VIEW_INDEX = 4440 };

typedef struct id_facts {
    uint32_t defined_at, set, binding, target;
    uint32_t pointer_type_at;
    uint32_t next_pending; // among functions that are reached and not yet read
    uint64_t least_size;   // of a type, with no padding
    bool is_buffer_block, is_view_index, is_used;
} id_facts;

typedef struct module {
    const uint32_t *words;
    uint32_t count, bound;
    id_facts *ids; // id zero stands for every id that is out of bounds
} module;

static inline uint32_t length_at(const module *m, uint32_t at) {
    return m->words[at] >> 16;
}

static inline uint32_t op_at(const module *m, uint32_t at) {
    return at ? m->words[at] & 0xffff : 0;
}

// Zero beyond the instruction's end, and for the position zero of an id that was never defined.
static inline uint32_t word_of(const module *m, uint32_t at, uint32_t index) {
    return at && index < length_at(m, at) ? m->words[at + index] : 0;
}

static inline id_facts *id_in(const module *m, uint32_t at, uint32_t index) {
    uint32_t id = word_of(m, at, index);
    return &m->ids[id < m->bound ? id : 0];
}

// For words that passed gpu_spirv_check. The caller frees `ids`.
static inline tuff_status open_module(const uint32_t *words, size_t size, module *m) {
    *m = (module){words, (uint32_t)(size / 4), words[BOUND_AT], calloc(words[BOUND_AT], sizeof(id_facts))};
    return m->ids ? TUFF_OK : TUFF_FAIL_MEMORY("reading a shader");
}

// The operands of an instruction that can be a variable or a function.
static inline void pointer_operands(uint32_t op, uint32_t length, uint32_t *first, uint32_t *end) {
    *first = op == OP_STORE || op == OP_COPY_MEMORY ? 1 : 3;
    switch (op) {
    case OP_STORE:
    case OP_COPY_MEMORY: *end = 3; break;
    case OP_IMAGE_TEXEL_POINTER:
    case OP_LOAD:
    case OP_ACCESS_CHAIN:
    case OP_IN_BOUNDS_ACCESS_CHAIN:
    case OP_POINTER_ACCESS_CHAIN:
    case OP_ARRAY_LENGTH:
    case OP_COPY_OBJECT: *end = 4; break;
    case OP_FUNCTION_CALL:
    case OP_SELECT:
    case OP_PHI: *end = length; break;
    default: *end = 0;
    }
}

#endif
