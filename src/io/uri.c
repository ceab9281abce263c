#include "io/uri.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

bool uri_has_scheme(const char *uri) {
    size_t length = strspn(uri, LETTERS "0123456789+-.");
    return strspn(uri, LETTERS) > 0 && length > 1 && uri[length] == ':';
}

bool uri_is_data(const char *uri) {
    return strncasecmp(uri, "data:", 5) == 0;
}

size_t uri_unescape(char *text) {
    char *from = strchr(text, '%'), *to = from;
    if (!from) return strlen(text);
    for (; *from; from++) {
        if (from[0] == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2])) {
            *to++ = (char)strtol((char[]){from[1], from[2], 0}, NULL, 16);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = 0;
    return (size_t)(to - text);
}

// In place. Padding and line breaks are skipped.
static tuff_status decode_base64(uint8_t *text, size_t *size) {
    enum { SKIPPED = 64, INVALID = 65 };
    static const char digits[] = LETTERS "0123456789+/";
    uint8_t values[256];
    memset(values, INVALID, sizeof values);
    for (uint8_t i = 0; i < 64; i++) values[(uint8_t)digits[i]] = i;
    values['='] = values['\n'] = values['\r'] = values[' '] = SKIPPED;

    size_t written = 0;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < *size; i++) {
        uint8_t value = values[text[i]];
        if (value == SKIPPED) continue;
        if (value == INVALID) return TUFF_FAIL(TUFF_ERROR_DATA, "the data URI's character %zu is not base64", i);
        bits = bits << 6 | value;
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        text[written++] = (uint8_t)(bits >> bit_count);
    }
    text[written] = 0;
    *size = written;
    return TUFF_OK;
}

tuff_status uri_decode_data(const char *uri, void **bytes, size_t *size) {
    static const char marker[] = ";base64";
    const size_t marker_length = sizeof marker - 1;
    const char *comma = strchr(uri, ',');
    if (!comma) return TUFF_FAIL(TUFF_ERROR_DATA, "the data URI has no comma before its data");
    char *data = strdup(comma + 1);
    if (!data) return TUFF_FAIL_MEMORY("a data URI");
    *size = uri_unescape(data);
    bool is_base64 =
        (size_t)(comma - uri) >= marker_length && strncasecmp(comma - marker_length, marker, marker_length) == 0;
    if (is_base64 && decode_base64((uint8_t *)data, size) != TUFF_OK) {
        free(data);
        return TUFF_ERROR_DATA;
    }
    *bytes = data;
    return TUFF_OK;
}
