// FBX, binary and text: its nesting, which assimp parses by recursion, and the sizes that its arrays claim.
#include <stdlib.h>

#include "base/sizes.h"
#include "io/bytes.h"
#include "io/foreign/vet.h"

enum {
    MAX_DEPTH = 64, // real files nest less than ten deep
    VERSION_OFFSET = 23,
    HEADER_SIZE = 27,
    FIRST_WIDE_VERSION = 7500,
    MAX_DEFLATE_RATIO = 1032,
};

static void fail_too_deep(vetting *vet) {
    LOADER_FAIL(vet->load, TUFF_ERROR_LIMIT, "the FBX's records are past the limit on nesting of %d", MAX_DEPTH);
}

static void skip(vetting *vet, uint64_t size) {
    if (size > (uint64_t)(vet->end - vet->at)) vet_fail_truncated(vet);
    vet->at = loader_ok(vet->load) ? vet->at + size : vet->end;
}

static uint64_t read_number(vetting *vet, size_t size) {
    const char *at = vet->at;
    uint64_t value = 0;
    skip(vet, size);
    if (loader_ok(vet->load)) memcpy(&value, at, size);
    return value;
}

static void vet_array(vetting *vet, uint64_t item_size) {
    uint64_t size = read_number(vet, 4) * item_size;
    bool is_deflated = read_number(vet, 4) != 0;
    uint64_t stored = read_number(vet, 4);
    if (size > stored * (is_deflated ? MAX_DEFLATE_RATIO : 1)) vet_fail_truncated(vet);
    loader_charge(vet->load, size);
    skip(vet, stored);
}

static void vet_property(vetting *vet) {
    switch (read_number(vet, 1)) {
    case 'C': skip(vet, 1); break;
    case 'Y': skip(vet, 2); break;
    case 'I':
    case 'F': skip(vet, 4); break;
    case 'L':
    case 'D': skip(vet, 8); break;
    case 'R':
    case 'S': skip(vet, read_number(vet, 4)); break;
    case 'b':
    case 'c': vet_array(vet, 1); break;
    case 'i':
    case 'f': vet_array(vet, 4); break;
    case 'l':
    case 'd': vet_array(vet, 8); break;
    default: LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the FBX is broken: a property has no type that FBX has");
    }
}

// A record has its end, its properties and then records of its own. One whose end is zero closes a list.
static void vet_binary(vetting *vet) {
    skip(vet, VERSION_OFFSET);
    size_t width = read_number(vet, HEADER_SIZE - VERSION_OFFSET) >= FIRST_WIDE_VERSION ? 8 : 4, depth = 0;
    uint64_t ends[MAX_DEPTH];
    while (loader_ok(vet->load)) {
        while (depth > 0 && (uint64_t)(vet->at - vet->start) >= ends[depth - 1]) depth--;
        uint64_t end = read_number(vet, width), property_count = read_number(vet, width);
        skip(vet, width);
        skip(vet, read_number(vet, 1));
        if (end == 0 && depth == 0) return;
        if (end > (uint64_t)(vet->end - vet->start)) vet_fail_truncated(vet);
        for (uint64_t i = 0; i < property_count && loader_ok(vet->load); i++) vet_property(vet);
        if (depth == MAX_DEPTH)
            fail_too_deep(vet);
        else
            ends[depth++] = end;
    }
}

static void vet_text(vetting *vet) {
    size_t depth = 0;
    for (; vet->at < vet->end && loader_ok(vet->load); vet->at++) {
        if (*vet->at == ';' || *vet->at == '"') vet->at += 1 + strcspn(vet->at + 1, *vet->at == ';' ? "\r\n" : "\"");
        if (vet->at == vet->end) break;
        if (*vet->at == '{' && ++depth > MAX_DEPTH) fail_too_deep(vet);
        if (*vet->at == '}' && depth > 0) depth--;
        if (*vet->at == '*' && strtoull(vet->at + 1, NULL, 10) > (uint64_t)(vet->end - vet->at))
            vet_fail_truncated(vet);
    }
    if (depth > 0) vet_fail_truncated(vet);
}

void vet_fbx(vetting *vet) {
    if (bytes_start_with((tuff_bytes){vet->start, (size_t)(vet->end - vet->start)}, FBX_BINARY_MAGIC))
        vet_binary(vet);
    else
        vet_text(vet);
}
