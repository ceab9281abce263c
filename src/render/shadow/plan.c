// Where shadow maps look. A plan depends on its own view alone, so a view is the same in any batch.
#include "base/sizes.h"
#include "render/shadow/shadow.h"
#include "render/slices.h"

enum {
    MAX_CASCADES = 5,
    CASCADE_RATIO = 4,
    MARGIN = 6, // texels at the border, for the filter and the lift
    MOST_DRAWS_TO_CHECK = 1024,
    MIN_MAP_SIZE = 32,
    GPU_TEXELS = 96 << 20,
    CPU_TEXELS = 16 << 20,
};

// A power of two with about `texels_per_pixel` for the image's longer side, less if the maps are many.
static uint32_t map_size(const frame *f, double texels_per_pixel, uint32_t largest, size_t map_count) {
    double wanted = texels_per_pixel * TUFF_MAX(TUFF_MAX(f->request.width, f->request.height), 256);
    uint32_t size = MIN_MAP_SIZE;
    while (size < wanted && size < largest && map_count * size * size * 4 <= (f->on_cpu ? CPU_TEXELS : GPU_TEXELS))
        size *= 2;
    return size;
}

// Columns: right, down, forward.
static mat4d frame_along(vec3d forward) {
    vec3d right = vec3d_normalize(vec3d_cross(forward, fabs(forward.y) < 0.9 ? (vec3d){0, 1, 0} : (vec3d){0, 0, 1}));
    return mat4d_from_columns(right, vec3d_cross(forward, right), forward, (vec3d){0});
}

// `middle` is what the map is centred on, in units of the focal length.
static void add_map(shadow_plan *plan, const view *seen, const mat4d *axes, vec3d eye, double focal, vec3d middle,
                    bool orthographic) {
    view light = {.pinhole = {.fx = focal,
                              .fy = focal,
                              .cx = 0.5 * plan->size - round(middle.x * focal),
                              .cy = 0.5 * plan->size - round(middle.y * focal),
                              .orthographic = orthographic},
                  .world = seen->world};
    vec3d_store(light.pinhole.eye, eye);
    vec3d_store(light.pinhole.right, mat4d_column(axes, 0));
    vec3d_store(light.pinhole.down, mat4d_column(axes, 1));
    vec3d_store(light.pinhole.forward, mat4d_column(axes, 2));
    plan->slices.items[plan->slices.count++] = slice_of(&light, (uvec2){plan->size, plan->size}, (sample_offset){0});
}

// The box, in another space, of the part of the view between two depths.
static box3d frustum_box(const frame *f, const tuff_pinhole *p, const mat4d *to_space, double nearest,
                         double farthest) {
    mat4d to_world =
        mat4d_from_columns(vec3d_load(p->right), vec3d_load(p->down), vec3d_load(p->forward), vec3d_load(p->eye));
    box3d pixels = {{-1, -1, nearest}, {f->request.width + 1, f->request.height + 1, farthest}}, box = box3d_empty();
    for (unsigned i = 0; i < 8; i++) {
        vec3d corner = box3d_corner(&pixels, i);
        double spread = p->orthographic ? 1 : corner.z;
        vec3d in_view = {(corner.x - p->cx) / p->fx * spread, (corner.y - p->cy) / p->fy * spread, corner.z};
        box3d_add(&box, mat4d_point(to_space, mat4d_point(&to_world, in_view)));
    }
    return box;
}

static double wider_side(const box3d *box) {
    return fmax(box->max.x - box->min.x, box->max.y - box->min.y);
}

// Few sizes, and whole texels, keep edges still while things move.
static double rounded_side(double side) {
    return exp2(ceil(4 * log2(side)) / 4);
}

static void add_cascade(shadow_plan *plan, const view *seen, const mat4d *axes, const box3d *whole, box3d part) {
    part = (box3d){vec3d_max(part.min, whole->min), vec3d_min(part.max, whole->max)};
    double diagonal = box3d_diagonal(whole), side = wider_side(&part);
    // Views that see most of the world share one map of all of it.
    if (!(side > 0 && side < 0.5 * wider_side(whole))) part = *whole;
    double texel = rounded_side(fmax(wider_side(&part), 1e-6 * diagonal)) / (plan->size - 2 * MARGIN);
    vec3d middle = box3d_center(&part);
    vec3d eye = {round(middle.x / texel) * texel, round(middle.y / texel) * texel, whole->min.z - 0.01 * diagonal};
    add_map(plan, seen, axes, mat4d_point(axes, eye), 1 / texel, (vec3d){0}, true);
}

// False only if it is known that the view shows nothing nearer than `depth`.
static bool may_see_within(const frame *f, const view *seen, double depth) {
    if (seen->world.draw_count > MOST_DRAWS_TO_CHECK || f->request.transforms) return true;
    const instances *set = &f->scene->instances;
    mat4d to_scene = mat4d_identity();
    vec3d_store(&to_scene.m[12], set->origin);
    box3d near = frustum_box(f, &seen->pinhole, &to_scene, 0, depth);
    for (uint32_t i = 0; i < seen->world.draw_count; i++) {
        const box3d *box = &set->placed.items[set->layout.draws.items[seen->world.first_draw + i].instance].box;
        vec3d overlap = vec3d_sub(vec3d_min(box->max, near.max), vec3d_max(box->min, near.min));
        if (overlap.x >= 0 && overlap.y >= 0 && overlap.z >= 0) return true;
    }
    return false;
}

static uint32_t cascade_count(const frame *f, const view *seen, double nearest, double farthest) {
    uint32_t count = 1;
    for (; count < MAX_CASCADES && !seen->pinhole.orthographic && f->scene->lights.directional_count > 0; count++) {
        double depth = farthest / pow(CASCADE_RATIO, count);
        if (depth <= nearest || !may_see_within(f, seen, depth)) break;
    }
    return count;
}

bool shadow_plan_directional(const frame *f, const view *seen, shadow_plan *plan) {
    const lights *set = &f->scene->lights;
    double nearest, farthest;
    view_depths(seen, &nearest, &farthest);
    plan->slices.count = 0;
    plan->cascades = cascade_count(f, seen, nearest, farthest);
    size_t count = (size_t)set->directional_count * plan->cascades;
    plan->size = map_size(f, 2, 4096, count);
    if (box3d_diagonal(&seen->world.box) == 0) return true;
    if (!TUFF_ARRAY_RESERVE(&plan->slices, count)) return false;

    for (uint32_t i = 0; i < set->count && plan->slices.count < count; i++) {
        if (set->rows[i].kind != LIGHT_DIRECTIONAL) continue;
        mat4d axes = frame_along(vec3d_normalize(vec3d_load(set->sources[i].direction))),
              to_light = mat4d_inverse(&axes);
        box3d whole = box3d_transform(&seen->world.box, &to_light);
        for (uint32_t cascade = 0; cascade < plan->cascades; cascade++)
            add_cascade(plan, seen, &axes, &whole,
                        frustum_box(f, &seen->pinhole, &to_light, nearest, farthest / pow(CASCADE_RATIO, cascade)));
    }
    return true;
}

// The greatest x / z, within +-`limit`, of the points in front of the eye of a box that reaches up to `x`.
static double greatest_slope(double x, const box3d *box, double limit) {
    double z = x > 0 ? box->min.z : box->max.z;
    return z > 0 ? fmin(fmax(x / z, -limit), limit) : limit;
}

// A map of the slopes up to `limit`. From a distant light the world fills few of them, and the map narrows to those.
static void add_local_map(shadow_plan *plan, const view *seen, const mat4d *axes, vec3d eye, double limit) {
    const double narrowest = 1e-3; // floats still tell its texels apart
    mat4d to_light = mat4d_inverse(axes);
    box3d box = {vec3d_sub(seen->world.box.min, eye), vec3d_sub(seen->world.box.max, eye)};
    box = box3d_transform(&box, &to_light);
    box3d slopes = {{-greatest_slope(-box.min.x, &box, limit), -greatest_slope(-box.min.y, &box, limit), 0},
                    {greatest_slope(box.max.x, &box, limit), greatest_slope(box.max.y, &box, limit), 0}};
    double side = fmin(rounded_side(fmax(wider_side(&slopes), narrowest)), 2 * limit);
    add_map(plan, seen, axes, eye, (plan->size - 2 * MARGIN) / side, box3d_center(&slopes), false);
}

bool shadow_plan_local(const frame *f, const view *seen, shadow_plan *plan) {
    static const vec3d faces[6] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    const lights *set = &f->scene->lights;
    plan->slices.count = 0;
    plan->cascades = 1;
    plan->size = map_size(f, 1, 2048, set->local_face_count);
    if (!TUFF_ARRAY_RESERVE(&plan->slices, set->local_face_count)) return false;

    for (uint32_t i = 0; i < set->count; i++) {
        const gpu_light *light = &set->rows[i];
        for (uint32_t face = 0; face < light->shadow_faces; face++) {
            bool is_cone = light->shadow_faces == 1;
            mat4d axes = frame_along(is_cone ? vec3d_normalize(vec3d_load_floats(light->direction)) : faces[face]);
            double slope = is_cone ? tan(fmax(set->sources[i].outer_cone, 1e-3)) : 1;
            add_local_map(plan, seen, &axes, vec3d_load_floats(light->position), slope);
        }
    }
    return true;
}
