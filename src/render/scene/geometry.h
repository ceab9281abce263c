// A scene's meshes on the GPU.
#ifndef TUFF_RENDER_SCENE_GEOMETRY_H
#define TUFF_RENDER_SCENE_GEOMETRY_H

#include <tuff/scene.h>

#include "base/array.h"
#include "render/shared/passes.h"
#include "scene/math3d.h"

typedef struct resident_primitive {
    gpu_primitive gpu;
    box3d box;
    gpu_pose_args pose;     // the parts that do not depend on the instance
    double *target_reaches; // how far each morph target moves a vertex
    box3d *joint_boxes;     // around the vertices that each joint moves
    uint32_t joint_count;
} resident_primitive;

// Primitives that draw nothing are left out.
typedef struct resident_mesh {
    uint32_t first_primitive, primitive_count;
    uint32_t joint_count, target_count; // the most that a primitive uses
    box3d box;
} resident_mesh;

typedef struct geometry {
    resident_mesh *meshes;
    resident_primitive *primitives;
    uint32_t mesh_count, primitive_count;
    uint32_t shapes; // a bit for each SHAPE_ that some primitive has
    tuff_memory primitive_table;
    TUFF_ARRAY(tuff_memory) arrays;
} geometry;

// `scene` has been checked. Call geometry_free after a failure too.
tuff_status geometry_create(tuff_device *device, const tuff_scene *scene, geometry *out);
void geometry_free(tuff_device *device, geometry *meshes);

#endif
