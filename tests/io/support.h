// What the file tests share: a folder of their own, loading with the warnings kept, and glTF documents to edit.
#ifndef TUFF_TESTS_IO_SUPPORT_H
#define TUFF_TESTS_IO_SUPPORT_H

#include <jansson.h>
#include <tuff/io.h>

#include "base/os.h"
#include "io/checks.h"

// Each test runs in an empty folder, with the document a red quad: one node, mesh, material and scene, with the
// positions (0 0 0, 2 0 0, 2 1 0, 0 1 0) in accessor 0 and the indices (0 1 2, 0 2 3) in accessor 1.
int file_test_start(void **state);
int file_test_end(void **state);
#define FILE_TEST(name) cmocka_unit_test_setup_teardown(name, file_test_start, file_test_end)

// Makes the folders on the way.
void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
void write_png(const char *path, uint8_t red, uint8_t green, uint8_t blue); // one opaque pixel
tuff_bytes read_bytes(const char *path);                                    // lasts until the test ends

// Options for the loads that follow, and what the latest one gave.
extern tuff_load_desc options;
extern tuff_scene *scene;
extern char warnings[8192];

tuff_status load_path(const char *path);
tuff_status load_text(const char *path, const char *text); // writes the file first
const tuff_primitive *first_primitive(void);
const tuff_material *first_material(void); // that primitive's
tuff_bounds scene_bounds(void);

// Documents

extern json_t *document;

enum { I8 = 5120, U8, I16, U16, U32 = 5125, F32 };

#define PRIMITIVE "meshes.0.primitives.0"

void reset_document(void);

// Sets the value at a path such as "nodes.0.mesh", making what is missing on the way. The JSON has single quotes for
// double ones; "" removes the field.
void set(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

// These give the new index. Each has a buffer of its own, in a data URI.
int add_view(const void *bytes, size_t size);
int add_accessor(const char *type, int component, const void *values, size_t size);
int add_texture(uint8_t red, uint8_t green, uint8_t blue);

#define ADD(type, component, c_type, ...)                                                                              \
    add_accessor(type, component, (const c_type[]){__VA_ARGS__}, sizeof((const c_type[]){__VA_ARGS__}))
#define ADD_FLOATS(type, ...) ADD(type, F32, float, __VA_ARGS__)

// Marks the accessor, and gives it back.
int normalized(int accessor);

// Makes the quad's primitive the same quad with texture coordinates, as Draco's own encoder wrote it.
void use_draco(void);

void save_gltf(const char *path);
void save_glb(const char *path); // with all buffers as one binary chunk

// As "model.gltf".
tuff_status load_document(void);

#endif
