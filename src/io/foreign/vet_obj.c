// OBJ, and the gathering of its material libraries: assimp is handed those as one file, and opens none itself.
#include <inttypes.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "io/bytes.h"
#include "io/foreign/vet.h"
#include "io/reference.h"

enum { POSITIONS, UVS, NORMALS, LIST_COUNT };

typedef struct obj_counts {
    int64_t defined[LIST_COUNT];
    int64_t largest[LIST_COUNT]; // a face may come before its vertices
    bool has_material;
} obj_counts;

static void append_text(vetting *vet, const char *text) {
    vet_append(vet, &vet->materials, text, strlen(text));
}

static void warn_of_transform(vetting *library, tuff_bytes option) {
    double plain = word_is(option, "-s") ? 1 : 0;
    char *next;
    if (strtod(library->at, &next) != plain || strtod(next, NULL) != plain)
        loader_warn(library->load, "a material's texture has the option %.2s, which is ignored",
                    (const char *)option.data);
}

static void append_library(vetting *vet, input *file) {
    if (file->was_used) return;
    file->was_used = true;
    tuff_bytes text = bytes_without_bom(file->bytes);
    vetting library = {.load = vet->load, .at = text.data, .end = (const char *)text.data + text.size};
    do {
        tuff_bytes line = vet_rest_of_line(&library);
        library.at = line.data;
        bool starts_material = word_is(vet_word(&library), "newmtl");
        for (tuff_bytes word = vet_word(&library); word.size > 0; word = vet_word(&library))
            if (word_is(word, "-s") || word_is(word, "-o")) warn_of_transform(&library, word);
        vet_append(vet, &vet->materials, line.data, line.size);
        // Without a Kd of its own, a material would darken its texture with assimp's grey. Ni marks it as defined.
        append_text(vet, starts_material ? "\nKd 1 1 1\nNi 1.5\n" : "\n");
    } while (vet_next_line(&library));
}

static bool try_library(vetting *vet, tuff_bytes name) {
    bool is_quoted = name.size > 2 && bytes_start_with(name, "\"") && ((const char *)name.data)[name.size - 1] == '"';
    char *text = loader_scratch(vet->load, name.size + 1, 1);
    if (!text) return false;
    memcpy(text, (const char *)name.data + is_quoted, name.size - (is_quoted ? 2 : 0));
    input *file = reference_read(vet->load, text, REFERENCE_PATH);
    if (file)
        append_library(vet, file);
    else if (!loader_ok(vet->load))
        tuff_error_set(vet->load->status, "mtllib: %s", tuff_last_error());
    return file != NULL;
}

// The format lists several names, but exporters also write a single one with spaces.
static void read_libraries(vetting *vet) {
    tuff_bytes all = vet_rest_of_line(vet);
    if (all.size == 0 || try_library(vet, all)) return;
    bool found = false;
    vet->at = all.data;
    for (tuff_bytes name = vet_word(vet); name.size > 0 && name.size < all.size; name = vet_word(vet))
        found |= try_library(vet, name);
    if (!found)
        loader_warn(vet->load, "the material library \"%.*s\" is missing; using the default material",
                    (int)TUFF_MIN(all.size, 300), (const char *)all.data);
}

static bool is_value(tuff_bytes word) {
    return word.size > 0 && !bytes_start_with(word, "#");
}

// Keeps `kept` values, and drops the rest of the line. assimp would skip a line with a number of values that it does
// not expect, and every later index would be off by one.
static void vet_values(vetting *vet, size_t kept) {
    for (size_t i = 0; i < kept; i++) vet_text_value(vet, vet_word(vet));
    tuff_bytes rest = vet_rest_of_line(vet);
    if (rest.size > 0) vet_replace(vet, rest, "", 0);
}

static size_t count_values(const vetting *vet) {
    vetting ahead = *vet;
    size_t count = 0;
    while (is_value(vet_word(&ahead))) count++;
    return count;
}

// A fourth value is a weight, which matters only to curves. Further ones are a colour.
static void vet_vertex(vetting *vet) {
    for (size_t axis = 0; axis < 3; axis++) vet_text_coordinate(vet, vet_word(vet), axis);
    vet_values(vet, count_values(vet) >= 3 ? 3 : 0);
}

static void vet_uv(vetting *vet) {
    bool lacks_v = count_values(vet) == 1;
    vet_values(vet, lacks_v ? 1 : 2);
    if (lacks_v) vet_replace(vet, (tuff_bytes){vet->at, 0}, " 0", 2);
}

static void vet_corner(vetting *vet, tuff_bytes word, obj_counts *counts) {
    const char *at = word.data, *end = at + word.size;
    for (int list = 0; list < LIST_COUNT && at < end; list++) {
        char *after = (char *)at;
        int64_t index = list > POSITIONS && *at == '/' ? 0 : strtoll(at, &after, 10);
        if ((after < end && *after != '/') || (index == 0 && (after > at || list == POSITIONS)) ||
            index < -counts->defined[list])
            vet_fail_at_line(vet, "the index \"%.*s\" is not a number or out of range", (int)TUFF_MIN(word.size, 40),
                             (const char *)word.data);
        counts->largest[list] = TUFF_MAX(counts->largest[list], index);
        at = after + 1;
    }
}

static void vet_element(vetting *vet, tuff_bytes keyword, obj_counts *counts) {
    // Left alone, faces before any usemtl would get the library's last material.
    static const char first_material[] = "usemtl DefaultMaterial\n";
    if (!counts->has_material)
        vet_replace(vet, (tuff_bytes){keyword.data, 0}, first_material, sizeof first_material - 1);
    counts->has_material = true;
    uint64_t corners = 0, needed = word_is(keyword, "f") ? 3 : word_is(keyword, "l") ? 2 : 1;
    for (tuff_bytes word = vet_word(vet); is_value(word); word = vet_word(vet), corners++)
        vet_corner(vet, word, counts);
    if (corners < needed && vet->at == vet->end) vet_fail_truncated(vet);
    vet->element_count += corners < needed ? 1 : corners - needed + 1;
}

static void vet_statement(vetting *vet, obj_counts *counts) {
    const char *line = vet->at;
    tuff_bytes keyword = vet_word(vet);
    // assimp skips a line that is indented.
    if (keyword.data != line) vet_replace(vet, (tuff_bytes){line, (size_t)((const char *)keyword.data - line)}, "", 0);
    if (word_is(keyword, "v")) {
        counts->defined[POSITIONS]++;
        vet_vertex(vet);
    } else if (word_is(keyword, "vt")) {
        counts->defined[UVS]++;
        vet_uv(vet);
    } else if (word_is(keyword, "vn")) {
        counts->defined[NORMALS]++;
        vet_values(vet, 3);
    } else if (word_is(keyword, "f") || word_is(keyword, "l") || word_is(keyword, "p")) {
        vet_element(vet, keyword, counts);
    } else if (word_is(keyword, "mtllib") && !vet->is_second_walk) {
        read_libraries(vet);
    }
    counts->has_material |= word_is(keyword, "usemtl");
}

void vet_obj(vetting *vet) {
    static const char *const names[] = {"vertices", "texture coordinates", "normals"};
    obj_counts counts = {0};
    do vet_statement(vet, &counts);
    while (vet_next_line(vet));
    if (counts.defined[POSITIONS] == 0) LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the OBJ has no vertices");
    // Some exporters leave the indices of a list that they do not write.
    for (int list = 0; list < LIST_COUNT; list++)
        if (counts.defined[list] > 0 && counts.largest[list] > counts.defined[list])
            LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the index %" PRId64 " is out of range: there are %" PRId64 " %s",
                        counts.largest[list], counts.defined[list], names[list]);
    if (vet->element_count == 0) vet->element_count = (uint64_t)counts.defined[POSITIONS];
    vet_replace(vet, (tuff_bytes){vet->end, 0}, "\n# the end, and long enough for assimp\n", 39);
}
