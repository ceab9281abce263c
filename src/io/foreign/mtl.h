// An OBJ's material libraries. assimp never sees them: it misreads too many of their forms, without a word.
#ifndef TUFF_IO_FOREIGN_MTL_H
#define TUFF_IO_FOREIGN_MTL_H

#include "io/foreign/vet.h"

// The material's index in `vet->materials`. One that is not there yet is added, undefined. 0 after a failure.
size_t mtl_find(vetting *vet, tuff_bytes name);

// Reads the libraries that the rest of the line names. A material's first definition counts.
void mtl_read_libraries(vetting *vet);

#endif
