// KHR_draco_mesh_compression: the streams are decoded on all cores, and then stand in for accessors.
#ifndef TUFF_IO_GLTF_DRACO_H
#define TUFF_IO_GLTF_DRACO_H

#include "io/gltf/accessors.h"

// Decodes the streams of all placed meshes. Release them after a failure too.
void gltf_draco_decode(gltf *doc);
void gltf_draco_release(gltf *doc);

// NULL unless the primitive's stream holds them.
gltf_accessor *gltf_draco_indices(gltf *doc, const json_t *primitive);
gltf_accessor *gltf_draco_attribute(gltf *doc, const json_t *primitive, const char *name);

#endif
