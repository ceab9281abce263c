#include "io/foreign/mtl.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "io/bytes.h"
#include "io/reference.h"

typedef struct library_reader {
    vetting *obj, text;
    const input *file;
    classic_material *material; // NULL where statements have no effect
    bool has_dissolve;
} library_reader;

size_t mtl_find(vetting *vet, tuff_bytes name) {
    if (!vet->material_by_name) vet->material_by_name = json_object();
    const json_t *known = json_object_getn(vet->material_by_name, name.data, name.size);
    if (known) return (size_t)json_integer_value(known);
    size_t index = vet->materials.count;
    classic_material added = classic_default(name.size > 0 ? vet_copy_text(vet, name) : NULL);
    if (!loader_charge(vet->load, sizeof added)) return 0;
    if (TUFF_ARRAY_PUSH(&vet->materials, added) &&
        json_object_setn_new_nocheck(vet->material_by_name, name.data, name.size, json_integer((json_int_t)index)) == 0)
        return index;
    loader_try(vet->load, TUFF_FAIL_MEMORY("a material"));
    return 0;
}

static const char *file_name(vetting *text, tuff_bytes name) {
    const char *start = name.data;
    bool is_quoted = name.size > 2 && start[0] == '"' && start[name.size - 1] == '"';
    return vet_copy_text(text, is_quoted ? (tuff_bytes){start + 1, name.size - 2} : name);
}

// Exporters that heed their user's locale write decimal commas, and Windows prints a NaN as 1.#QNAN or -1.#IND.
static bool parse_number(tuff_bytes word, float *value) {
    char digits[128], *end;
    snprintf(digits, sizeof digits, "%.*s", (int)TUFF_MIN(word.size, sizeof digits), (const char *)word.data);
    char *comma = strchr(digits, ',');
    if (comma) *comma = comma[1] ? '.' : '\0';
    *value = strtof(digits, &end);
    if (*end == '#' && end > digits && end[-1] == '.') *value = NAN;
    // People who write these files by hand bring C's habits.
    bool has_c_ending = strcmp(end, "f") == 0 || strcmp(end, ";") == 0 || strncmp(end, "//", 2) == 0;
    return end > digits && (*end == '\0' || *end == '#' || has_c_ending);
}

// Gives how many of the at most `most` numbers were there. A word that is something else stays unread.
static size_t read_numbers(vetting *text, float *values, size_t most) {
    for (size_t count = 0; count < most; count++) {
        const char *before = text->at;
        float value;
        if (!parse_number(vet_word(text), &value)) {
            text->at = before;
            return count;
        }
        if (isfinite(value)) values[count] = value;
    }
    return most;
}

// One number stands for all three of a colour.
static void read_value(vetting *text, float *values, size_t width) {
    size_t count = read_numbers(text, values, width);
    if (count == width) return;
    tuff_bytes word = vet_word(text);
    if (word_is_value(word) || count == 2) vet_fail_number(text, word);
    if (count == 1) values[2] = values[1] = values[0];
}

// False if the word is no option, and so starts the file's name.
static bool read_option(vetting *text, tuff_bytes word, classic_map *map) {
    static const char *const unused[] = {"-blendu", "-blendv",  "-bm",     "-boost",     "-cc",
                                         "-type",   "-imfchan", "-texres", "-colorspace"};
    if (word_is(word, "-s") || word_is(word, "-o")) {
        read_numbers(text, word_is(word, "-s") ? map->scale : map->offset, 2);
        read_numbers(text, &(float){0}, 1);
    } else if (word_is(word, "-t") || word_is(word, "-mm")) {
        read_numbers(text, (float[3]){0}, 3);
    } else if (word_is(word, "-clamp")) {
        map->wrap_u = map->wrap_v = word_is_like(vet_word(text), "on") ? TUFF_MAP_CLAMP : TUFF_MAP_REPEAT;
    } else if (word_is_among(word, unused, TUFF_COUNT(unused))) {
        vet_word(text);
    } else {
        return false;
    }
    return true;
}

// The format puts options before the name, and Maya puts some after it.
static classic_map read_map(vetting *text) {
    classic_map map = {.scale = {1, 1}};
    tuff_bytes word = vet_word(text);
    while (read_option(text, word, &map)) word = vet_word(text);
    if (word.size == 0) return map;
    const char *start = text->at = word.data;
    tuff_bytes name = vet_rest_of_line(text);
    vetting rest = *text;
    for (rest.at = start; (word = vet_word(&rest)).size > 0 && rest.at <= text->at;)
        if (!read_option(&rest, word, &map)) name.size = (size_t)(rest.at - start);
    map.file = file_name(text, name);
    return map;
}

static bool names_map(tuff_bytes keyword) {
    static const char *const others[] = {"bump", "decal", "disp", "norm", "refl"};
    bool found = keyword.size > 4 && word_is_like((tuff_bytes){keyword.data, 4}, "map_");
    for (size_t i = 0; i < TUFF_COUNT(others); i++) found |= word_is_like(keyword, others[i]);
    return found;
}

static void start_material(library_reader *reader) {
    size_t index = mtl_find(reader->obj, vet_rest_of_line(&reader->text));
    classic_material *found = loader_ok(reader->obj->load) ? &reader->obj->materials.items[index] : NULL;
    reader->material = found && !found->is_defined ? found : NULL;
    reader->has_dissolve = false;
    if (!reader->material) return;
    found->is_defined = true;
    found->library = reader->file;
}

// Some exporters mean the opacity by Tr, and they write d as well. So d decides.
static void read_opacity(library_reader *reader, bool is_dissolve) {
    vetting *text = &reader->text;
    const char *before = text->at;
    if (!word_is(vet_word(text), "-halo")) text->at = before;
    float value = is_dissolve ? 1 : 0;
    read_value(text, &value, 1);
    if (is_dissolve || !reader->has_dissolve) reader->material->opacity = is_dissolve ? value : 1 - value;
    reader->has_dissolve |= is_dissolve;
}

static void read_statement(library_reader *reader) {
    static const struct {
        const char *keyword;
        classic_slot slot;
    } maps[] = {{"map_Kd", CLASSIC_DIFFUSE},  {"map_d", CLASSIC_OPACITY},   {"map_Pr", CLASSIC_ROUGHNESS},
                {"map_Pm", CLASSIC_METALLIC}, {"map_Ke", CLASSIC_EMISSIVE}, {"map_emissive", CLASSIC_EMISSIVE},
                {"norm", CLASSIC_NORMAL},     {"map_Kn", CLASSIC_NORMAL},   {"bump", CLASSIC_BUMP},
                {"map_bump", CLASSIC_BUMP}};
    vetting *text = &reader->text;
    tuff_bytes keyword = vet_word(text);
    if (word_is_like(keyword, "newmtl")) start_material(reader);
    classic_map map = names_map(keyword) ? read_map(text) : (classic_map){0};
    reference_note(text->load, reader->file, map.file, REFERENCE_PATH);
    classic_material *material = reader->material;
    if (!material) return;
    if (word_is_like(keyword, "Kd")) read_value(text, material->diffuse, 3);
    if (word_is_like(keyword, "Ks")) read_value(text, material->specular, 3);
    if (word_is_like(keyword, "Ke")) read_value(text, material->emissive, 3);
    if (word_is_like(keyword, "Ns")) read_value(text, &material->exponent, 1);
    if (word_is_like(keyword, "Pr")) read_value(text, &material->roughness, 1);
    if (word_is_like(keyword, "Pm")) read_value(text, &material->metallic, 1);
    if (word_is_like(keyword, "d") || word_is_like(keyword, "Tr")) read_opacity(reader, keyword.size == 1);
    for (size_t i = 0; i < TUFF_COUNT(maps); i++)
        if (word_is_like(keyword, maps[i].keyword)) material->maps[maps[i].slot] = map;
}

static void read_library(vetting *vet, const input *file) {
    tuff_bytes bytes = bytes_without_bom(file->bytes);
    const char *start = bytes.data;
    library_reader reader = {
        .obj = vet, .text = {.load = vet->load, .start = start, .at = start, .end = start + bytes.size}, .file = file};
    if (!loader_check_text(vet->load, bytes)) return;
    do read_statement(&reader);
    while (vet_next_line(&reader.text));
}

static bool try_library(vetting *vet, tuff_bytes name) {
    const char *path = file_name(vet, name);
    input *file = path ? reference_read(vet->load, NULL, path, REFERENCE_PATH) : NULL;
    if (file && !file->was_used) read_library(vet, file);
    if (file) file->was_used = vet->has_library = true;
    if (path && !loader_ok(vet->load))
        tuff_error_set(vet->load->status, "%.300s: %s", file ? path : "mtllib", tuff_last_error());
    return file != NULL;
}

// The format lists several names, but exporters also write a single one with spaces.
void mtl_read_libraries(vetting *vet) {
    tuff_bytes all = vet_rest_of_line(vet);
    if (all.size == 0 || try_library(vet, all)) return;
    bool found = false;
    const char *end = vet->at;
    vet->at = all.data;
    for (tuff_bytes name = vet_word(vet); name.size > 0 && name.size < all.size && vet->at <= end; name = vet_word(vet))
        found |= try_library(vet, name);
    vet->at = end;
    if (!found)
        loader_warn(vet->load, "the material library \"%.*s\" is missing; using the default material",
                    (int)TUFF_MIN(all.size, 300), (const char *)all.data);
}
