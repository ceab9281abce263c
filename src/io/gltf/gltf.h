// The glTF 2.0 reader.
#ifndef TUFF_IO_GLTF_GLTF_H
#define TUFF_IO_GLTF_GLTF_H

#include "io/loader.h"

void gltf_read_text(loader *load, input *file);
void gltf_read_binary(loader *load, input *file);

#endif
