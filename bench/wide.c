// Scenes of many kinds, each timed plainly and with every default on.
#include "stage.h"

static const vec3d SUN = {0.4, -0.8, -0.45}, UP = {0, 1, 0};

typedef struct wide_case {
    const char *name;
    void (*build)(stage *s, uint32_t count);
    uint32_t count, tiny_count;
    double plain_goal, defaults_goal;
} wide_case;

static double between(model *m, double low, double high) {
    return low + (high - low) * model_random(m);
}

// Somewhere on the ground, which reaches 10 units each way.
static vec3d anywhere(model *m, double height) {
    double x = between(m, -10, 10);
    return (vec3d){x, height, between(m, -10, 10)};
}

static tuff_material any_plastic(model *m) {
    tuff_material material = model_plastic(NULL, 1, 1, 1, (float)between(m, 0.1, 0.9));
    for (size_t i = 0; i < 3; i++) material.base_color[i] = (float)between(m, 0.1, 0.9);
    return material;
}

static uint32_t add_shape(model *m, uint32_t material, uint32_t columns, uint32_t rows, model_surface_fn *surface) {
    tuff_primitive primitive = model_surface(m, material, columns, rows, surface, NULL);
    return model_add_mesh(m, &primitive);
}

static uint32_t add_ground(model *m) {
    uint32_t clay = stage_add_clay_and_sun(m, SUN);
    model_place(m, add_shape(m, clay, 1, 1, model_square),
                model_transform((vec3d){0, 0, 0}, 10.5, (vec3d){1, 0, 0}, -TUFF_PI / 2));
    return clay;
}

static const tuff_image *add_noise_image(model *m, uint32_t side) {
    tuff_image *image = model_add_image(m, side, side);
    uint8_t *texel = image->pixels;
    for (size_t i = 0; i < (size_t)side * side; i++, texel += 4) {
        uint32_t bits = (uint32_t)(model_random(m) * 0x1p24);
        memcpy(texel, (uint8_t[]){96 + (bits & 63), 96 + (bits >> 8 & 63), 192 + (bits >> 16 & 63), 255}, 4);
    }
    return image;
}

static model_point rock(const void *shape, double u, double v) {
    const double *seed = shape;
    model_point point = model_sphere(NULL, u, v);
    vec3d p = vec3d_add(point.position, (vec3d){*seed, 0, 0});
    point.position = vec3d_scale(point.position,
                                 0.5 + 0.7 * model_noise(vec3d_scale(p, 1.5)) + 0.1 * model_noise(vec3d_scale(p, 9)));
    return point;
}

// As a scan would be: vertices off the grid, and triangles in no order.
static void roughen(model *m, tuff_primitive *p, double spacing) {
    float *positions = (float *)p->positions;
    uint32_t *indices = (uint32_t *)p->indices, spare[3];
    for (size_t i = 0; i < 3 * (size_t)p->vertex_count; i++)
        positions[i] += (float)between(m, -spacing / 4, spacing / 4);
    for (size_t left = p->index_count / 3; left > 1; left--) {
        uint32_t *last = indices + 3 * (left - 1), *other = indices + 3 * (size_t)(model_random(m) * (double)left);
        memcpy(spare, last, sizeof spare);
        memmove(last, other, sizeof spare);
        memcpy(other, spare, sizeof spare);
    }
}

// Rocks that share nothing, whose triangles range from far below a pixel to hundreds of pixels.
static void build_rocks(stage *s, uint32_t triangles) {
    model *m = &s->model;
    uint32_t clay = add_ground(m);
    for (uint32_t made = 0; made < triangles;) {
        double seed = between(m, 0, 1000), size = between(m, 0.2, 1.2);
        uint32_t rows = 4 + (uint32_t)(sqrt(triangles) / 10 * pow(model_random(m), 3));
        tuff_primitive primitive = model_surface(m, clay, 2 * rows, rows, rock, &seed);
        roughen(m, &primitive, 2.0 / rows);
        model_place(m, model_add_mesh(m, &primitive),
                    model_transform(anywhere(m, size / 2), size, (vec3d){1, 2, 3}, seed));
        made += primitive.index_count / 3;
    }
}

// Balls with a material and a texture each, and a mix of extensions among them.
static void build_materials(stage *s, uint32_t count) {
    model *m = &s->model;
    tuff_primitive ball = model_surface(m, add_ground(m), 16, 8, model_sphere, NULL);
    for (uint32_t i = 0; i < count; i++) {
        tuff_material material = any_plastic(m);
        material.maps[TUFF_MAP_BASE_COLOR].image = add_noise_image(m, 64);
        material.metallic = (float)(i % 2);
        material.clearcoat = (float)(i % 5 == 0);
        material.sheen_color[0] = material.sheen_roughness = i % 7 == 0 ? 0.5f : 0;
        material.iridescence = (float)(i % 11 == 0);
        ball.material = model_add_material(m, &material);
        model_place(m, model_add_mesh(m, &ball), model_move(anywhere(m, 0.2), 0.2));
    }
}

// Four large balls, each with three textures of `side` texels a side.
static void build_textures(stage *s, uint32_t side) {
    model *m = &s->model;
    add_ground(m);
    for (uint32_t i = 0; i < 4; i++) {
        tuff_material material = any_plastic(m);
        for (size_t slot = TUFF_MAP_BASE_COLOR; slot <= TUFF_MAP_NORMAL; slot++)
            material.maps[slot].image = add_noise_image(m, side);
        model_place(m, add_shape(m, model_add_material(m, &material), 64, 32, model_sphere),
                    model_move((vec3d){4.6 * i - 6.9, 2.5, 4.0 - 3 * (i % 2)}, 2.5));
    }
}

// Bushes of 40 leaves, each a quad that its texture's alpha cuts to shape.
static void build_foliage(stage *s, uint32_t leaves) {
    enum { SIDE = 256, BUSH_LEAVES = 40 };
    model *m = &s->model;
    add_ground(m);
    tuff_image *image = model_add_image(m, SIDE, SIDE);
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++) {
            double along = (double)y / SIDE, width = sin(TUFF_PI * along) * (0.35 + 0.1 * sin(60 * along));
            uint8_t alpha = fabs((double)x / SIDE - 0.5) < width ? 255 : 0;
            memcpy((uint8_t *)image->pixels + 4 * (y * SIDE + x), (uint8_t[]){70, 150, 40, alpha}, 4);
        }
    tuff_material material = model_plastic("leaf", 1, 1, 1, 0.6f);
    material.maps[TUFF_MAP_BASE_COLOR].image = image;
    material.alpha_mode = TUFF_ALPHA_MASK;
    material.double_sided = true;
    uint32_t leaf = add_shape(m, model_add_material(m, &material), 1, 1, model_square);
    for (uint32_t bush = 0; bush < leaves / BUSH_LEAVES; bush++) {
        vec3d centre = anywhere(m, 0.6);
        for (uint32_t i = 0; i < BUSH_LEAVES; i++) {
            vec3d offset = vec3d_scale(anywhere(m, between(m, -10, 10)), 0.05);
            model_place(m, leaf, model_transform(vec3d_add(centre, offset), 0.15, offset, between(m, 0, 6)));
        }
    }
}

static void build_lights(stage *s, uint32_t count) {
    model *m = &s->model;
    uint32_t ball = add_shape(m, add_ground(m), 32, 16, model_sphere);
    for (uint32_t i = 0; i < count; i++) {
        model_place(m, ball, model_move(anywhere(m, 0.3), 0.3));
        tuff_light light = {.kind = i % 4 ? TUFF_LIGHT_POINT : TUFF_LIGHT_SPOT,
                            .intensity = 2,
                            .range = 3,
                            .direction = {0, -1, 0},
                            .outer_cone = 0.9f};
        memcpy(light.color, any_plastic(m).base_color, sizeof light.color);
        vec3d_store(light.position, anywhere(m, 1));
        model_add_light(m, &light);
    }
}

// Blended sheets above each other, which all cover most of the picture.
static void build_transparency(stage *s, uint32_t layers) {
    model *m = &s->model;
    add_ground(m);
    for (uint32_t i = 0; i < layers; i++) {
        tuff_material material = any_plastic(m);
        material.alpha_mode = TUFF_ALPHA_BLEND;
        material.base_color[3] = 0.1f;
        model_place(m, add_shape(m, model_add_material(m, &material), 8, 8, model_square),
                    model_transform((vec3d){0, between(m, 0.1, 2), 0}, 10, (vec3d){1, 0, 0}, -TUFF_PI / 2));
    }
}

enum { JOINTS = 16, POSES = 64 };

static model_point stalk(const void *shape, double u, double v) {
    model_point point = model_sphere(shape, u, v);
    point.position = (vec3d){0.12 * point.position.x, 0.5 + 0.5 * point.position.y, 0.12 * point.position.z};
    return point;
}

// The poses lie after each other, and the last instance keeps the first, so it shows where they start.
static tuff_status pose_crowd(stage *s, uint32_t frame) {
    tuff_scene *scene = &s->model.scene;
    const float *poses = scene->instances[scene->instance_count - 1].joint_matrices;
    for (uint32_t i = 1; i + 1 < scene->instance_count; i++)
        scene->instances[i].joint_matrices = poses + (size_t)16 * JOINTS * ((i + frame) % POSES);
    return tuff_renderer_set_instances(s->renderer, 1, scene->instance_count - 1, scene->instances + 1);
}

// Skinned stalks of 2,048 triangles and 16 joints, each with a new pose in every frame.
static void build_crowd(stage *s, uint32_t count) {
    model *m = &s->model;
    tuff_primitive body = model_surface(m, add_ground(m), 16, 64, stalk, NULL);
    uint16_t *joints = model_alloc(m, body.vertex_count, 4 * sizeof *joints);
    float *weights = model_alloc(m, body.vertex_count, 4 * sizeof *weights);
    for (size_t v = 0; v < body.vertex_count; v++) {
        float along = body.positions[3 * v + 1] * (JOINTS - 1.001f), share = along - floorf(along);
        memcpy(joints + 4 * v, (uint16_t[]){(uint16_t)along, (uint16_t)(along + 1)}, 2 * sizeof *joints);
        memcpy(weights + 4 * v, (float[]){1 - share, share}, 2 * sizeof *weights);
    }
    body.influences = 4;
    body.joints = joints;
    body.weights = weights;

    float *poses = model_alloc(m, (size_t)POSES * JOINTS, 16 * sizeof *poses);
    for (size_t pose = 0; pose < POSES; pose++)
        for (size_t joint = 0; joint < JOINTS; joint++) {
            double angle = 0.04 * (double)joint * sin(2 * TUFF_PI * (double)pose / POSES + 0.3 * (double)joint);
            mat4d matrix = model_transform((vec3d){0, 0, 0}, 1, (vec3d){0, 0, 1}, angle);
            mat4d_store_floats(poses + 16 * (pose * JOINTS + joint), &matrix);
        }
    uint32_t mesh = model_add_mesh(m, &body);
    for (uint32_t i = 0; i < count; i++) {
        tuff_instance *instance = model_place(m, mesh, model_transform(anywhere(m, 0), 1.5, UP, i));
        instance->joint_count = JOINTS;
        instance->joint_matrices = poses;
    }
    s->animate = pose_crowd;
}

static tuff_status run_wide(stage *s, const void *argument) {
    const wide_case *c = argument;
    c->build(s, s->tiny ? c->tiny_count : c->count);
    s->camera = (tuff_camera){.eye = {0.5, 8, 13}, .target = {0, 0, 1.5}};
    TUFF_TRY(stage_open(s));
    TUFF_TRY(stage_time_frames(s, "plain", c->plain_goal, 0));
    stage_use_defaults(s);
    return stage_time_frames(s, "defaults", c->defaults_goal, 0);
}

void bench_wide(bench *b) {
    static const wide_case cases[] = {
        {"wide/rocks-1M", build_rocks, 1000000, .tiny_count = 2000},
        {"wide/rocks-10M", build_rocks, 10000000, .tiny_count = 4000},
        {"wide/materials-4096", build_materials, 4096, .tiny_count = 12},
        {"wide/textures-4K", build_textures, 4096, .tiny_count = 32},
        {"wide/foliage-50k", build_foliage, 50000, .tiny_count = 200},
        {"wide/lights-512", build_lights, 512, .tiny_count = 2},
        {"wide/transparency-8", build_transparency, 8, .tiny_count = 2, .defaults_goal = 4},
        {"wide/transparency-64", build_transparency, 64, .tiny_count = 20},
        {"wide/crowd-1000", build_crowd, 1000, .tiny_count = 3, .plain_goal = 0.6},
    };
    for (size_t i = 0; i < TUFF_COUNT(cases); i++) stage_case(b, cases[i].name, run_wide, &cases[i]);
}
