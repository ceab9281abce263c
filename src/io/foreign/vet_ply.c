// PLY, text and binary. assimp crashes on truncated files and misreads blank lines, unknown elements and values that
// belong to faces, so it is always handed a plain binary copy with only what Tuff uses.
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "io/bytes.h"
#include "io/foreign/vet.h"
#include "io/reference.h"

enum { MAX_ELEMENTS = 32, MAX_PROPERTIES = 512 };

typedef struct ply_type {
    const char *names[2];
    uint32_t size;
    char kind;
} ply_type;

static const ply_type TYPES[] = {
    {{"char", "int8"}, 1, 'i'},     {{"uchar", "uint8"}, 1, 'u'},    {{"short", "int16"}, 2, 'i'},
    {{"ushort", "uint16"}, 2, 'u'}, {{"int", "int32"}, 4, 'i'},      {{"uint", "uint32"}, 4, 'u'},
    {{"float", "float32"}, 4, 'f'}, {{"double", "float64"}, 8, 'f'},
};

// Those before CORNERS are a vertex's values.
typedef enum ply_role { X, Y, Z, NX, NY, NZ, RED, GREEN, BLUE, U, V, CORNERS, CORNER_UVS, UNUSED } ply_role;

enum { SPELLING_COUNT = 3 };

static const char *const ROLE_NAMES[UNUSED][SPELLING_COUNT] = {
    {"x"},
    {"y"},
    {"z"},
    {"nx", "normal_x"},
    {"ny", "normal_y"},
    {"nz", "normal_z"},
    {"red", "r", "diffuse_red"},
    {"green", "g", "diffuse_green"},
    {"blue", "b", "diffuse_blue"},
    {"s", "u", "texture_u"},
    {"t", "v", "texture_v"},
    {"vertex_indices", "vertex_index"},
    {"texcoord"},
};

typedef struct ply_property {
    const ply_type *type, *length_type; // the second only for a list
    ply_role role;
    uint32_t spelling; // which of the role's names it has
} ply_property;

typedef struct ply_element {
    tuff_bytes name;
    uint64_t count;
    uint32_t first_property, property_count;
    bool has[UNUSED + 1];
} ply_element;

typedef struct ply_vertex {
    float values[CORNERS];
} ply_vertex;

typedef struct ply {
    vetting *vet;
    bool is_text, big_endian;
    uint32_t element_count, property_count;
    ply_element elements[MAX_ELEMENTS];
    ply_property properties[MAX_PROPERTIES];
    // The record being read.
    ply_vertex record;
    TUFF_ARRAY(double) lists[2]; // for CORNERS and CORNER_UVS
    // The copy. Faces with colours or texture coordinates of their own get vertices of their own.
    bool has[CORNERS];
    TUFF_ARRAY(ply_vertex) vertices, face_vertices;
    char_array faces;
    uint64_t face_count;
} ply;

static const ply_type *find_type(vetting *vet, tuff_bytes word) {
    for (size_t i = 0; i < TUFF_COUNT(TYPES); i++)
        if (word_is(word, TYPES[i].names[0]) || word_is(word, TYPES[i].names[1])) return &TYPES[i];
    vet_fail_at_line(vet, "a property's type is not one of PLY's");
    return TYPES;
}

static ply_role find_role(tuff_bytes word, bool is_list, uint32_t *spelling) {
    for (ply_role role = is_list ? CORNERS : X; role < (is_list ? UNUSED : CORNERS); role++)
        for (*spelling = 0; *spelling < SPELLING_COUNT && ROLE_NAMES[role][*spelling]; ++*spelling)
            if (word_is_like(word, ROLE_NAMES[role][*spelling])) return role;
    return UNUSED;
}

// Only a whole set of names counts: alone, r is more likely a radius than red, and t a time.
static void keep_whole_set(ply *file, ply_element *element, ply_role first, ply_role last) {
    ply_property *start = file->properties + element->first_property, *end = start + element->property_count;
    uint32_t found[SPELLING_COUNT] = {0}, whole = (2u << (last - first)) - 1, chosen = 0;
    for (const ply_property *at = start; at < end; at++)
        if (at->role >= first && at->role <= last) found[at->spelling] |= 1u << (at->role - first);
    while (chosen < SPELLING_COUNT && found[chosen] != whole) chosen++;
    for (ply_property *at = start; at < end; at++)
        if (at->role >= first && at->role <= last && at->spelling != chosen) at->role = UNUSED;
    for (ply_role role = first; role <= last; role++) element->has[role] = chosen < SPELLING_COUNT;
}

static void parse_property(ply *file) {
    vetting *vet = file->vet;
    if (file->element_count == 0 || file->property_count == MAX_PROPERTIES) {
        vet_fail_at_line(vet, "a property comes before any element, or after %d others", MAX_PROPERTIES);
        return;
    }
    ply_element *element = &file->elements[file->element_count - 1];
    ply_property *property = &file->properties[file->property_count++];
    tuff_bytes word = vet_word(vet);
    property->length_type = word_is(word, "list") ? find_type(vet, vet_word(vet)) : NULL;
    property->type = find_type(vet, property->length_type ? vet_word(vet) : word);
    property->role = find_role(vet_word(vet), property->length_type != NULL, &property->spelling);
    element->has[property->role] = true;
    element->property_count++;
}

static void parse_element(ply *file) {
    tuff_bytes name = vet_word(file->vet);
    double count = vet_number(file->vet, vet_word(file->vet));
    if (file->element_count < MAX_ELEMENTS && count >= 0 && count <= UINT32_MAX && count == floor(count))
        file->elements[file->element_count++] =
            (ply_element){.name = name, .count = (uint64_t)count, .first_property = file->property_count};
    else
        vet_fail_at_line(file->vet, "an element's count is out of range, or it comes after %d others", MAX_ELEMENTS);
}

static void parse_texture(vetting *vet) {
    const char *name = vet_copy_text(vet, vet_rest_of_line(vet));
    if (vet->texture_count++ == 0) vet->texture = name;
    reference_note(vet->load, NULL, name, REFERENCE_PATH);
}

static void parse_header(ply *file) {
    vetting *vet = file->vet;
    tuff_bytes format = {0}, word = {0};
    while (!word_is(word, "end_header") && vet_next_line(vet)) {
        word = vet_word(vet);
        if (word_is(word, "format")) format = vet_word(vet);
        if (word_is(word, "element")) parse_element(file);
        if (word_is(word, "property")) parse_property(file);
        if (word_is(word, "comment") && word_is(vet_word(vet), "TextureFile")) parse_texture(vet);
    }
    if (!word_is(word, "end_header")) vet_fail_truncated(vet);
    vet_next_line(vet);
    for (uint32_t i = 0; i < file->element_count; i++) {
        keep_whole_set(file, &file->elements[i], NX, NZ);
        keep_whole_set(file, &file->elements[i], RED, BLUE);
        keep_whole_set(file, &file->elements[i], U, V);
    }
    file->is_text = word_is(format, "ascii");
    file->big_endian = word_is(format, "binary_big_endian");
    if (!file->is_text && !file->big_endian && !word_is(format, "binary_little_endian"))
        LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the PLY's header names no format that PLY has");
}

static tuff_bytes next_word(vetting *vet) {
    tuff_bytes word = vet_word(vet);
    while (word.size == 0 && vet_next_line(vet)) word = vet_word(vet);
    return word;
}

static double read_value(const ply *file, const ply_type *type) {
    vetting *vet = file->vet;
    if (file->is_text) return vet_number(vet, next_word(vet));
    if ((size_t)(vet->end - vet->at) < type->size) {
        vet_fail_truncated(vet);
        return 0;
    }
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {0};
    for (uint32_t i = 0; i < type->size; i++)
        value.bits = value.bits << 8 | (uint8_t)vet->at[file->big_endian ? i : type->size - 1 - i];
    vet->at += type->size;
    if (type->kind == 'f') return type->size == 4 ? value.single : value.wide;
    int64_t sign = type->kind == 'i' ? (INT64_C(1) << 8 * type->size) / 2 : 0;
    return (double)(((int64_t)value.bits ^ sign) - sign);
}

static void read_list(ply *file, const ply_property *property) {
    vetting *vet = file->vet;
    double length = read_value(file, property->length_type);
    if (!(length >= 0 && length <= (double)(vet->end - vet->at))) vet_fail_truncated(vet);
    if (!loader_ok(vet->load)) return;
    if (property->role != UNUSED) file->lists[property->role - CORNERS].count = 0;
    for (uint64_t i = 0; i < (uint64_t)length && loader_ok(vet->load); i++) {
        double value = read_value(file, property->type);
        if (property->role != UNUSED && !TUFF_ARRAY_PUSH(&file->lists[property->role - CORNERS], value))
            loader_try(vet->load, TUFF_ERROR_OUT_OF_MEMORY);
    }
}

static void read_record(ply *file, const ply_element *element, bool is_vertex) {
    for (uint32_t i = 0; i < element->property_count; i++) {
        const ply_property *property = &file->properties[element->first_property + i];
        if (property->length_type) {
            read_list(file, property);
            continue;
        }
        double value = read_value(file, property->type);
        if (is_vertex && property->role <= Z) {
            if (!(fabs(value) <= FLT_MAX))
                LOADER_FAIL(file->vet->load, TUFF_ERROR_DATA, "the position of vertex %zu is not finite",
                            file->vertices.count);
            value = vet_coordinate(file->vet, value, property->role);
        }
        if (property->role >= RED && property->role <= BLUE && property->type->kind != 'f')
            value /= property->type->size == 2 ? UINT16_MAX : UINT8_MAX;
        if (property->role != UNUSED) file->record.values[property->role] = fabs(value) <= FLT_MAX ? (float)value : 0;
    }
}

// Gives the corner's index in the copy.
static uint32_t add_corner(ply *file, const ply_element *element, size_t corner) {
    double index = file->lists[0].items[corner];
    if (!(index >= 0 && index < (double)file->vertices.count && index == floor(index))) {
        LOADER_FAIL(file->vet->load, TUFF_ERROR_DATA,
                    "the index %.16g of face %" PRIu64 " is out of range: there are %zu vertices", index,
                    file->face_count, file->vertices.count);
        return 0;
    }
    if (!element->has[RED] && !element->has[CORNER_UVS]) return (uint32_t)index;
    ply_vertex vertex = file->vertices.items[(size_t)index];
    for (ply_role role = RED; element->has[RED] && role <= BLUE; role++) {
        vertex.values[role] = file->record.values[role];
        file->has[role] = true;
    }
    for (ply_role role = U; element->has[CORNER_UVS] && role <= V && 2 * corner + 1 < file->lists[1].count; role++) {
        vertex.values[role] = (float)file->lists[1].items[2 * corner + role - U];
        file->has[role] = true;
    }
    if (!TUFF_ARRAY_PUSH(&file->face_vertices, vertex)) loader_try(file->vet->load, TUFF_ERROR_OUT_OF_MEMORY);
    return (uint32_t)file->face_vertices.count - 1;
}

static void add_face(ply *file, const ply_element *element, size_t first, size_t count, bool reversed) {
    if (count == 0) return;
    vet_append(file->vet, &file->faces, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        uint32_t index = add_corner(file, element, first + (reversed ? count - 1 - i : i));
        vet_append(file->vet, &file->faces, &index, sizeof index);
    }
    file->face_count++;
    file->vet->element_count += count > 2 ? count - 2 : 1;
}

// An index of -1 starts a new strip.
static void add_strips(ply *file, const ply_element *element) {
    for (size_t i = 0, length = 0; i < file->lists[0].count; i++) {
        length = file->lists[0].items[i] == -1 ? 0 : length + 1;
        if (length >= 3) add_face(file, element, i - 2, 3, length % 2 == 0);
    }
}

static void read_element(ply *file, const ply_element *element) {
    loader *load = file->vet->load;
    bool is_vertex = word_is(element->name, "vertex"), is_face = word_is(element->name, "face");
    bool is_strip = word_is(element->name, "tristrips");
    if (element->count == 0) return;
    if (is_vertex ? !element->has[X] || !element->has[Y] : (is_face || is_strip) && !element->has[CORNERS])
        LOADER_FAIL(load, TUFF_ERROR_DATA, "the PLY's vertices have no x and y, or its faces no vertex_indices");
    if (word_is(element->name, "edge") && !file->vet->is_second_walk)
        loader_warn(load, "the PLY's edges are not drawn");
    if (element->count * element->property_count > (uint64_t)(file->vet->end - file->vet->at))
        vet_fail_truncated(file->vet);
    if (is_vertex) memcpy(file->has, element->has, sizeof file->has);
    if (is_vertex) loader_charge(load, element->count * sizeof(ply_vertex));
    file->record = (ply_vertex){0};
    for (uint64_t i = 0; i < element->count && element->property_count > 0 && loader_ok(load); i++) {
        read_record(file, element, is_vertex);
        if (is_vertex && !TUFF_ARRAY_PUSH(&file->vertices, file->record)) loader_try(load, TUFF_ERROR_OUT_OF_MEMORY);
        if (is_face) add_face(file, element, 0, file->lists[0].count, false);
        if (is_strip) add_strips(file, element);
    }
}

static void write_copy(ply *file) {
    vetting *vet = file->vet;
    const ply_vertex *vertices = file->face_vertices.count ? file->face_vertices.items : file->vertices.items;
    size_t count = file->face_vertices.count ? file->face_vertices.count : file->vertices.count;
    if (count == 0) LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the PLY has no vertices");
    if (file->face_count == 0) vet->element_count = count;
    file->has[Z] = true;
    char header[1024];
    int length =
        sprintf(header, "ply\nformat binary_little_endian 1.0\nelement vertex %zu\nproperty uchar zero\n", count);
    for (ply_role role = X; role < CORNERS; role++)
        if (file->has[role]) length += sprintf(header + length, "property float %s\n", ROLE_NAMES[role][0]);
    if (file->face_count > 0)
        length += sprintf(header + length, "element face %" PRIu64 "\nproperty list uint uint vertex_indices\n",
                          file->face_count);
    length += sprintf(header + length, "end_header\n");
    vet_replace(vet, (tuff_bytes){vet->start, (size_t)(vet->end - vet->start)}, header, (size_t)length);
    for (size_t i = 0; i < count; i++) {
        char record[1 + sizeof(ply_vertex)] = {0}; // the zero keeps assimp from taking a first byte for a line's end
        size_t size = 1;
        for (ply_role role = X; role < CORNERS; size += file->has[role++] ? sizeof(float) : 0)
            memcpy(record + size, &vertices[i].values[role], sizeof(float));
        vet_append(vet, &vet->copy, record, size);
    }
    vet_append(vet, &vet->copy, file->faces.items, file->faces.count);
}

void vet_ply(vetting *vet) {
    ply *file = loader_scratch(vet->load, 1, sizeof *file);
    if (!file) return;
    file->vet = vet;
    vet->texture_count = 0;
    parse_header(file);
    for (uint32_t i = 0; i < file->element_count; i++) read_element(file, &file->elements[i]);
    // A count or a property that the header lacks has put all later values in the wrong places.
    tuff_bytes spare = file->is_text ? next_word(vet) : (tuff_bytes){0};
    if (spare.size > 0 && strspn(spare.data, "+-.0123456789") > 0)
        vet_fail_at_line(vet, "the PLY has more values than its header declares");
    if (loader_ok(vet->load)) write_copy(file);
    void *blocks[] = {file->lists[0].items, file->lists[1].items, file->vertices.items, file->face_vertices.items,
                      file->faces.items};
    for (size_t i = 0; i < TUFF_COUNT(blocks); i++) free(blocks[i]);
}
