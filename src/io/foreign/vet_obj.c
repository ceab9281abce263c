// OBJ. assimp tells statements by their first letters and loses data after some, so it gets only vertices, elements,
// groups, and materials that are named by their numbers.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "io/foreign/mtl.h"

enum { POSITIONS, UVS, NORMALS, LIST_COUNT };

typedef struct obj_walk {
    vetting *vet;
    int64_t defined[LIST_COUNT];
    int64_t largest[LIST_COUNT]; // a face may come before its vertices
    int64_t colored;             // of the positions
    // These wait for the next element: a group without any would hide a point cloud.
    tuff_bytes object, group, material;
    bool has_curves, has_warned;
} obj_walk;

static void drop_rest_of_line(vetting *vet, const char *from) {
    vet_rest_of_line(vet);
    if (vet->at > from) vet_replace(vet, (tuff_bytes){from, (size_t)(vet->at - from)}, "", 0);
}

static void insert(vetting *vet, const char *at, const char *text) {
    vet_replace(vet, (tuff_bytes){at, 0}, text, strlen(text));
}

// Continued lines are joined here: after a backslash, assimp skips all up to an LF, even where lines end with CR.
static tuff_bytes take_word(vetting *vet) {
    const char *from = vet->at;
    tuff_bytes word = vet_word(vet), gap = {from, (size_t)((const char *)word.data - from)};
    if (gap.size > 1 && memchr(from, '\\', gap.size)) vet_replace(vet, gap, " ", 1);
    return word;
}

// Keeps `kept` values, and drops the rest of the line. assimp would skip a line with a number of values that it does
// not expect, and every later index would be off by one.
static void vet_values(vetting *vet, size_t kept) {
    for (size_t i = 0; i < kept; i++) vet_text_value(vet, take_word(vet));
    drop_rest_of_line(vet, vet->at);
}

static size_t count_values(vetting *vet) {
    const char *before = vet->at;
    size_t count = 0;
    while (word_is_value(vet_word(vet))) count++;
    vet->at = before;
    return count;
}

// A fourth value is a weight, which matters only to curves. Further ones are a colour.
static void vet_vertex(obj_walk *walk) {
    vetting *vet = walk->vet;
    for (size_t axis = 0; axis < 3; axis++) vet_text_coordinate(vet, take_word(vet), axis);
    bool has_color = count_values(vet) >= 3;
    vet_values(vet, has_color ? 3 : 0);
    if (!has_color && vet->has_some_colors) insert(vet, vet->at, " -1 -1 -1"); // NO_COLOR, where assimp would put black
    walk->colored += has_color;
    walk->defined[POSITIONS]++;
}

static void vet_uv(vetting *vet) {
    bool lacks_v = count_values(vet) == 1;
    vet_values(vet, lacks_v ? 1 : 2);
    if (lacks_v) insert(vet, vet->at, " 0");
}

static void vet_index(obj_walk *walk, int list, tuff_bytes digits, int64_t index) {
    const char *first = digits.data;
    char plain[24];
    // Some exporters leave the indices of a list that they do not write. assimp would take these for normals.
    if (list == UVS && walk->defined[UVS] == 0 && walk->defined[NORMALS] > 0)
        vet_replace(walk->vet, digits, "", 0);
    else if (first[0] == '+' || first[first[0] == '-'] == '0') // it finds a number's end from its value
        vet_replace(walk->vet, digits, plain, (size_t)snprintf(plain, sizeof plain, "%" PRId64, index));
    walk->largest[list] = TUFF_MAX(walk->largest[list], index);
}

static void vet_corner(obj_walk *walk, tuff_bytes word) {
    const char *at = word.data, *end = at + word.size;
    for (int list = 0; list < LIST_COUNT && at < end; list++) {
        char *after = (char *)at;
        int64_t index = list > POSITIONS && *at == '/' ? 0 : strtoll(at, &after, 10);
        if ((after < end && *after != '/') || (index == 0 && (after > at || list == POSITIONS)) ||
            index < -walk->defined[list])
            vet_fail_at_line(walk->vet, "the index \"%.*s\" is not a number or out of range",
                             (int)TUFF_MIN(word.size, 40), (const char *)word.data);
        else if (index != 0)
            vet_index(walk, list, (tuff_bytes){at, (size_t)(after - at)}, index);
        at = after + 1;
    }
}

static void insert_group(vetting *vet, const char *at, tuff_bytes name) {
    char line[300];
    if (name.size == 0) return;
    size_t length = TUFF_MIN(TUFF_MIN(name.size, strcspn(name.data, "\f\r\n")), 256);
    while (length > 0 && ((const char *)name.data)[length - 1] == '\\') length--; // it would join the next line
    snprintf(line, sizeof line, "g %.*s\n", (int)length, (const char *)name.data);
    insert(vet, at, line);
}

// Objects become groups, because assimp adds an object whose name comes again to the one before it.
static void insert_waiting(obj_walk *walk, const char *at) {
    insert_group(walk->vet, at, walk->object);
    insert_group(walk->vet, at, walk->group);
    if (walk->material.data) {
        char line[32];
        snprintf(line, sizeof line, "usemtl %zu\n", mtl_find(walk->vet, walk->material));
        insert(walk->vet, at, line);
    }
    walk->object = walk->group = walk->material = (tuff_bytes){0};
}

static void vet_element(obj_walk *walk, const char *line, uint64_t needed) {
    vetting *vet = walk->vet;
    insert_waiting(walk, line);
    uint64_t corners = 0;
    tuff_bytes word = take_word(vet);
    for (; word_is_value(word); word = take_word(vet), corners++) vet_corner(walk, word);
    if (corners < needed && vet->at == vet->end) vet_fail_truncated(vet);
    drop_rest_of_line(vet, word.data);
    vet->element_count += corners < needed ? 1 : corners - needed + 1;
}

// One that assimp does not get to see.
static void note_statement(obj_walk *walk, tuff_bytes keyword) {
    static const char *const harmless[] = {"s",     "mg",       "vp",       "usemap",     "maplib",   "lod",
                                           "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj"};
    vetting *vet = walk->vet;
    if (word_is(keyword, "o")) {
        walk->object = vet_rest_of_line(vet);
        walk->group = (tuff_bytes){0};
    } else if (word_is(keyword, "g")) {
        walk->group = vet_rest_of_line(vet);
    } else if (word_is(keyword, "usemtl")) {
        walk->material = vet_rest_of_line(vet);
    } else if (word_is(keyword, "mtllib")) {
        if (!vet->is_second_walk) mtl_read_libraries(vet);
    } else if (!walk->has_warned && word_is_value(keyword) && !word_is_among(keyword, harmless, TUFF_COUNT(harmless))) {
        loader_warn(vet->load, "line %zu: Tuff does not read \"%.*s\"; such statements are ignored", vet_line(vet),
                    (int)TUFF_MIN(keyword.size, 40), (const char *)keyword.data);
        walk->has_warned = true;
    }
    walk->has_curves |= word_is(keyword, "curv") || word_is(keyword, "surf");
}

static void vet_statement(obj_walk *walk) {
    vetting *vet = walk->vet;
    const char *line = vet->at;
    tuff_bytes keyword = vet_word(vet);
    // assimp skips a line that is indented.
    if (keyword.data != line) vet_replace(vet, (tuff_bytes){line, (size_t)((const char *)keyword.data - line)}, "", 0);
    if (word_is(keyword, "v")) {
        vet_vertex(walk);
    } else if (word_is(keyword, "vt")) {
        walk->defined[UVS]++;
        vet_uv(vet);
    } else if (word_is(keyword, "vn")) {
        walk->defined[NORMALS]++;
        vet_values(vet, 3);
    } else if (word_is(keyword, "f") || word_is(keyword, "fo")) {
        vet_element(walk, keyword.data, 3);
    } else if (word_is(keyword, "l") || word_is(keyword, "p")) {
        vet_element(walk, keyword.data, word_is(keyword, "l") ? 2 : 1);
    } else {
        note_statement(walk, keyword);
        drop_rest_of_line(vet, keyword.data);
    }
}

void vet_obj(vetting *vet) {
    static const char *const names[] = {"vertices", "texture coordinates", "normals"};
    // Left alone, faces before any usemtl would get the first material that follows.
    obj_walk walk = {.vet = vet, .material = {"", 0}, .has_warned = vet->is_second_walk};
    do vet_statement(&walk);
    while (vet_next_line(vet));
    if (walk.defined[POSITIONS] == 0) LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the OBJ has no vertices");
    for (int list = 0; list < LIST_COUNT; list++)
        if (walk.defined[list] > 0 && walk.largest[list] > walk.defined[list])
            LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the index %" PRId64 " is out of range: there are %" PRId64 " %s",
                        walk.largest[list], walk.defined[list], names[list]);
    if (vet->element_count == 0 && walk.has_curves)
        LOADER_FAIL(vet->load, TUFF_ERROR_UNSUPPORTED,
                    "the OBJ has only free-form curves or surfaces; export it as polygons");
    if (vet->element_count == 0) vet->element_count = (uint64_t)walk.defined[POSITIONS];
    vet->has_some_colors = walk.colored > 0 && walk.colored < walk.defined[POSITIONS];
    insert(vet, vet->end, "\n# the end, and long enough for assimp\n");
}
