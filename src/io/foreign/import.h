// What assimp has read, while it is turned into a scene. Each step does nothing once the load has failed.
#ifndef TUFF_IO_FOREIGN_IMPORT_H
#define TUFF_IO_FOREIGN_IMPORT_H

#include <assimp/scene.h>

#include "io/foreign/vet.h"
#include "scene/rig.h"

typedef enum foreign_format { FORMAT_OBJ, FORMAT_PLY, FORMAT_STL, FORMAT_FBX, FORMAT_COUNT } foreign_format;

// One of assimp's meshes, which may mix triangles, lines and points.
typedef struct imported_mesh {
    bool is_read;
    uint32_t primitive_count;
    tuff_primitive primitives[3];
    const uint32_t *remap; // from assimp's vertices to the primitives'; NULL if they are the same
    uint32_t alone;        // the scene's mesh of just this one, plus one
} imported_mesh;

typedef struct import {
    loader *load;
    tuff_scene *scene;
    const struct aiScene *source;
    const vetting *vet;
    foreign_format format;
    imported_mesh *meshes;
    uint32_t (*materials)[2]; // the scene's index plus one for each of assimp's, without and with vertex colours
    float color_scale;
    input **embedded; // for each of assimp's textures
} import;

// materials.c: gives the index in the scene.
uint32_t import_material(import *from, const struct aiMesh *mesh, bool has_colors);

// fbx_materials.c
classic_material import_fbx_material(loader *load, const struct aiMaterial *source);

// meshes.c. Joints are numbered from `first_joint`, and vertices without any get the one after the mesh's bones.
float import_color_scale(const struct aiScene *source);
const imported_mesh *import_mesh(import *from, uint32_t index);
void import_influences(import *from, uint32_t index, uint32_t first_joint, tuff_primitive *primitives);

// nodes.c: the tree, with its meshes, skins and animations.
void import_nodes(import *from);

#endif
