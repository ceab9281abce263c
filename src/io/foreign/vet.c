#include "io/foreign/vet.h"

#include <ctype.h>
#include <float.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/sizes.h"

// A model this many of its own sizes from the origin has lost six of a float's 24 bits.
static const double FAR_RATIO = 64;

size_t vet_line(const vetting *vet) {
    size_t line = 1;
    for (const char *at = vet->start; at < vet->at; at++) line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return line;
}

void vet_fail_at_line(vetting *vet, const char *format, ...) {
    if (!loader_ok(vet->load)) return;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "line %zu: %s", vet_line(vet), cause);
}

void vet_fail_number(vetting *vet, tuff_bytes word) {
    if (word.size == 0)
        vet_fail_at_line(vet, "a number is missing");
    else
        vet_fail_at_line(vet, "\"%.*s\" is not a number", (int)TUFF_MIN(word.size, 40), (const char *)word.data);
}

void vet_fail_truncated(vetting *vet) {
    LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the %s is truncated: it ends before its data does",
                vet->load->source->format);
}

void vet_append(vetting *vet, char_array *array, const void *bytes, size_t size) {
    if (size == 0 || !loader_ok(vet->load)) return;
    if (!TUFF_ARRAY_RESERVE(array, array->count + size)) {
        loader_try(vet->load, TUFF_ERROR_OUT_OF_MEMORY);
        return;
    }
    memcpy(array->items + array->count, bytes, size);
    array->count += size;
}

void vet_replace(vetting *vet, tuff_bytes old, const void *bytes, size_t size) {
    vet_append(vet, &vet->copy, vet->copied, (size_t)((const char *)old.data - vet->copied));
    vet_append(vet, &vet->copy, bytes, size);
    vet->copied = (const char *)old.data + old.size;
}

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\0' || c == '\f';
}

static bool continues_line(const char *at) {
    return at[0] == '\\' && is_line_end(at[1]);
}

static const char *past_line_end(const char *at) {
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

tuff_bytes vet_word(vetting *vet) {
    const char *at = vet->at;
    while (at < vet->end && (is_blank(*at) || continues_line(at))) at = is_blank(*at) ? at + 1 : past_line_end(at + 1);
    const char *word = at;
    while (!is_blank(*at) && !is_line_end(*at) && !continues_line(at)) at++;
    vet->at = at;
    return (tuff_bytes){word, (size_t)(at - word)};
}

tuff_bytes vet_rest_of_line(vetting *vet) {
    while (vet->at < vet->end && is_blank(*vet->at)) vet->at++;
    const char *start = vet->at, *end = start;
    for (; vet->at < vet->end && !is_line_end(*vet->at); vet->at++)
        if (!is_blank(*vet->at)) end = vet->at + 1;
    return (tuff_bytes){start, (size_t)(end - start)};
}

const char *vet_copy_text(vetting *vet, tuff_bytes text) {
    char *copy = loader_scratch(vet->load, text.size + 1, 1);
    return copy ? memcpy(copy, text.data, text.size) : NULL;
}

bool vet_next_line(vetting *vet) {
    vet_rest_of_line(vet);
    if (vet->at < vet->end) vet->at = past_line_end(vet->at);
    return vet->at < vet->end && loader_ok(vet->load);
}

bool word_is(tuff_bytes word, const char *text) {
    return word.size == strlen(text) && memcmp(word.data, text, word.size) == 0;
}

bool word_is_like(tuff_bytes word, const char *text) {
    return word.size == strlen(text) && strncasecmp(word.data, text, word.size) == 0;
}

bool word_is_among(tuff_bytes word, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (word_is(word, texts[i])) return true;
    return false;
}

bool word_is_value(tuff_bytes word) {
    return word.size > 0 && *(const char *)word.data != '#';
}

double vet_number(vetting *vet, tuff_bytes word) {
    char *end = NULL;
    double value = word.size > 0 ? strtod(word.data, &end) : 0;
    if (end == (const char *)word.data + word.size) return value;
    if (vet->at == vet->end)
        vet_fail_truncated(vet);
    else
        vet_fail_number(vet, word);
    return 0;
}

double vet_coordinate(vetting *vet, double value, size_t axis) {
    double *lows[] = {&vet->box.min.x, &vet->box.min.y, &vet->box.min.z};
    double *highs[] = {&vet->box.max.x, &vet->box.max.y, &vet->box.max.z};
    *lows[axis] = TUFF_MIN(*lows[axis], value);
    *highs[axis] = TUFF_MAX(*highs[axis], value);
    return value - vet->origin[axis];
}

// assimp miscounts numbers without a leading digit, reads only 15 decimals, and overflows on long whole numbers.
static bool is_plain_number(tuff_bytes word) {
    const char *text = word.data;
    return word.size < 17 && isdigit((unsigned char)text[text[0] == '-']) && !memchr(text, 'x', word.size);
}

static void replace_number(vetting *vet, tuff_bytes word, double value) {
    char text[32];
    vet_replace(vet, word, text, (size_t)snprintf(text, sizeof text, " %.8e", value));
}

double vet_position(vetting *vet, tuff_bytes word, size_t axis) {
    double value = vet_number(vet, word);
    if (!(fabs(value) <= FLT_MAX)) vet_fail_at_line(vet, "a position is not finite");
    return loader_ok(vet->load) ? vet_coordinate(vet, value, axis) : 0;
}

void vet_text_coordinate(vetting *vet, tuff_bytes word, size_t axis) {
    double value = vet_position(vet, word, axis);
    if (vet->is_moved || !is_plain_number(word)) replace_number(vet, word, value);
}

void vet_text_value(vetting *vet, tuff_bytes word) {
    // Windows prints a NaN as 1.#QNAN or -1.#IND.
    double value = memchr(word.data, '#', word.size) ? NAN : vet_number(vet, word);
    bool is_finite = fabs(value) <= FLT_MAX;
    if (!is_finite || !is_plain_number(word)) replace_number(vet, word, is_finite ? value : 0);
}

static void walk_once(vetting *vet, vet_fn *walk) {
    vet->at = vet->copied = vet->start;
    vet->element_count = vet->copy.count = 0;
    vet->box = box3d_empty();
    walk(vet);
    loader_within(vet->load, vet->element_count, vet->load->desc.limits.triangles, "triangles, lines and points",
                  "triangles");
}

tuff_bytes vet_file(vetting *vet, loader *load, tuff_bytes file, vet_fn *walk) {
    *vet = (vetting){.load = load, .start = file.data, .end = (const char *)file.data + file.size};
    walk_once(vet, walk);
    vec3d center = box3d_center(&vet->box);
    vet->is_moved = vec3d_length(center) > FAR_RATIO * vec3d_length(vec3d_sub(vet->box.max, vet->box.min));
    if (vet->is_moved) vec3d_store(vet->origin, center);
    vet->is_second_walk = vet->is_moved || vet->has_some_colors;
    if (vet->is_second_walk && loader_ok(load)) walk_once(vet, walk);
    if (vet->copied == vet->start || !loader_ok(load)) return file;
    vet_replace(vet, (tuff_bytes){vet->end, 0}, NULL, 0);
    return (tuff_bytes){vet->copy.items, vet->copy.count};
}

void vet_drop_copy(vetting *vet) {
    free(vet->copy.items);
    vet->copy = (char_array){0};
}

void vet_finish(vetting *vet) {
    free(vet->materials.items);
    json_decref(vet->material_by_name);
}
