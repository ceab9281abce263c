// STL, binary and text.
#include <ctype.h>
#include <strings.h>

#include "io/bytes.h"
#include "io/foreign/foreign.h"
#include "io/foreign/vet.h"

enum { COUNT_OFFSET = 80, HEADER_SIZE = 84, TRIANGLE_SIZE = 50 };

static uint64_t binary_size(tuff_bytes file) {
    return HEADER_SIZE + (uint64_t)read_u32((const char *)file.data + COUNT_OFFSET) * TRIANGLE_SIZE;
}

bool foreign_is_binary_stl(tuff_bytes bytes) {
    return bytes.size >= HEADER_SIZE && bytes.size == binary_size(bytes);
}

static void vet_binary(vetting *vet, tuff_bytes file) {
    if (file.size < HEADER_SIZE || binary_size(file) > file.size) {
        vet_fail_truncated(vet);
        return;
    }
    vet->element_count = read_u32(vet->start + COUNT_OFFSET);
    tuff_bytes rest = bytes_after(file, binary_size(file));
    if (rest.size == 0) return;
    // Some writers pad the file, and assimp knows it by its exact size.
    if (rest.size % TRIANGLE_SIZE == 0 && memcmp(rest.data, bytes_after(rest, 1).data, rest.size - 1) != 0)
        LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the STL holds %zu triangles more than its header counts",
                    rest.size / TRIANGLE_SIZE);
    vet_replace(vet, rest, "", 0);
}

static void read_vertex(vetting *vet, float position[3]) {
    for (size_t axis = 0; axis < 3; axis++) position[axis] = (float)vet_position(vet, vet_word(vet), axis);
}

// assimp is handed a binary copy: its reader of text takes only lower case, and leaks on errors.
static void vet_text(vetting *vet) {
    vet_replace(vet, (tuff_bytes){vet->start, (size_t)(vet->end - vet->start)}, (char[HEADER_SIZE]){0}, HEADER_SIZE);
    bool in_solid = false;
    size_t corners = 0;
    float facet[5][3] = {0}; // a normal, which is not used, three corners, and two bytes of padding
    do {
        for (tuff_bytes word = vet_word(vet); word.size > 0; word = vet_word(vet)) {
            if (word_is_like(word, "vertex") && corners < 3) {
                read_vertex(vet, facet[++corners]);
            } else if (word_is_like(word, "vertex") || word_is_like(word, "endfacet")) {
                if (corners != 3 || word_is_like(word, "vertex"))
                    vet_fail_at_line(vet, "a facet does not have three vertices");
                vet_append(vet, &vet->copy, facet, TRIANGLE_SIZE);
                vet->element_count++;
                corners = 0;
            } else if (word_is_like(word, in_solid ? "endsolid" : "solid")) {
                in_solid = !in_solid;
                break; // a name follows
            }
        }
    } while (vet_next_line(vet));
    if (in_solid || corners > 0) vet_fail_truncated(vet);
    if (loader_ok(vet->load))
        memcpy(vet->copy.items + COUNT_OFFSET, &(uint32_t){(uint32_t)vet->element_count}, sizeof(uint32_t));
}

void vet_stl(vetting *vet) {
    tuff_bytes file = {vet->start, (size_t)(vet->end - vet->start)}, text = bytes_without_bom(file);
    while (text.size > 0 && isspace(*(const unsigned char *)text.data)) text = bytes_after(text, 1);
    // Binary headers often start with "solid" too, but a count of triangles nearly always has a zero byte.
    if (foreign_is_binary_stl(file) || strncasecmp(text.data, "solid", 5) != 0 ||
        (file.size >= HEADER_SIZE && memchr(vet->start, 0, HEADER_SIZE))) {
        vet_binary(vet, file);
    } else {
        vet->at = text.data;
        vet_text(vet);
    }
    if (vet->element_count == 0) LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the STL has no triangles");
}
