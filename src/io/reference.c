#include "io/reference.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/load_limits.h"
#include "io/uri.h"

enum { MAX_REFERENCE_LENGTH = 4096 };

static bool find_folders(loader *load) {
    const char *root = load->desc.asset_root;
    if (load->root) return true;
    load->folder = load->path ? tuff_os_real_folder(load->path) : tuff_os_real_path(root);
    if (load->folder) load->root = tuff_os_real_path(root ? root : load->folder);
    load->input_by_path = json_object();
    load->noted_paths = json_object();
    load->missed_paths = json_object();
    if (!load->root) LOADER_FAIL(load, tuff_last_status(), "the asset root: %s", tuff_last_error());
    return load->root != NULL;
}

static bool is_inside(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/' || path[length] == 0);
}

// Removes ".", ".." and doubled slashes from an absolute path, as a URI's rules do: without looking at the disk.
static void normalize(char *path) {
    char *to = path;
    for (const char *from = path + strspn(path, "/"); *from; from += strspn(from, "/")) {
        size_t length = strcspn(from, "/");
        if (length == 2 && from[0] == '.' && from[1] == '.') {
            while (to > path && to[-1] != '/') to--;
            if (to > path) to--;
        } else if (length > 1 || from[0] != '.') {
            *to++ = '/';
            memmove(to, from, length);
            to += length;
        }
        from += length;
    }
    if (to == path) *to++ = '/';
    *to = 0;
}

typedef struct spelling {
    char *name;
    size_t length;
    uint32_t matches;
    bool exact;
    char found[256];
} spelling;

static tuff_status compare_spelling(void *user, const char *entry) {
    spelling *wanted = user;
    if (strlen(entry) != wanted->length || wanted->length >= sizeof wanted->found) return TUFF_OK;
    wanted->exact |= strncmp(entry, wanted->name, wanted->length) == 0;
    if (strncasecmp(entry, wanted->name, wanted->length) != 0) return TUFF_OK;
    wanted->matches++;
    memcpy(wanted->found, entry, wanted->length);
    return TUFF_OK;
}

// Windows and macOS ignore case, so their models often spell a name otherwise than its file does.
static void match_case(char *path, const char *root) {
    char *slash = strchr(path + (root[1] ? strlen(root) : 0), '/');
    for (; slash; slash = strchr(slash + 1, '/')) {
        spelling wanted = {.name = slash + 1, .length = strcspn(slash + 1, "/")};
        *slash = 0;
        tuff_status status = tuff_os_folder_list(path[0] ? path : "/", compare_spelling, &wanted);
        *slash = '/';
        if (status != TUFF_OK || (!wanted.exact && wanted.matches != 1)) return;
        if (!wanted.exact) memcpy(wanted.name, wanted.found, wanted.length);
    }
}

// The caller frees both paths.
typedef struct finding {
    char *real;       // of a file inside the root
    char *outside;    // a path that leaves the root, alike whether or not a file is out there
    bool is_stand_in; // only the file's name is the reference's
    json_t *misses;   // if given, its keys gather the paths inside the root where nothing is
} finding;

static void locate(const loader *load, const char *folder, const char *text, bool unescape, finding *found) {
    char *name = tuff_os_format("%s", text);
    bool valid = name && (!unescape || uri_unescape(name) == strlen(name));
    for (char *at = name; valid && *at; at++)
        if (*at == '\\') *at = '/';
    char *path = valid ? tuff_os_format("%s/%s", name[0] == '/' ? "" : folder, name) : NULL;
    free(name);
    if (!path) return;
    normalize(path);
    char *real = tuff_os_real_path(path);
    if (!real && is_inside(path, load->root)) {
        match_case(path, load->root);
        real = tuff_os_real_path(path);
    }
    if (is_inside(real ? real : path, load->root)) {
        if (!real && found->misses) json_object_set_new_nocheck(found->misses, path, json_null());
        found->real = real;
        free(path);
    } else {
        found->outside = path;
        free(real);
    }
}

static const char *base_name(const char *path) {
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\') name = path + 1;
    return name;
}

static bool is_settled(const finding *found) {
    return found->real || found->outside;
}

// Exporters disagree on whether to escape names, so both readings are tried, the style's own first.
static void locate_either(const loader *load, const char *folder, const char *text, bool is_uri, finding *found) {
    locate(load, folder, text, is_uri, found);
    if (!is_settled(found) && strchr(text, '%')) locate(load, folder, text, !is_uri, found);
}

static finding search(const loader *load, const input *referrer, const char *reference, reference_style style,
                      json_t *misses) {
    finding found = {.misses = misses}, by_name = found;
    char *beside = referrer ? tuff_os_real_folder(referrer->path) : NULL;
    if (beside) locate_either(load, beside, reference, style == REFERENCE_URI, &found);
    free(beside);
    if (!is_settled(&found)) locate_either(load, load->folder, reference, style == REFERENCE_URI, &found);
    if (found.real || style == REFERENCE_URI || base_name(reference) == reference) return found;
    locate(load, load->folder, base_name(reference), false, &by_name);
    free(by_name.outside);
    found.real = by_name.real;
    found.is_stand_in = found.real != NULL;
    return found;
}

static input *read_once(loader *load, const char *real) {
    const json_t *known = json_object_get(load->input_by_path, real);
    if (known) return load->inputs.items[json_integer_value(known)];
    void *bytes = NULL;
    size_t size = 0;
    tuff_status status = limit_read_file(real, &load->desc, load->source->size, &bytes, &size);
    if (status == TUFF_ERROR_SYSTEM || !loader_try(load, status)) return NULL;
    load->source->size += size;
    input *file = loader_add_input(load, bytes, size);
    if (!file) return NULL;
    json_object_set_new_nocheck(load->input_by_path, real, json_integer((json_int_t)load->inputs.count - 1));
    file->path = loader_name(load, real);
    return file->path ? file : NULL;
}

static input *read_data_uri(loader *load, const char *uri) {
    void *bytes = NULL;
    size_t size = 0;
    return loader_try(load, uri_decode_data(uri, &bytes, &size)) ? loader_add_input(load, bytes, size) : NULL;
}

input *reference_read(loader *load, const input *referrer, const char *reference, reference_style style) {
    if (!loader_ok(load)) return NULL;
    if (style == REFERENCE_URI && uri_is_data(reference)) return read_data_uri(load, reference);
    if (strlen(reference) > MAX_REFERENCE_LENGTH)
        LOADER_FAIL(load, TUFF_ERROR_DATA, "\"%.100s...\" is too long for a path", reference);
    else if (uri_has_scheme(reference) && strchr(reference, ':')[1] == '/')
        LOADER_FAIL(
            load, TUFF_ERROR_DATA,
            "\"%.300s\" is a URL. Tuff never reaches the network, and reads only files in the model's folder or "
            "in --asset-root",
            reference);
    if (!loader_ok(load)) return NULL;
    if (!load->path && !load->desc.asset_root) {
        tuff_error_set(TUFF_ERROR_DATA,
                       "\"%.300s\" is missing: a model in memory has no folder without an asset_root "
                       "(--asset-root)",
                       reference);
        return NULL;
    }
    if (!find_folders(load)) return NULL;

    finding found = search(load, referrer, reference, style, load->missed_paths);
    const char *real = found.real, *outside = found.outside;
    if (found.is_stand_in)
        loader_warn(load, "\"%.300s\" is not within reach; using the file of that name beside the model", reference);
    input *file = real ? read_once(load, real) : NULL;
    if (!real && outside)
        tuff_error_set(TUFF_ERROR_DATA,
                       "\"%.300s\" leads outside %s; if you trust the model, name a wider folder with "
                       "--asset-root",
                       reference, load->root);
    else if (!real && isalpha((unsigned char)reference[0]) && reference[1] == ':')
        tuff_error_set(TUFF_ERROR_DATA,
                       "\"%.300s\" is missing: it is on a Windows drive, which no --asset-root reaches", reference);
    else if (!real)
        tuff_error_set(TUFF_ERROR_DATA, "\"%.300s\" is missing from %s", reference, load->folder);
    if (!real && outside && style != REFERENCE_HINT) loader_try(load, TUFF_ERROR_DATA);
    free(found.real);
    free(found.outside);
    return file;
}

static void note_path(loader *load, char *path) {
    if (path && !json_object_get(load->noted_paths, path) && loader_charge(load, strlen(path)) &&
        json_object_set_new_nocheck(load->noted_paths, path, json_null()) != 0)
        loader_try(load, TUFF_FAIL_MEMORY("a path"));
    free(path);
}

void reference_note(loader *load, const input *referrer, const char *reference, reference_style style) {
    if (!reference || !reference[0] || !loader_ok(load) || (!load->path && !load->desc.asset_root)) return;
    if (uri_is_data(reference) || strlen(reference) > MAX_REFERENCE_LENGTH || !find_folders(load)) return;
    finding found = search(load, referrer, reference, style, NULL);
    note_path(load, found.real);
    note_path(load, found.outside);
}

static tuff_names list_unread(loader *load, json_t *paths) {
    tuff_names list = {.names = loader_alloc(load, json_object_size(paths), sizeof(const char *))};
    for (void *at = json_object_iter(paths); at && list.names; at = json_object_iter_next(paths, at))
        if (!json_object_get(load->input_by_path, json_object_iter_key(at)))
            list.names[list.count++] = loader_name(load, json_object_iter_key(at));
    return list;
}

void reference_list_all(loader *load) {
    tuff_names *read = &load->source->references;
    read->names = loader_alloc(load, load->inputs.count, sizeof(const char *));
    for (size_t i = 0; read->names && i < load->inputs.count; i++)
        if (load->inputs.items[i]->path) read->names[read->count++] = load->inputs.items[i]->path;
    load->source->unread = list_unread(load, load->noted_paths);
    load->source->missing = list_unread(load, load->missed_paths);
}
