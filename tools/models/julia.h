// Checks a picture of examples/julia.comp against the same orbits in double precision.
#ifndef TUFF_TOOLS_JULIA_H
#define TUFF_TOOLS_JULIA_H

#include <tuff/scene.h>

// For c = -0.8 + 0.156i: points that leave have a colour, and those that stay are black.
bool julia_is_right(const tuff_image *image);

#endif
