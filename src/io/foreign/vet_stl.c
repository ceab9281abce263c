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
    // Some writers pad the file, and assimp knows it by its exact size.
    if (file.size > binary_size(file)) vet_replace(vet, bytes_after(file, binary_size(file)), "", 0);
}

// Some writers use capitals, and assimp reads only lower case.
static bool take_keyword(vetting *vet, tuff_bytes word, const char *keyword) {
    if (word.size != strlen(keyword) || strncasecmp(word.data, keyword, word.size) != 0) return false;
    if (!word_is(word, keyword)) vet_replace(vet, word, keyword, word.size);
    return true;
}

static void vet_text(vetting *vet) {
    bool in_solid = false;
    uint64_t corners = 0;
    do {
        for (tuff_bytes word = vet_word(vet); word.size > 0; word = vet_word(vet)) {
            if (take_keyword(vet, word, "vertex")) {
                for (size_t axis = 0; axis < 3; axis++) vet_text_coordinate(vet, vet_word(vet), axis);
                corners++;
            } else if (take_keyword(vet, word, "facet")) {
                // The normal is not used, and some writers fill it with words for "not a number".
                if (take_keyword(vet, vet_word(vet), "normal")) vet_replace(vet, vet_word(vet), "0", 1);
                for (int i = 0; i < 2; i++) vet_replace(vet, vet_word(vet), "0", 1);
                vet->element_count++;
            } else if (take_keyword(vet, word, "endfacet") && corners != 3 * vet->element_count) {
                vet_fail_at_line(vet, "a facet does not have three vertices");
            } else if (take_keyword(vet, word, in_solid ? "endsolid" : "solid")) {
                in_solid = !in_solid;
                break; // a name follows
            }
        }
    } while (vet_next_line(vet));
    if (in_solid || corners != 3 * vet->element_count) vet_fail_truncated(vet);
}

void vet_stl(vetting *vet) {
    tuff_bytes file = {vet->start, (size_t)(vet->end - vet->start)}, text = bytes_without_bom(file);
    while (text.size > 0 && isspace(*(const unsigned char *)text.data)) text = bytes_after(text, 1);
    // Binary headers often start with "solid" too, but a count of triangles nearly always has a zero byte.
    if (foreign_is_binary_stl(file) || strncasecmp(text.data, "solid", 5) != 0 ||
        (file.size >= HEADER_SIZE && memchr(vet->start, 0, HEADER_SIZE))) {
        vet_binary(vet, file);
        return;
    }
    vet_replace(vet, (tuff_bytes){vet->start, file.size - text.size}, "", 0);
    vet->at = text.data;
    vet_text(vet);
}
