#include "glsl/sources.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "base/sizes.h"
#include "tuff.glsl.h"

static const uint64_t LARGEST_FILE = 64 * TUFF_MIB;
static const char BUILT_IN[] = "tuff.glsl";

const char *glsl_skip_blanks(const char *text, bool across_lines) {
    for (;;) {
        text += strspn(text, across_lines ? " \t\v\f\r\n" : " \t\v\f");
        if (text[0] == '\\' && (text[1] == '\n' || text[1] == '\r')) {
            text += text[1] == '\r' && text[2] == '\n' ? 3 : 2;
        } else if (text[0] == '/' && text[1] == '/') {
            text += strcspn(text, "\r\n");
        } else if (text[0] == '/' && text[1] == '*') {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : text + strlen(text);
        } else {
            return text;
        }
    }
}

// Takes `name` and `identity`.
static tuff_status add_file(glsl_sources *sources, char *name, char *identity, const char *text) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, 3) == 0) text += 3;
    // The name goes into #line directives, whose strings cannot hold these.
    for (char *c = name; c && *c; c++)
        if (*c == '"' || *c == '\\' || (unsigned char)*c < ' ') *c = '?';
    glsl_file file = {name, identity, tuff_os_format("%s\n", text)};
    if (file.name && file.text && TUFF_ARRAY_PUSH(&sources->files, file)) return TUFF_OK;
    free(file.name);
    free(file.identity);
    free(file.text);
    return TUFF_FAIL_MEMORY("a shader's text");
}

// Reads the file unless it is there already, under whatever name.
static tuff_status read_file(glsl_sources *sources, const char *path, size_t *index) {
    char *identity = tuff_os_real_path(path);
    if (!identity) return tuff_last_status();
    for (*index = 0; *index < sources->files.count; ++*index)
        if (sources->files.items[*index].identity && strcmp(sources->files.items[*index].identity, identity) == 0) {
            free(identity);
            return TUFF_OK;
        }
    void *text;
    size_t size;
    tuff_status status = tuff_os_file_read(path, LARGEST_FILE, &text, &size);
    if (status == TUFF_OK && strlen(text) != size)
        status = TUFF_FAIL(TUFF_ERROR_DATA, "%s is not GLSL in UTF-8: it holds zero bytes", path);
    if (status == TUFF_OK)
        status = add_file(sources, strdup(path), identity, text);
    else
        free(identity);
    free(text);
    return status;
}

// Leaves `*index` alone if the folder, which is `length` bytes of `folder`, has no such file.
static tuff_status try_folder(glsl_sources *sources, const char *folder, size_t length, const char *name,
                              size_t *index) {
    if (name[0] == '/') length = 0;
    char *path = tuff_os_format("%.*s%s%s", (int)length, folder, length && folder[length - 1] != '/' ? "/" : "", name);
    if (!path) return TUFF_ERROR_OUT_OF_MEMORY;
    tuff_file_info info;
    tuff_saved_error saved;
    tuff_error_save(&saved);
    bool found = tuff_os_file_info(path, &info) == TUFF_OK && info.is_regular;
    tuff_error_restore(&saved);
    tuff_status status = found ? read_file(sources, path, index) : TUFF_OK;
    free(path);
    return status;
}

static tuff_status use_built_in(glsl_sources *sources, size_t *index) {
    for (*index = 1; *index < sources->files.count; ++*index)
        if (!sources->files.items[*index].identity) return TUFF_OK;
    return add_file(sources, tuff_os_format("<%s>", BUILT_IN), NULL, (const char *)tuff_glsl_text);
}

static tuff_status resolve(const tuff_glsl_desc *desc, glsl_sources *sources, glsl_include *include) {
    const char *name = include->spelling + 1;
    const glsl_file *from = &sources->files.items[include->from];
    const char *beside = include->from == 0 ? desc->path : from->identity;
    if (include->spelling[0] == '"' && beside)
        TUFF_TRY(try_folder(sources, beside, (size_t)tuff_path_folder_length(beside), name, &include->to));
    // Before the caller's folders, since it must match the library that runs the shader.
    if (include->to == SIZE_MAX && strcmp(name, BUILT_IN) == 0) return use_built_in(sources, &include->to);
    for (uint32_t i = 0; i < desc->include_folder_count && include->to == SIZE_MAX; i++)
        TUFF_TRY(try_folder(sources, desc->include_folders[i], strlen(desc->include_folders[i]), name, &include->to));
    return TUFF_OK;
}

// Follows whatever looks like an include, without regard to conditions: too many only make the key stricter.
static tuff_status follow_includes(const tuff_glsl_desc *desc, glsl_sources *sources, size_t from) {
    static const char keyword[] = "include";
    for (const char *at = strchr(sources->files.items[from].text, '#'); at; at = strchr(at, '#')) {
        at++;
        const char *word = glsl_skip_blanks(at, false);
        if (strncmp(word, keyword, strlen(keyword)) != 0) continue;
        const char *opening = glsl_skip_blanks(word + strlen(keyword), false);
        if (*opening != '"' && *opening != '<') continue;
        size_t length = 1 + strcspn(opening + 1, *opening == '"' ? "\"\r\n" : ">\r\n");
        glsl_include include = {from, SIZE_MAX, strndup(opening, length)};
        if (!include.spelling || !TUFF_ARRAY_PUSH(&sources->includes, include)) {
            free(include.spelling);
            return TUFF_FAIL_MEMORY("a shader's includes");
        }
        TUFF_TRY(resolve(desc, sources, &sources->includes.items[sources->includes.count - 1]));
    }
    return TUFF_OK;
}

tuff_status glsl_sources_read(const tuff_glsl_desc *desc, glsl_sources *sources) {
    *sources = (glsl_sources){0};
    size_t first;
    if (desc->source)
        TUFF_TRY(add_file(sources, strdup(desc->path ? desc->path : "<source>"), NULL, desc->source));
    else
        TUFF_TRY(read_file(sources, desc->path, &first));
    for (size_t i = 0; i < sources->files.count; i++) TUFF_TRY(follow_includes(desc, sources, i));
    return TUFF_OK;
}

void glsl_sources_free(glsl_sources *sources) {
    for (size_t i = 0; i < sources->files.count; i++) {
        free(sources->files.items[i].name);
        free(sources->files.items[i].identity);
        free(sources->files.items[i].text);
    }
    for (size_t i = 0; i < sources->includes.count; i++) free(sources->includes.items[i].spelling);
    free(sources->files.items);
    free(sources->includes.items);
    *sources = (glsl_sources){0};
}

const glsl_file *glsl_sources_find(const glsl_sources *sources, const char *includer, char opening, const char *name) {
    for (size_t i = 0; i < sources->includes.count; i++) {
        const glsl_include *include = &sources->includes.items[i];
        // glslang has no name for the shader itself.
        bool from_there =
            includer[0] ? strcmp(sources->files.items[include->from].name, includer) == 0 : include->from == 0;
        if (from_there && include->spelling[0] == opening && strcmp(include->spelling + 1, name) == 0)
            return include->to == SIZE_MAX ? NULL : &sources->files.items[include->to];
    }
    return NULL;
}
