#include "render/scene/mesh_bounds.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"

static vec3d to_farthest_corner(const box3d *box, vec3d point) {
    return vec3d_max(vec3d_sub(box->max, point), vec3d_sub(point, box->min));
}

static void measure_bounds(resident_primitive *primitive, const tuff_primitive *source, const tuff_meshlets *meshlets) {
    primitive->box = box3d_empty();
    for (const tuff_meshlet *m = meshlets->meshlets; m < meshlets->meshlets + meshlets->meshlet_count; m++) {
        if (box3d_holds_sphere(&primitive->box, vec3d_load_floats(m->center), m->radius)) continue;
        for (uint32_t i = 0; i < m->vertex_count; i++)
            box3d_add(&primitive->box,
                      vec3d_load_floats(&source->positions[3 * (size_t)meshlets->vertices[m->first_vertex + i]]));
    }
    // Measured from the rounded centre, which is the one that shaders get.
    vec3d_store_floats(primitive->gpu.center, box3d_center(&primitive->box));
    vec3d center = vec3d_load_floats(primitive->gpu.center);
    double radius = 0;
    for (const tuff_meshlet *m = meshlets->meshlets; m < meshlets->meshlets + meshlets->meshlet_count; m++)
        radius = fmax(radius, vec3d_length(vec3d_sub(vec3d_load_floats(m->center), center)) + m->radius);
    primitive->gpu.radius = (float)fmin(radius, vec3d_length(to_farthest_corner(&primitive->box, center)));
}

static tuff_status measure_joints(resident_primitive *primitive, const tuff_primitive *source) {
    box3d *boxes = calloc((size_t)primitive->joint_count + 1, sizeof *boxes);
    if (!boxes) return TUFF_FAIL_MEMORY("the bounds of a posed mesh");
    for (uint32_t joint = 0; joint < primitive->joint_count; joint++) boxes[joint] = box3d_empty();
    for (size_t i = 0; i < (size_t)source->vertex_count * source->influences; i++)
        if (source->weights[i] != 0)
            box3d_add(&boxes[source->joints[i]], vec3d_load_floats(&source->positions[i / source->influences * 3]));
    for (uint32_t joint = 0; joint < primitive->joint_count; joint++) {
        joint_box *rounded = &primitive->joint_boxes[joint];
        *rounded = (joint_box){.half = {-1}};
        if (box3d_is_empty(&boxes[joint])) continue;
        vec3d_store_floats(rounded->center, box3d_center(&boxes[joint]));
        vec3d_store_floats(rounded->half, to_farthest_corner(&boxes[joint], vec3d_load_floats(rounded->center)));
    }
    free(boxes);
    return TUFF_OK;
}

static tuff_status measure_poses(resident_primitive *primitive, const tuff_primitive *source) {
    if (source->target_count == 0 && source->influences == 0) return TUFF_OK;
    size_t influence_count = (size_t)source->vertex_count * source->influences;
    for (size_t i = 0; i < influence_count; i++)
        if (source->weights[i] != 0) primitive->joint_count = TUFF_MAX(primitive->joint_count, source->joints[i] + 1u);
    primitive->target_extents = calloc((size_t)source->target_count + 1, sizeof(double));
    primitive->joint_boxes = calloc((size_t)primitive->joint_count + 1, sizeof(joint_box));
    if (!primitive->target_extents || !primitive->joint_boxes) return TUFF_FAIL_MEMORY("the bounds of a posed mesh");

    for (uint32_t target = 0; target < source->target_count; target++) {
        const float *offsets = source->targets[target].positions;
        for (size_t vertex = 0; offsets && vertex < source->vertex_count; vertex++)
            primitive->target_extents[target] =
                fmax(primitive->target_extents[target], vec3d_length(vec3d_load_floats(&offsets[3 * vertex])));
    }
    return measure_joints(primitive, source);
}

tuff_status primitive_measure(resident_primitive *primitive, const tuff_primitive *source,
                              const tuff_meshlets *meshlets) {
    measure_bounds(primitive, source, meshlets);
    return measure_poses(primitive, source);
}
