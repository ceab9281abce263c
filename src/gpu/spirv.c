#include "gpu/spirv.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum { MAGIC = 0x07230203, VERSION_1_4 = 0x10400, VERSION_1_6 = 0x10600, MAX_IDS = 1 << 22, MAX_SLOT_ARRAY = 128 };
enum {
    OP_LINE = 8,
    OP_EXTENSION = 10,
    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17,
    OP_TYPE_VOID = 19,
    OP_TYPE_INT = 21,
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
    DECORATION_BUFFER_BLOCK = 3,
    DECORATION_BINDING = 33,
    DECORATION_SET = 34,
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

typedef struct id_facts {
    uint32_t defined_at, set, binding, target;
    uint32_t pointer_type_at;
    uint32_t next_pending; // among functions that are reached and not yet read
    bool is_buffer_block, is_used;
} id_facts;

typedef struct module {
    const uint32_t *words;
    uint32_t count, bound;
    id_facts *ids; // id zero stands for every id that is out of bounds
} module;

static uint32_t length_at(const module *m, uint32_t at) {
    return m->words[at] >> 16;
}

static uint32_t op_at(const module *m, uint32_t at) {
    return at ? m->words[at] & 0xffff : 0;
}

// Zero beyond the instruction's end, and for the position zero of an id that was never defined.
static uint32_t word_of(const module *m, uint32_t at, uint32_t index) {
    return at && index < length_at(m, at) ? m->words[at + index] : 0;
}

static id_facts *id_in(const module *m, uint32_t at, uint32_t index) {
    uint32_t id = word_of(m, at, index);
    return &m->ids[id < m->bound ? id : 0];
}

tuff_status gpu_spirv_check(const uint32_t *words, size_t size) {
    size_t count = size / 4;
    if (size % 4 || count < SPV_HEADER_WORDS || words[0] != MAGIC)
        return TUFF_FAIL(TUFF_ERROR_DATA,
                         "these %zu bytes are not SPIR-V; compile the shader first, and give its size in bytes", size);
    if (words[1] > VERSION_1_6) return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "its SPIR-V version is newer than 1.6");
    if (!words[3] || words[3] > MAX_IDS || count > INT32_MAX)
        return TUFF_FAIL(TUFF_ERROR_DATA, "its SPIR-V header is corrupt");
    uint32_t last = 0;
    for (size_t at = SPV_HEADER_WORDS; at < count; at += last >> 16) {
        last = words[at];
        if (!(last >> 16) || last >> 16 > count - at)
            return TUFF_FAIL(TUFF_ERROR_DATA, "its SPIR-V is cut short or corrupt at byte %zu", at * 4);
    }
    return (last & 0xffff) == OP_FUNCTION_END ? TUFF_OK : TUFF_FAIL(TUFF_ERROR_DATA, "its SPIR-V is cut short");
}

static uint32_t execution_model(VkShaderStageFlagBits stage) {
    switch (stage) {
    case VK_SHADER_STAGE_TASK_BIT_EXT: return 5364;
    case VK_SHADER_STAGE_MESH_BIT_EXT: return 5365;
    case VK_SHADER_STAGE_RAYGEN_BIT_KHR: return 5313;
    case VK_SHADER_STAGE_INTERSECTION_BIT_KHR: return 5314;
    case VK_SHADER_STAGE_ANY_HIT_BIT_KHR: return 5315;
    case VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR: return 5316;
    case VK_SHADER_STAGE_MISS_BIT_KHR: return 5317;
    case VK_SHADER_STAGE_CALLABLE_BIT_KHR: return 5318;
    default: return (uint32_t)__builtin_ctz(stage); // the classic stages come in the order of their bits
    }
}

static bool names_entry(const module *m, uint32_t at, const char *entry) {
    size_t size = strlen(entry) + 1;
    return length_at(m, at) > 3 && size <= (size_t)(length_at(m, at) - 3) * 4 &&
           memcmp(&m->words[at + 3], entry, size) == 0;
}

static void read_mode(const module *m, uint32_t at, gpu_reflection *out) {
    uint32_t mode = word_of(m, at, 2), width = word_of(m, at, 3);
    tuff_float_rules specials = width == 16   ? TUFF_KEEP_SPECIALS_16
                                : width == 32 ? TUFF_KEEP_SPECIALS_32
                                              : TUFF_KEEP_SPECIALS_64;
    if (word_of(m, at, 1) != out->entry_id) return;
    if (mode == MODE_SPECIALS_PRESERVE) out->float_rules |= specials;
    if (mode == MODE_DENORM_PRESERVE) out->float_rules |= specials * TUFF_KEEP_DENORMALS_16;
    if (mode == MODE_DENORM_FLUSH) out->flushed |= specials * TUFF_KEEP_DENORMALS_16;
}

static void read_decoration(const module *m, uint32_t at, gpu_reflection *out) {
    id_facts *target = id_in(m, at, 1);
    switch (word_of(m, at, 2)) {
    case DECORATION_CONSTANT_ID: out->constant_count = TUFF_MAX(out->constant_count, word_of(m, at, 3) + 1); break;
    case DECORATION_BUFFER_BLOCK: target->is_buffer_block = true; break;
    case DECORATION_BINDING: target->binding = word_of(m, at, 3); break;
    case DECORATION_SET: target->set = word_of(m, at, 3); break;
    case DECORATION_INPUT_ATTACHMENT: target->target = word_of(m, at, 3); break;
    default: break;
    }
}

static void read_declarations(const module *m, VkShaderStageFlagBits stage, const char *entry, gpu_reflection *out) {
    for (uint32_t at = SPV_HEADER_WORDS; at < m->count; at += length_at(m, at)) {
        uint32_t op = op_at(m, at);
        if (op == OP_CAPABILITY && out->capability_count < GPU_MAX_CAPABILITIES)
            out->capabilities[out->capability_count++] = word_of(m, at, 1);
        if (op == OP_ENTRY_POINT) out->modes_at = at + length_at(m, at);
        if (op == OP_ENTRY_POINT && word_of(m, at, 1) == execution_model(stage) && names_entry(m, at, entry))
            out->entry_id = word_of(m, at, 2);
        if (op == OP_EXECUTION_MODE) read_mode(m, at, out);
        if (op == OP_DECORATE) read_decoration(m, at, out);
        if (op >= OP_TYPE_INT && op <= OP_TYPE_POINTER) id_in(m, at, 1)->defined_at = at;
        uint32_t type = op >= OP_FUNCTION ? id_in(m, at, 1)->defined_at : 0;
        if (op_at(m, type) == OP_TYPE_POINTER) id_in(m, at, 2)->pointer_type_at = type;
        if (op == OP_CONSTANT || op == OP_FUNCTION || op == OP_VARIABLE) id_in(m, at, 2)->defined_at = at;
    }
    m->ids[0].defined_at = 0;
}

static void read_group_size(const module *m, gpu_reflection *out) {
    for (uint32_t at = SPV_HEADER_WORDS; at < m->count; at += length_at(m, at)) {
        bool is_literal = op_at(m, at) == OP_EXECUTION_MODE && word_of(m, at, 2) == MODE_LOCAL_SIZE;
        bool is_by_id = op_at(m, at) == OP_EXECUTION_MODE_ID && word_of(m, at, 2) == MODE_LOCAL_SIZE_ID;
        if (!(is_literal || is_by_id) || word_of(m, at, 1) != out->entry_id) continue;
        for (uint32_t axis = 0; axis < 3; axis++)
            out->group_size[axis] =
                is_literal ? word_of(m, at, 3 + axis) : word_of(m, id_in(m, at, 3 + axis)->defined_at, 3);
        return;
    }
}

// The operands of an instruction that can be a variable or a function.
static void pointer_operands(uint32_t op, uint32_t length, uint32_t *first, uint32_t *end) {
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

// The features that no capability tells of.
static tuff_features features_of(const module *m, uint32_t at) {
    uint32_t op = op_at(m, at);
    bool is_atomic = op >= OP_ATOMIC_LOAD && op <= OP_ATOMIC_XOR;
    bool is_store = op == OP_STORE || op == OP_COPY_MEMORY || op == OP_ATOMIC_STORE;
    if (!is_atomic && !is_store) return op == OP_IMAGE_WRITE ? TUFF_FEATURE_FRAGMENT_STORES : 0;
    uint32_t pointer = id_in(m, at, is_store ? 1 : 3)->pointer_type_at, storage = word_of(m, pointer, 2);
    bool is_wide = is_atomic && word_of(m, id_in(m, pointer, 3)->defined_at, 2) == 64;
    if (storage == CLASS_WORKGROUP) return is_wide ? TUFF_FEATURE_SHARED_ATOMICS_64 : 0;
    if (storage != CLASS_UNIFORM && storage != CLASS_IMAGE && storage != CLASS_STORAGE_BUFFER &&
        storage != CLASS_PHYSICAL)
        return 0;
    return (is_wide ? TUFF_FEATURE_ATOMICS_64 : 0) | (op != OP_ATOMIC_LOAD ? TUFF_FEATURE_FRAGMENT_STORES : 0);
}

// Modules often declare slots that an entry point never reaches, and those need not be bound.
static void mark_used(const module *m, gpu_reflection *out) {
    uint32_t entry = out->entry_id;
    m->ids[entry].is_used = true;
    for (uint32_t pending = entry; pending;) {
        uint32_t at = m->ids[pending].defined_at;
        pending = m->ids[pending].next_pending;
        do {
            out->features |= features_of(m, at);
            uint32_t first, end;
            pointer_operands(op_at(m, at), length_at(m, at), &first, &end);
            for (uint32_t i = first; i < end; i++) {
                id_facts *operand = id_in(m, at, i);
                if (!operand->is_used && op_at(m, operand->defined_at) == OP_FUNCTION) {
                    operand->next_pending = pending;
                    pending = (uint32_t)(operand - m->ids);
                }
                operand->is_used = true;
            }
            at += length_at(m, at);
        } while (at < m->count && op_at(m, at) != OP_FUNCTION);
    }
}

static bool describe_image(const module *m, uint32_t image, gpu_binding *binding) {
    bool is_array = word_of(m, image, 5);
    binding->is_multisampled = word_of(m, image, 6) != 0;
    switch (word_of(m, image, 3)) {
    case DIM_1D: binding->view_type = is_array ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D; return true;
    case DIM_2D: binding->view_type = is_array ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D; return true;
    case DIM_3D: binding->view_type = VK_IMAGE_VIEW_TYPE_3D; return true;
    case DIM_CUBE: binding->view_type = is_array ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE; return true;
    case DIM_SUBPASS: binding->type = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT; return true;
    default: return false;
    }
}

static bool describe_type(const module *m, const id_facts *type, uint32_t storage_class, gpu_binding *binding) {
    uint32_t at = type->defined_at;
    switch (op_at(m, at)) {
    case OP_TYPE_STRUCT:
        binding->type = storage_class == CLASS_STORAGE_BUFFER || type->is_buffer_block
                            ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                            : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
        return true;
    case OP_TYPE_SAMPLER: binding->type = VK_DESCRIPTOR_TYPE_SAMPLER; return true;
    case OP_TYPE_SAMPLED_IMAGE:
        binding->type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        return describe_image(m, id_in(m, at, 2)->defined_at, binding);
    case OP_TYPE_IMAGE:
        binding->type = word_of(m, at, 7) == 2 ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
        return describe_image(m, at, binding);
    default: return false;
    }
}

static tuff_status add_binding(const module *m, const id_facts *variable, uint32_t storage_class, gpu_reflection *out) {
    gpu_binding binding = {.set = variable->set, .binding = variable->binding, .count = 1, .target = variable->target};
    const id_facts *type = id_in(m, id_in(m, variable->defined_at, 1)->defined_at, 3);
    uint32_t op = op_at(m, type->defined_at);
    if (op == OP_TYPE_ARRAY || op == OP_TYPE_RUNTIME_ARRAY) {
        uint32_t length = id_in(m, type->defined_at, 3)->defined_at;
        binding.count = op_at(m, length) == OP_CONSTANT ? word_of(m, length, 3) : 0;
        type = id_in(m, type->defined_at, 2);
    }
    if (!describe_type(m, type, storage_class, &binding))
        return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED,
                         "set %u, binding %u is not a buffer, texture, sampler or input attachment", binding.set,
                         binding.binding);
    static const VkDescriptorType heap_types[] = {VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                                  VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};
    if (binding.set == GPU_HEAP_SET && binding.binding < TUFF_COUNT(heap_types) &&
        binding.type == heap_types[binding.binding]) {
        out->uses_heap = true;
        return TUFF_OK;
    }
    if (binding.set >= GPU_HEAP_SET && !(binding.set == 3 && binding.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT))
        return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "it has a slot in set %u; numbered slots go in sets 0 and 1",
                         binding.set);
    if (!binding.count || binding.count > MAX_SLOT_ARRAY || binding.binding > UINT16_MAX ||
        out->binding_count == GPU_MAX_BINDINGS)
        return TUFF_FAIL(
            TUFF_ERROR_LIMIT,
            "set %u, binding %u: there can be %d slots, numbered up to 65535, each with a fixed count up to "
            "%d; use the heap for more",
            binding.set, binding.binding, GPU_MAX_BINDINGS, MAX_SLOT_ARRAY);
    out->bindings[out->binding_count++] = binding;
    return TUFF_OK;
}

static tuff_status reflect(const module *m, VkShaderStageFlagBits stage, const char *entry, gpu_reflection *out) {
    read_declarations(m, stage, entry, out);
    if (out->entry_id >= m->bound || op_at(m, m->ids[out->entry_id].defined_at) != OP_FUNCTION)
        return TUFF_FAIL(TUFF_ERROR_DATA, "it has no entry point \"%s\" for that stage", entry);
    for (uint32_t at = SPV_HEADER_WORDS; at < m->count; at += length_at(m, at))
        if (op_at(m, at) == OP_FUNCTION_CALL && op_at(m, id_in(m, at, 3)->defined_at) != OP_FUNCTION)
            return TUFF_FAIL(TUFF_ERROR_DATA, "its SPIR-V is cut short: it calls a function that it does not have");
    read_group_size(m, out);
    mark_used(m, out);
    if (stage != VK_SHADER_STAGE_FRAGMENT_BIT) out->features &= ~(tuff_features)TUFF_FEATURE_FRAGMENT_STORES;
    for (const id_facts *id = m->ids; id < m->ids + m->bound; id++) {
        if (!id->is_used || op_at(m, id->defined_at) != OP_VARIABLE) continue;
        uint32_t storage_class = word_of(m, id->defined_at, 3);
        if (storage_class == CLASS_PUSH_CONSTANT) out->uses_push_constants = true;
        if (storage_class == CLASS_UNIFORM_CONSTANT || storage_class == CLASS_UNIFORM ||
            storage_class == CLASS_STORAGE_BUFFER)
            TUFF_TRY(add_binding(m, id, storage_class, out));
    }
    return TUFF_OK;
}

tuff_status gpu_spirv_reflect(const uint32_t *words, size_t size, VkShaderStageFlagBits stage, const char *entry,
                              gpu_reflection *reflection) {
    *reflection = (gpu_reflection){0};
    module m = {words, (uint32_t)(size / 4), words[3], calloc(words[3], sizeof(id_facts))};
    if (!m.ids) return TUFF_FAIL_MEMORY("reading a shader");
    tuff_status status = reflect(&m, stage, entry, reflection);
    free(m.ids);
    return status;
}

static uint32_t *append(uint32_t *to, const uint32_t *words, size_t count) {
    memcpy(to, words, count * sizeof *words);
    return to + count;
}

// Where the decorations end, from `at` on.
static uint32_t find_types(const module *m, uint32_t at) {
    for (; op_at(m, at) != OP_FUNCTION_END; at += length_at(m, at))
        if (op_at(m, at) == OP_LINE || (op_at(m, at) >= OP_TYPE_VOID && op_at(m, at) <= OP_TYPE_FORWARD_POINTER)) break;
    return at;
}

// Mesa's compilers fold x - x to zero whatever the execution mode says, unless the operation is marked as exact.
static uint32_t *append_exact_sums(uint32_t *to, const module *m) {
    for (uint32_t at = SPV_HEADER_WORDS; at < m->count; at += length_at(m, at)) {
        uint32_t op = op_at(m, at);
        if (op == OP_DECORATE && word_of(m, at, 2) == DECORATION_NO_CONTRACTION) id_in(m, at, 1)->is_used = true;
        if ((op == OP_FLOAT_ADD || op == OP_FLOAT_SUBTRACT) && length_at(m, at) == 5 && !id_in(m, at, 2)->is_used)
            to = append(to, (uint32_t[]){3 << 16 | OP_DECORATE, word_of(m, at, 2), DECORATION_NO_CONTRACTION}, 3);
    }
    return to;
}

tuff_status gpu_spirv_add_float_rules(uint32_t **words, size_t *size, const gpu_reflection *reflection,
                                      tuff_float_rules rules) {
    const tuff_float_rules specials = TUFF_KEEP_DENORMALS_16 - 1;
    if (rules & reflection->flushed)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "it asks to flush the denormals that float_rules keeps");
    if (!rules) return TUFF_OK;
    bool keeps_specials = rules & specials;
    rules &= ~reflection->float_rules;
    const uint32_t *old = *words;
    module m = {old, (uint32_t)(*size / 4), old[3], calloc(old[3], sizeof(id_facts))};
    uint32_t *patched = malloc(2 * *size + 64 * sizeof *old);
    if (!patched || !m.ids) {
        free(patched);
        free(m.ids);
        return TUFF_FAIL_MEMORY("a shader");
    }

    size_t extensions_at = SPV_HEADER_WORDS;
    while ((old[extensions_at] & 0xffff) == OP_CAPABILITY) extensions_at += old[extensions_at] >> 16;
    uint32_t *end = append(patched, old, extensions_at);
    if (rules & specials) end = append(end, (uint32_t[]){2 << 16 | OP_CAPABILITY, SPV_CAPABILITY_SPECIALS_PRESERVE}, 2);
    if (rules & ~specials) end = append(end, (uint32_t[]){2 << 16 | OP_CAPABILITY, SPV_CAPABILITY_DENORM_PRESERVE}, 2);
    if (old[1] < VERSION_1_4) {
        static const char name[24] = "SPV_KHR_float_controls";
        *end = 7 << 16 | OP_EXTENSION;
        memcpy(end + 1, name, sizeof name);
        end += 7;
    }
    end = append(end, old + extensions_at, reflection->modes_at - extensions_at);
    for (uint32_t bit = 0; bit < 6; bit++) {
        uint32_t mode[] = {4 << 16 | OP_EXECUTION_MODE, reflection->entry_id,
                           bit < 3 ? MODE_SPECIALS_PRESERVE : MODE_DENORM_PRESERVE, 16u << bit % 3};
        if (rules >> bit & 1) end = append(end, mode, TUFF_COUNT(mode));
    }
    uint32_t types_at = find_types(&m, reflection->modes_at);
    end = append(end, old + reflection->modes_at, types_at - reflection->modes_at);
    if (keeps_specials) end = append_exact_sums(end, &m);
    end = append(end, old + types_at, m.count - types_at);
    free(m.ids);
    free(*words);
    *words = patched;
    *size = (size_t)(end - patched) * sizeof *end;
    return TUFF_OK;
}
