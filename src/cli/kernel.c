#include "cli/kernel.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "base/spirv_constants.h"

static const uint32_t ANY = UINT32_MAX;

static uint32_t opcode(const uint32_t *instruction) {
    return instruction ? instruction[0] & 0xffff : 0;
}

static uint32_t length(const uint32_t *instruction) {
    return instruction[0] >> 16;
}

// The first instruction with an opcode from `low` to `high` and these first three operands; NULL if there is none.
static const uint32_t *find(const tuff_shader *shader, uint32_t low, uint32_t high, uint32_t a, uint32_t b,
                            uint32_t c) {
    size_t count = shader->size / sizeof(uint32_t);
    const uint32_t *words = shader->code, *end = words + count, wanted[] = {a, b, c};
    for (const uint32_t *at = words + HEADER_WORDS; at < end; at += length(at)) {
        bool same = opcode(at) >= low && opcode(at) <= high;
        for (uint32_t i = 0; same && i < 3; i++)
            same = wanted[i] == ANY || (i + 1 < length(at) && at[i + 1] == wanted[i]);
        if (same) return at;
    }
    return NULL;
}

static const uint32_t *find_type(const tuff_shader *shader, uint32_t id) {
    return find(shader, OP_TYPE_INT, OP_TYPE_POINTER, id, ANY, ANY);
}

// 0 for what is worked out from specialisation constants.
static uint32_t constant_value(const tuff_shader *shader, uint32_t id) {
    const uint32_t *constant = find(shader, OP_CONSTANT, OP_CONSTANT, ANY, id, ANY);
    if (!constant) constant = find(shader, OP_SPEC_CONSTANT, OP_SPEC_CONSTANT, ANY, id, ANY);
    return constant ? constant[3] : 0;
}

// Gives a kind of 0 for anything but numbers.
static kernel_type read_numbers(const tuff_shader *shader, const uint32_t *type) {
    uint32_t count = 1;
    for (; opcode(type) == OP_TYPE_VECTOR || opcode(type) == OP_TYPE_MATRIX || opcode(type) == OP_TYPE_ARRAY;
         type = find_type(shader, type[2]))
        count *= opcode(type) == OP_TYPE_ARRAY ? constant_value(shader, type[3]) : type[3];
    if (count == 0 || (opcode(type) != OP_TYPE_FLOAT && opcode(type) != OP_TYPE_INT)) return (kernel_type){0};
    return (kernel_type){(char)(opcode(type) == OP_TYPE_FLOAT ? 'f' : type[3] ? 'i' : 'u'), type[2] / 8, count};
}

// The first member of the block that a pointer type points at.
static const uint32_t *pointee(const tuff_shader *shader, const uint32_t *pointer) {
    const uint32_t *block = opcode(pointer) == OP_TYPE_POINTER ? find_type(shader, pointer[3]) : NULL;
    return opcode(block) == OP_TYPE_STRUCT && length(block) == 3 ? find_type(shader, block[2]) : NULL;
}

static tuff_status read_argument(const tuff_shader *shader, const uint32_t *structure, uint32_t member,
                                 kernel_argument *argument) {
    const uint32_t *name = find(shader, OP_MEMBER_NAME, OP_MEMBER_NAME, structure[1], member, ANY);
    const uint32_t *offset =
        find(shader, OP_MEMBER_DECORATE, OP_MEMBER_DECORATE, structure[1], member, DECORATION_OFFSET);
    if (!name || !offset) return TUFF_FAIL(TUFF_ERROR_DATA, "an argument has no name or no offset");
    const uint32_t *type = find_type(shader, structure[2 + member]), *array = pointee(shader, type);
    *argument = (kernel_argument){(const char *)(name + 3), offset[4], opcode(array) == OP_TYPE_RUNTIME_ARRAY,
                                  read_numbers(shader, type)};
    if (argument->is_pointer) {
        const uint32_t *stride = find(shader, OP_DECORATE, OP_DECORATE, array[1], DECORATION_ARRAY_STRIDE, ANY);
        argument->type = read_numbers(shader, find_type(shader, array[2]));
        if (!argument->type.kind) argument->type.item_size = 1;
        argument->type.count = stride ? stride[3] / argument->type.item_size : 0;
    }
    if (argument->type.count) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "the argument %s is neither numbers nor a TUFF_POINTER", argument->name);
}

static tuff_status read_group(const tuff_shader *shader, uint32_t group[3]) {
    const uint32_t *literal = find(shader, OP_EXECUTION_MODE, OP_EXECUTION_MODE, ANY, MODE_LOCAL_SIZE, ANY);
    const uint32_t *by_id = find(shader, OP_EXECUTION_MODE_ID, OP_EXECUTION_MODE_ID, ANY, MODE_LOCAL_SIZE_ID, ANY);
    for (size_t i = 0; i < 3; i++) {
        group[i] = by_id ? constant_value(shader, by_id[3 + i]) : literal ? literal[3 + i] : 0;
        if (!group[i]) return TUFF_FAIL(TUFF_ERROR_DATA, "the shader does not say how large its workgroups are");
    }
    return TUFF_OK;
}

tuff_status kernel_read_layout(const tuff_shader *shader, kernel_layout *layout) {
    *layout = (kernel_layout){0};
    TUFF_TRY(read_group(shader, layout->group));
    // TUFF_ARGS makes a push constant that holds one pointer, to a block that holds the struct.
    const uint32_t *push = find(shader, OP_VARIABLE, OP_VARIABLE, ANY, ANY, CLASS_PUSH_CONSTANT);
    const uint32_t *structure = push ? pointee(shader, pointee(shader, find_type(shader, push[1]))) : NULL;
    if (opcode(structure) != OP_TYPE_STRUCT)
        return TUFF_FAIL(TUFF_ERROR_DATA, "the shader must take its arguments as a struct, through TUFF_ARGS(Type)");
    for (uint32_t member = 0; member + 2 < length(structure); member++) {
        kernel_argument argument;
        TUFF_TRY(read_argument(shader, structure, member, &argument));
        if (!TUFF_ARRAY_PUSH(&layout->arguments, argument)) return TUFF_ERROR_OUT_OF_MEMORY;
        uint32_t size =
            argument.is_pointer ? (uint32_t)sizeof(tuff_address) : argument.type.count * argument.type.item_size;
        layout->size = TUFF_MAX(layout->size, argument.offset + size);
    }
    return TUFF_OK;
}
