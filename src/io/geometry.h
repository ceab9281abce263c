// The last steps for the primitives of any format.
#ifndef TUFF_IO_GEOMETRY_H
#define TUFF_IO_GEOMETRY_H

#include "io/loader.h"

// Makes each vertex's weights sum to one, which quantised ones rarely do, and its joints without weight harmless. A
// vertex without any weight follows its first joint. Gives the size of the smallest skin that fits.
uint32_t geometry_normalize_influences(uint16_t *joints, float *weights, size_t vertex_count, size_t each);

// The primitives that need meshlets of their own. Those that share all their arrays with one of them use its.
typedef struct meshlet_plan {
    uint32_t count;
    const tuff_primitive **primitives;
    tuff_meshlets *meshlets;
} meshlet_plan;

// Applies the limits on triangles and placements, and points each primitive at meshlets that are still to be built.
meshlet_plan geometry_plan(loader *load);

// Changes only the meshlets, so it may run beside other work.
tuff_status geometry_build(const loader *load, const meshlet_plan *plan);

#endif
