// Checks a frame against rays that the CPU casts through every triangle, which shares nothing with the rasteriser.
#include <stdlib.h>

#include "base/parallel.h"
#include "stage.h"

// Vertices snap to a fraction of a pixel, so a ray that grazes an outline may fairly disagree.
enum { RAYS = 32, GRAZING_RAYS = 2 };

typedef struct ray {
    uint32_t x, y;
    vec3d origin, direction; // a distance along it is a depth
    double nearest;          // of any surface
    double nearest_solid;    // of those without alpha
} ray;

typedef struct caster {
    const tuff_scene *scene;
    uint32_t world;
    box3d *mesh_boxes;
    ray rays[RAYS];
} caster;

static bool meets_box(const box3d *box, vec3d origin, vec3d direction, double limit) {
    double o[3], d[3], low[3], high[3], enter = 0;
    vec3d_store(o, origin);
    vec3d_store(d, direction);
    vec3d_store(low, box->min);
    vec3d_store(high, box->max);
    for (size_t axis = 0; axis < 3; axis++) {
        double a = (low[axis] - o[axis]) / d[axis], b = (high[axis] - o[axis]) / d[axis];
        enter = fmax(enter, fmin(a, b));
        limit = fmin(limit, fmax(a, b));
    }
    return enter <= limit;
}

static vec3d posed_vertex(const tuff_primitive *p, const tuff_instance *instance, size_t corner) {
    size_t vertex = p->indices ? p->indices[corner] : corner;
    vec3d position = vec3d_load_floats(p->positions + 3 * vertex), sum = {0, 0, 0};
    for (uint32_t t = 0; t < TUFF_MIN(p->target_count, instance->weight_count); t++)
        if (p->targets[t].positions)
            position = vec3d_add(
                position, vec3d_scale(vec3d_load_floats(p->targets[t].positions + 3 * vertex), instance->weights[t]));
    if (!p->influences || !instance->joint_count) return position;
    for (size_t i = vertex * p->influences; i < (vertex + 1) * p->influences; i++) {
        if (p->weights[i] == 0) continue;
        mat4d joint = mat4d_load_floats(instance->joint_matrices + 16 * (size_t)p->joints[i]);
        sum = vec3d_add(sum, vec3d_scale(mat4d_point(&joint, position), p->weights[i]));
    }
    return sum;
}

// Möller and Trumbore's test, in the mesh's own space, where a mirrored instance's front is still the front.
static double cast_at_primitive(const tuff_primitive *p, const tuff_instance *instance, bool both_sides, vec3d origin,
                                vec3d direction) {
    double nearest = INFINITY;
    size_t triangles = p->shape == TUFF_SHAPE_TRIANGLES ? tuff_primitive_element_count(p) : 0;
    for (size_t t = 0; t < triangles; t++) {
        vec3d a = posed_vertex(p, instance, 3 * t), from_a = vec3d_sub(origin, a);
        vec3d ab = vec3d_sub(posed_vertex(p, instance, 3 * t + 1), a),
              ac = vec3d_sub(posed_vertex(p, instance, 3 * t + 2), a);
        vec3d h = vec3d_cross(direction, ac);
        double facing = vec3d_dot(ab, h), u = vec3d_dot(from_a, h) / facing;
        if (!(u >= 0 && u <= 1) || (facing < 0 && !both_sides)) continue;
        vec3d q = vec3d_cross(from_a, ab);
        double v = vec3d_dot(direction, q) / facing, distance = vec3d_dot(ac, q) / facing;
        if (v >= 0 && u + v <= 1 && distance > 0) nearest = fmin(nearest, distance);
    }
    return nearest;
}

static tuff_status cast(void *context, size_t index) {
    caster *c = context;
    ray *r = &c->rays[index];
    for (uint32_t i = 0; i < c->scene->instance_count; i++) {
        const tuff_instance *instance = &c->scene->instances[i];
        if (instance->hidden || instance->world != c->world) continue;
        mat4d to_world = mat4d_load(instance->transform), to_mesh = mat4d_inverse(&to_world);
        vec3d origin = mat4d_point(&to_mesh, r->origin), direction = mat4d_direction(&to_mesh, r->direction);
        bool posed = instance->joint_count || instance->weight_count;
        if (!posed && !meets_box(&c->mesh_boxes[instance->mesh], origin, direction, r->nearest_solid)) continue;
        const tuff_mesh *mesh = &c->scene->meshes[instance->mesh];
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            const tuff_material *material = &c->scene->materials[mesh->primitives[p].material];
            double distance =
                cast_at_primitive(&mesh->primitives[p], instance, material->double_sided, origin, direction);
            r->nearest = fmin(r->nearest, distance);
            if (material->alpha_mode == TUFF_ALPHA_OPAQUE) r->nearest_solid = fmin(r->nearest_solid, distance);
        }
    }
    return TUFF_OK;
}

static tuff_status measure_mesh(void *context, size_t index) {
    caster *c = context;
    const tuff_mesh *mesh = &c->scene->meshes[index];
    box3d box = box3d_empty();
    for (uint32_t p = 0; p < mesh->primitive_count; p++)
        for (size_t v = 0; v < mesh->primitives[p].vertex_count; v++)
            box3d_add(&box, vec3d_load_floats(mesh->primitives[p].positions + 3 * v));
    c->mesh_boxes[index] = box;
    return TUFF_OK;
}

// The pixels follow the R2 sequence from the image's centre, drawn towards it, where a framed model is.
static ray make_ray(const tuff_pinhole *pinhole, const tuff_image *image, uint32_t index) {
    double spread = (index + 1.0) / RAYS;
    ray r = {.x = (uint32_t)((0.5 + spread * remainder(index * 0.7548776662, 1)) * image->width),
             .y = (uint32_t)((0.5 + spread * remainder(index * 0.5698402910, 1)) * image->height),
             .nearest = INFINITY,
             .nearest_solid = INFINITY};
    vec3d aside = vec3d_add(vec3d_scale(vec3d_load(pinhole->right), (r.x + 0.5 - pinhole->cx) / pinhole->fx),
                            vec3d_scale(vec3d_load(pinhole->down), (r.y + 0.5 - pinhole->cy) / pinhole->fy));
    r.origin = vec3d_load(pinhole->eye);
    r.direction = vec3d_load(pinhole->forward);
    if (pinhole->orthographic)
        r.origin = vec3d_add(r.origin, aside);
    else
        r.direction = vec3d_add(r.direction, aside);
    return r;
}

static bool agrees(const ray *r, const tuff_image *depth, const tuff_image *color, double tolerance) {
    size_t pixel = (size_t)r->y * depth->width + r->x;
    double seen = ((const float *)depth->pixels)[pixel];
    if (seen == 0) seen = INFINITY;
    if (!(seen >= r->nearest * (1 - tolerance) && seen <= r->nearest_solid * (1 + tolerance))) return false;
    uint8_t alpha = ((const uint8_t *)color->pixels)[4 * pixel + 3];
    return isinf(r->nearest) ? alpha < UINT8_MAX : isinf(seen) || alpha > 0;
}

static bool shows_light(const tuff_image *color) {
    const uint8_t *bytes = color->pixels;
    for (size_t i = 0; i < (size_t)color->width * color->height; i++)
        if (bytes[4 * i + 3] && (bytes[4 * i] || bytes[4 * i + 1] || bytes[4 * i + 2])) return true;
    return false;
}

tuff_status check_view(const tuff_scene *scene, const tuff_camera *camera, uint32_t world, const tuff_image *depth,
                       const tuff_image *color, double tolerance) {
    tuff_pinhole pinhole;
    TUFF_TRY(tuff_camera_pinhole(camera, depth->width, depth->height, &pinhole));
    if (!shows_light(color)) return BENCH_WRONG("the picture is black or empty");
    caster c = {.scene = scene, .world = world, .mesh_boxes = calloc(scene->mesh_count, sizeof(box3d))};
    if (!c.mesh_boxes) return TUFF_FAIL_MEMORY("the check");
    for (uint32_t i = 0; i < RAYS; i++) c.rays[i] = make_ray(&pinhole, depth, i);
    tuff_status status = tuff_parallel_for(scene->mesh_count, 0, measure_mesh, &c);
    if (status == TUFF_OK) status = tuff_parallel_for(RAYS, 0, cast, &c);
    free(c.mesh_boxes);
    TUFF_TRY(status);

    uint32_t wrong = 0;
    for (const ray *r = c.rays; r < c.rays + RAYS; r++)
        if (!agrees(r, depth, color, tolerance) && ++wrong > GRAZING_RAYS)
            return BENCH_WRONG("pixel %u,%u has a depth of %g, where a ray finds %g; %u others disagree too", r->x,
                               r->y, ((const float *)depth->pixels)[(size_t)r->y * depth->width + r->x], r->nearest,
                               wrong - 1);
    return TUFF_OK;
}
