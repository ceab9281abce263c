// A shader's text with every file that it may include, read once. The cache's key and the compiler both see only these
// copies, so a cached result always belongs to the text that is there now.
#ifndef TUFF_GLSL_SOURCES_H
#define TUFF_GLSL_SOURCES_H

#include <tuff/glsl.h>

#include "base/array.h"

typedef struct glsl_file {
    char *name;     // as messages show it
    char *identity; // its real path; NULL for text that is in no file
    char *text;
} glsl_file;

typedef struct glsl_include {
    size_t from, to; // in `files`
    char *spelling;  // with its opening quote or bracket
} glsl_include;

typedef struct glsl_sources {
    TUFF_ARRAY(glsl_file) files; // the shader itself is first
    TUFF_ARRAY(glsl_include) includes;
} glsl_sources;

// Free the sources after a failure too. An include that leads nowhere is no failure: it may be under #if 0.
tuff_status glsl_sources_read(const tuff_glsl_desc *desc, glsl_sources *sources);
void glsl_sources_free(glsl_sources *sources);

// The file that `includer` means by "name" or <name>, as `opening` says; NULL if there is none.
const glsl_file *glsl_sources_find(const glsl_sources *sources, const char *includer, char opening, const char *name);

// Moves past spaces, comments and escaped line ends, and past plain line ends too if `across_lines`.
const char *glsl_skip_blanks(const char *text, bool across_lines);

#endif
