// The text forms in which models refer to their data.
#ifndef TUFF_IO_URI_H
#define TUFF_IO_URI_H

#include <tuff/status.h>

// Whether the text starts like "http:" or "file:". A single letter is a Windows drive.
bool uri_has_scheme(const char *uri);
bool uri_is_data(const char *uri);

// Replaces percent escapes in place, and gives the new length, which counts escaped zero bytes.
size_t uri_unescape(char *text);

// The caller frees `*bytes`, which are followed by a zero byte.
tuff_status uri_decode_data(const char *uri, void **bytes, size_t *size);

#endif
