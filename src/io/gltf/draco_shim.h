// Draco's decoder, from C.
#ifndef TUFF_IO_GLTF_DRACO_SHIM_H
#define TUFF_IO_GLTF_DRACO_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct draco_mesh draco_mesh;

typedef struct draco_counts {
    uint32_t vertices, triangles;
} draco_counts;

typedef struct draco_attribute {
    uint32_t width;
    uint32_t gl_type; // glTF's number for the component type; 0 if it has none
} draco_attribute;

// What the stream's header claims, without taking memory for it. False unless it is a mesh of the bitstream 2.2.
bool draco_peek(const void *bytes, size_t size, draco_counts *counts);

// NULL if the stream is broken or memory runs out.
draco_mesh *draco_decode(const void *bytes, size_t size, draco_counts *counts);
void draco_free(draco_mesh *mesh);

void draco_copy_indices(const draco_mesh *mesh, uint32_t *out);

// False if the mesh has no attribute with that id.
bool draco_describe(const draco_mesh *mesh, uint32_t id, draco_attribute *attribute);

// A value for each vertex, tightly packed. False if the mesh lacks one.
bool draco_copy_values(const draco_mesh *mesh, uint32_t id, void *out);

#ifdef __cplusplus
}
#endif

#endif
