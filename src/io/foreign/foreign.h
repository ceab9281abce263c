// OBJ, PLY, STL and FBX, through assimp.
#ifndef TUFF_IO_FOREIGN_FOREIGN_H
#define TUFF_IO_FOREIGN_FOREIGN_H

#include "io/loader.h"

// A binary STL may start with any text, so only its size tells it from other formats.
bool foreign_is_binary_stl(tuff_bytes bytes);

// False if the file has none of the four formats. Its bytes are followed by a zero byte.
bool foreign_read(loader *load, tuff_bytes file, const char *ending);

#endif
