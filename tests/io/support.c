#include "io/support.h"

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "programs/programs.h"

tuff_load_desc options;
tuff_scene *scene;
char warnings[8192];
json_t *document;

static char *folder;
static TUFF_ARRAY(void *) blocks;
static TUFF_ARRAY(uint8_t) binary; // what the document's buffers hold, for a GLB
static TUFF_ARRAY(size_t) buffer_offsets;

static void keep_warning(void *user, tuff_severity severity, const char *text) {
    (void)user;
    assert_int_equal(severity, TUFF_SEVERITY_WARNING);
    size_t length = strlen(warnings);
    snprintf(warnings + length, sizeof warnings - length, "%s\n", text);
}

int file_test_start(void **state) {
    (void)state;
    folder = scratch_create();
    if (!folder || chdir(folder) != 0) return -1;
    options = (tuff_load_desc){.on_message = keep_warning};
    reset_document();
    return 0;
}

int file_test_end(void **state) {
    (void)state;
    tuff_scene_destroy(scene);
    scene = NULL;
    while (blocks.count > 0) free(blocks.items[--blocks.count]);
    int result = chdir("/");
    scratch_remove(folder);
    return result;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    const char *slash = strrchr(path, '/');
    char parent[256];
    snprintf(parent, sizeof parent, "./%.*s", slash ? (int)(slash - path) : 0, path);
    CHECK_OK(tuff_os_folder_create(parent));
    CHECK_OK(tuff_os_file_write(path, &(tuff_bytes){bytes, size}, 1));
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

tuff_bytes read_bytes(const char *path) {
    void *bytes;
    size_t size;
    CHECK_OK(tuff_os_file_read(path, UINT64_MAX, &bytes, &size));
    assert_true(TUFF_ARRAY_PUSH(&blocks, bytes));
    return (tuff_bytes){bytes, size};
}

static tuff_bytes make_png(uint8_t red, uint8_t green, uint8_t blue) {
    CHECK_OK(tuff_image_save("made.png", &(tuff_image){1, 1, 3, TUFF_PIXEL_U8, (uint8_t[]){red, green, blue}}));
    tuff_bytes bytes = read_bytes("made.png");
    CHECK_OK(tuff_os_file_remove("made.png"));
    return bytes;
}

void write_png(const char *path, uint8_t red, uint8_t green, uint8_t blue) {
    tuff_bytes bytes = make_png(red, green, blue);
    write_bytes(path, bytes.data, bytes.size);
}

tuff_status load_path(const char *path) {
    tuff_scene_destroy(scene);
    warnings[0] = 0;
    scene = tuff_scene_load(path, &options);
    return scene ? TUFF_OK : tuff_last_status();
}

tuff_status load_text(const char *path, const char *text) {
    write_text(path, text);
    return load_path(path);
}

const tuff_primitive *first_primitive(void) {
    CHECK(scene && scene->instance_count > 0, "there is no instance");
    const tuff_mesh *mesh = &scene->meshes[scene->instances[0].mesh];
    CHECK(mesh->primitive_count > 0, "there is no primitive");
    return mesh->primitives;
}

const tuff_material *first_material(void) {
    return &scene->materials[first_primitive()->material];
}

tuff_bounds scene_bounds(void) {
    tuff_bounds bounds;
    CHECK_OK(tuff_scene_bounds(scene, &bounds));
    return bounds;
}

void reset_document(void) {
    json_decref(document);
    document = json_object();
    binary.count = buffer_offsets.count = 0;
    set("asset", "{'version': '2.0'}");
    set("scene", "0");
    set("scenes", "[{'nodes': [0]}]");
    set("nodes", "[{'mesh': 0}]");
    set("materials", "[{'pbrMetallicRoughness': {'baseColorFactor': [1, 0, 0, 1]}}]");
    set(PRIMITIVE, "{'material': 0, 'attributes': {'POSITION': %d}}",
        ADD_FLOATS("VEC3", 0, 0, 0, 2, 0, 0, 2, 1, 0, 0, 1, 0));
    set(PRIMITIVE ".indices", "%d", ADD("SCALAR", U16, uint16_t, 0, 1, 2, 0, 2, 3));
}

// Takes `value`; NULL removes the child.
static void set_child(json_t *parent, const char *step, size_t length, json_t *value) {
    size_t index = strtoul(step, NULL, 10);
    if (json_is_object(parent))
        assert_int_equal(
            value ? json_object_setn_new(parent, step, length, value) : json_object_deln(parent, step, length), 0);
    else
        assert_int_equal(index < json_array_size(parent) ? json_array_set_new(parent, index, value)
                                                         : json_array_append_new(parent, value),
                         0);
}

static void set_value(const char *path, json_t *value) {
    json_t *parent = document;
    size_t length = strcspn(path, ".");
    for (; path[length] == '.'; path += length + 1, length = strcspn(path, ".")) {
        json_t *child = json_is_object(parent) ? json_object_getn(parent, path, length)
                                               : json_array_get(parent, strtoul(path, NULL, 10));
        if (!child) {
            child = isdigit((unsigned char)path[length + 1]) ? json_array() : json_object();
            set_child(parent, path, length, child);
        }
        parent = child;
    }
    set_child(parent, path, length, value);
}

void set(const char *path, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *at = text; *at; at++)
        if (*at == '\'') *at = '"';
    json_error_t error;
    json_t *value = text[0] ? json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error) : NULL;
    CHECK(value || !text[0], "%s: %s", text, error.text);
    set_value(path, value);
}

static int append(const char *list, json_t *entry) {
    if (!json_object_get(document, list)) set(list, "[]");
    assert_int_equal(json_array_append_new(json_object_get(document, list), entry), 0);
    return (int)json_array_size(json_object_get(document, list)) - 1;
}

static json_t *data_uri(const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    char *text = calloc(2 * size + 4, 1);
    CHECK_SOME(text);
    for (size_t i = 0; i < 4 * tuff_divide_up(size, 3); i++) {
        size_t byte = 6 * i / 8;
        unsigned pair = (byte < size ? bytes[byte] * 256u : 0) + (byte + 1 < size ? bytes[byte + 1] : 0u);
        text[i] = digits[byte < size ? pair >> (10 - 6 * i % 8) & 63 : 64];
    }
    json_t *uri = json_sprintf("data:application/octet-stream;base64,%s", text);
    free(text);
    return uri;
}

int add_view(const void *bytes, size_t size) {
    assert_true(TUFF_ARRAY_PUSH(&buffer_offsets, binary.count));
    for (size_t i = 0; i < tuff_align_up(size, 4); i++)
        assert_true(TUFF_ARRAY_PUSH(&binary, i < size ? ((const uint8_t *)bytes)[i] : (uint8_t)0));
    int buffer = append("buffers", json_pack("{so si}", "uri", data_uri(bytes, size), "byteLength", (int)size));
    return append("bufferViews", json_pack("{si si}", "buffer", buffer, "byteLength", (int)size));
}

int add_accessor(const char *type, int component, const void *values, size_t size) {
    size_t width = type[0] == 'S' ? 1 : type[0] == 'M' ? 16 : (size_t)(type[3] - '0');
    size_t count = size / width / (component <= U8 ? 1 : component <= U16 ? 2 : 4);
    return append("accessors", json_pack("{si ss si si}", "bufferView", add_view(values, size), "type", type,
                                         "componentType", component, "count", (int)count));
}

int add_texture(uint8_t red, uint8_t green, uint8_t blue) {
    tuff_bytes png = make_png(red, green, blue);
    int image =
        append("images", json_pack("{si ss}", "bufferView", add_view(png.data, png.size), "mimeType", "image/png"));
    return append("textures", json_pack("{si}", "source", image));
}

int normalized(int accessor) {
    json_object_set_new(json_array_get(json_object_get(document, "accessors"), (size_t)accessor), "normalized",
                        json_true());
    return accessor;
}

void use_draco(void) {
    // draco_encoder -qp 0 -qt 0, from an OBJ of the quad in which u is x / 2 and v is y.
    static const uint8_t stream[] = {
        68, 82,  65, 67, 79, 2,   2,  1, 1,  0, 0,  0, 4, 2,   1,  2, 0, 0,   1,  31, 255, 1, 17, 255, 1, 17,
        2,  255, 0,  0,  0,  0,   0,  1, 0,  9, 3,  0, 0, 0,   1,  3, 9, 2,   0,  1,  0,   0, 0,  0,   0, 0,
        0,  0,   0,  0,  0,  0,   0,  0, 0,  0, 64, 0, 0, 128, 63, 0, 0, 0,   0,  0,  0,   0, 0,  0,   0, 128,
        63, 0,   0,  0,  0,  0,   0,  0, 64, 0, 0,  0, 0, 0,   0,  0, 0, 0,   0,  0,  0,   0, 0,  0,   0, 0,
        0,  128, 63, 0,  0,  128, 63, 0, 0,  0, 0,  0, 0, 128, 63, 0, 0, 128, 63, 0,  0,   0, 0};
    int positions = append("accessors", json_pack("{ss si si}", "type", "VEC3", "componentType", F32, "count", 4));
    int uvs = append("accessors", json_pack("{ss si si}", "type", "VEC2", "componentType", F32, "count", 4));
    set(PRIMITIVE ".attributes", "{'POSITION': %d, 'TEXCOORD_0': %d}", positions, uvs);
    set(PRIMITIVE ".extensions.KHR_draco_mesh_compression",
        "{'bufferView': %d, 'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}}", add_view(stream, sizeof stream));
}

void save_gltf(const char *path) {
    char *text = json_dumps(document, JSON_COMPACT);
    CHECK_SOME(text);
    write_text(path, text);
    free(text);
}

static void move_to_binary_chunk(json_t *range) {
    if (!range) return;
    json_int_t offset = (json_int_t)buffer_offsets.items[json_integer_value(json_object_get(range, "buffer"))];
    offset += json_integer_value(json_object_get(range, "byteOffset"));
    json_object_update_new(range, json_pack("{si sI}", "buffer", 0, "byteOffset", offset));
}

void save_glb(const char *path) {
    json_t *copy = json_deep_copy(document), *views = json_object_get(copy, "bufferViews");
    for (size_t i = 0; i < json_array_size(views); i++) {
        json_t *view = json_array_get(views, i);
        move_to_binary_chunk(view);
        move_to_binary_chunk(json_object_get(json_object_get(view, "extensions"), "EXT_meshopt_compression"));
    }
    json_object_set_new(copy, "buffers", json_pack("[{si}]", "byteLength", (int)binary.count));
    char *text = json_dumps(copy, JSON_COMPACT);
    CHECK_SOME(text);
    uint32_t length = (uint32_t)strlen(text), padded = (uint32_t)tuff_align_up(length, 4);
    const uint32_t header[] = {0x46546C67, 2, 28 + padded + (uint32_t)binary.count, padded, 0x4E4F534A};
    const uint32_t chunk[] = {(uint32_t)binary.count, 0x004E4942};
    const tuff_bytes parts[] = {{header, sizeof header},
                                {text, length},
                                {"   ", padded - length},
                                {chunk, sizeof chunk},
                                {binary.items, binary.count}};
    CHECK_OK(tuff_os_file_write(path, parts, TUFF_COUNT(parts)));
    free(text);
    json_decref(copy);
}

tuff_status load_document(void) {
    save_gltf("model.gltf");
    return load_path("model.gltf");
}
