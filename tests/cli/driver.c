#include "cli/driver.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/layers.h"
#include "base/os.h"

enum { MOST_WORDS = 64, MOST_LOADED = 32 };

static struct {
    char *folder;
    program run;
    tuff_image pictures[MOST_LOADED];
    tuff_ndarray arrays[MOST_LOADED];
    size_t picture_count, array_count;
} test;

int driver_enter_folder(void **state) {
    (void)state;
    tuff_offer_layers(); // for the examples, which do not
    test.folder = scratch_create();
    return test.folder ? chdir(test.folder) : -1;
}

int driver_leave_folder(void **state) {
    (void)state;
    program_free(&test.run);
    for (size_t i = 0; i < MOST_LOADED; i++) {
        tuff_image_free(&test.pictures[i]);
        tuff_ndarray_free(&test.arrays[i]);
    }
    scratch_remove(test.folder);
    return 0;
}

program *start_command(const char *command) {
    char line[1024];
    const char *words[MOST_WORDS] = {0};
    size_t count = 0;
    assert_true((size_t)snprintf(line, sizeof line, "%s", command) < sizeof line);
    for (char *word = strtok(line, " "); word && count + 1 < MOST_WORDS; word = strtok(NULL, " "))
        words[count++] = word;
    program_free(&test.run);
    const program_desc desc = {
        .name = words[0], .arguments = words + 1, .variables = (const char *[]){"TUFF_VALIDATION=1", NULL}};
    if (program_start(&desc, &test.run) != TUFF_OK) fail_msg("%s", tuff_last_error());
    return &test.run;
}

const program *finish_command(void) {
    if (program_finish(&test.run) != TUFF_OK) fail_msg("%s", tuff_last_error());
    return &test.run;
}

static const program *run_command(const char *command) {
    start_command(command);
    return finish_command();
}

void require_device(void) {
    static int status = -1;
    if (status < 0) status = run_command("tuff info")->status;
    if (status != 3) return;
    const char *ci = getenv("CI");
    if (ci && strcmp(ci, "true") == 0) fail_msg("there is no Vulkan device, which CI must have");
    print_message("skipped: there is no Vulkan device\n");
    skip();
}

const program *succeeds(const char *command) {
    const program *run = run_command(command);
    if (run->status != 0 || strstr(run->err, "tuff: warning") || strstr(run->err, "tuff: error"))
        fail_msg("%s\nended with status %d: %s", command, run->status, run->err);
    return run;
}

void fails(const char *command, int status, const char *text) {
    char before[1024];
    snprintf(before, sizeof before, "%s", folder_names());
    const program *run = run_command(command);
    if (run->status != status || !strstr(run->err, text))
        fail_msg("%s\nshould end with status %d and \"%s\", but gave %d: %s", command, status, text, run->status,
                 run->err);
    assert_string_equal(folder_names(), before);
}

const char *folder_names(void) {
    static char names[1024];
    struct dirent **entries;
    int count = scandir(".", &entries, NULL, alphasort);
    assert_true(count >= 0);
    names[0] = '\0';
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        size_t used = strlen(names);
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) snprintf(names + used, sizeof names - used, "%s ", name);
        free(entries[i]);
    }
    free((void *)entries);
    return names;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    assert_int_equal(tuff_os_file_write(path, &(tuff_bytes){bytes, size}, 1), TUFF_OK);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

void assert_file_holds(const char *path, const char *text) {
    void *bytes;
    size_t size;
    assert_int_equal(tuff_os_file_read(path, SIZE_MAX, &bytes, &size), TUFF_OK);
    assert_string_equal(bytes, text);
    free(bytes);
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part)) fail_msg("\"%s\" is not in:\n%s", part, text);
}

const tuff_image *load_picture(const char *path) {
    tuff_image *picture = &test.pictures[test.picture_count++ % MOST_LOADED];
    tuff_image_free(picture);
    if (tuff_image_load(path, NULL, picture) != TUFF_OK) fail_msg("%s", tuff_last_error());
    return picture;
}

const void *load_array(const char *path, char kind, uint32_t item_size, const char *shape) {
    tuff_ndarray *array = &test.arrays[test.array_count++ % MOST_LOADED];
    tuff_ndarray_free(array);
    if (tuff_ndarray_load(path, NULL, array) != TUFF_OK) fail_msg("%s", tuff_last_error());
    char found[256] = "";
    for (uint32_t i = 0; i < array->rank; i++)
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s%" PRIu64, i ? "x" : "", array->shape[i]);
    assert_string_equal(found, shape);
    assert_int_equal(array->kind, kind);
    assert_int_equal(array->item_size, item_size);
    return array->data;
}

void write_square(void) {
    static const struct {
        float corners[4][3], times[2], moves[2][3];
    } data = {{{-.5f, -.5f, 0}, {.5f, -.5f, 0}, {-.5f, .5f, 0}, {.5f, .5f, 0}}, {0, 2}, {{0, 0, 0}, {0, 0, -2}}};
    char json[] =
        "{'asset': {'version': '2.0'}, 'extensionsUsed': ['KHR_materials_unlit'], 'scene': 0,"
        " 'scenes': [{'nodes': [0, 1]}, {'name': 'moved', 'nodes': [2]}],"
        " 'nodes': [{'mesh': 0}, {'camera': 0, 'translation': [0, 0, 3]}, {'mesh': 0, 'translation': [0, 0, -5]}],"
        " 'cameras': [{'name': 'near', 'type': 'orthographic',"
        "              'orthographic': {'xmag': 2, 'ymag': 2, 'znear': 0.1, 'zfar': 10}}],"
        " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 5, 'material': 0}]}],"
        " 'materials': [{'pbrMetallicRoughness': {'baseColorFactor': [1, 0.2159, 0, 1]},"
        "                'extensions': {'KHR_materials_unlit': {}}}],"
        " 'animations': [{'name': 'away', 'samplers': [{'input': 1, 'output': 2}],"
        "                 'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}]}],"
        " 'buffers': [{'uri': 'square.bin', 'byteLength': 80}], 'bufferViews': [{'buffer': 0, 'byteLength': 80}],"
        " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3',"
        "                'min': [-0.5, -0.5, 0], 'max': [0.5, 0.5, 0]},"
        "               {'bufferView': 0, 'byteOffset': 48, 'componentType': 5126, 'count': 2, 'type': 'SCALAR',"
        "                'min': [0], 'max': [2]},"
        "               {'bufferView': 0, 'byteOffset': 56, 'componentType': 5126, 'count': 2, 'type': 'VEC3'}]}";
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    write_text("square.gltf", json);
    write_bytes("square.bin", &data, sizeof data);
}
