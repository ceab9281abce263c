// A material as MTL and FBX describe one: colours and a Phong exponent, and perhaps roughness and metalness too.
#ifndef TUFF_IO_FOREIGN_CLASSIC_H
#define TUFF_IO_FOREIGN_CLASSIC_H

#include "io/loader.h"

typedef enum classic_slot {
    CLASSIC_DIFFUSE,
    CLASSIC_OPACITY,
    CLASSIC_ROUGHNESS,
    CLASSIC_METALLIC,
    CLASSIC_EMISSIVE,
    CLASSIC_NORMAL,
    CLASSIC_BUMP,
    CLASSIC_SLOT_COUNT,
} classic_slot;

typedef struct classic_map {
    const char *file; // NULL is no map
    uint32_t uv_set;
    tuff_map_wrap wrap_u, wrap_v;
    float scale[2], offset[2]; // where v runs up
} classic_map;

// Its numbers are the file's, and may be out of range.
typedef struct classic_material {
    const char *name;     // may be NULL
    bool is_defined;      // otherwise only the name is known
    const input *library; // the file that its maps' names start from; NULL is the model
    float diffuse[3], specular[3], emissive[3];
    float opacity, exponent, metallic;
    float roughness; // negative unless stated
    classic_map maps[CLASSIC_SLOT_COUNT];
} classic_material;

static inline classic_material classic_default(const char *name) {
    return (classic_material){.name = name, .diffuse = {1, 1, 1}, .opacity = 1, .roughness = -1};
}

#endif
