// Reads SPIR-V files and writes, for layout.c, where they put each member of each struct named gpu_*.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"

enum { HEADER_WORDS = 5 };
enum {
    OP_NAME = 5,
    OP_MEMBER_NAME = 6,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_RUNTIME_ARRAY = 29,
    OP_DECORATE = 71,
    OP_MEMBER_DECORATE = 72
};
enum { ARRAY_STRIDE = 6, OFFSET = 35 };

typedef struct module {
    const uint32_t *start, *end;
} module;

// The instruction with this opcode whose first `count` operands are the given ones.
static const uint32_t *find(module m, uint32_t opcode, const uint32_t *operands, size_t count) {
    for (const uint32_t *word = m.start; word < m.end; word += *word >> 16)
        if ((*word & 0xffff) == opcode && memcmp(word + 1, operands, count * sizeof *operands) == 0) return word;
    return NULL;
}

static const char *shared_name(module m, uint32_t type) {
    const uint32_t *named = find(m, OP_NAME, &type, 1);
    return named && strncmp((const char *)(named + 2), "gpu_", 4) == 0 ? (const char *)(named + 2) : NULL;
}

static void list(FILE *out, module m) {
    for (const uint32_t *word = m.start; word < m.end; word += *word >> 16) {
        uint32_t opcode = *word & 0xffff;
        if (opcode == OP_MEMBER_DECORATE && word[3] == OFFSET && shared_name(m, word[1])) {
            const uint32_t *member = find(m, OP_MEMBER_NAME, word + 1, 2);
            if (member)
                fprintf(out, "MEMBER(%s, %s, %u)\n", shared_name(m, word[1]), (const char *)(member + 3), word[4]);
        } else if ((opcode == OP_TYPE_ARRAY || opcode == OP_TYPE_RUNTIME_ARRAY) && shared_name(m, word[2])) {
            const uint32_t *stride = find(m, OP_DECORATE, (const uint32_t[]){word[1], ARRAY_STRIDE}, 2);
            if (stride) fprintf(out, "STRIDE(%s, %u)\n", shared_name(m, word[2]), stride[3]);
        }
    }
}

int main(int count, char **arguments) {
    FILE *out = count > 1 ? fopen(arguments[1], "w") : NULL;
    if (!out) return 1;
    int status = 0;
    for (int i = 2; i < count && status == 0; i++) {
        void *bytes;
        size_t size;
        status = tuff_os_file_read(arguments[i], UINT32_MAX, &bytes, &size) != TUFF_OK;
        const uint32_t *words = bytes;
        if (status == 0) list(out, (module){words + HEADER_WORDS, (const uint32_t *)((const char *)bytes + size)});
        free(bytes);
    }
    return fclose(out) != 0 || status;
}
