// The demo: a still life on plinths of volcanic stone, with one object for each of glTF's material extensions.
#include "base/sizes.h"
#include "models/model.h"

#define TURN (2 * TUFF_PI)

static const vec3d UP = {0, 1, 0};

typedef struct stage {
    model *m;
    double detail;
    uint32_t stone, pale_stone;
} stage;

static uint32_t detailed(const stage *s, uint32_t count) {
    return TUFF_MAX((uint32_t)(count * s->detail), 4);
}

static void add(const stage *s, const char *name, uint32_t material, uint32_t columns, uint32_t rows,
                model_surface_fn *surface, const void *shape, mat4d transform) {
    tuff_primitive primitive = model_surface(s->m, material, detailed(s, columns), detailed(s, rows), surface, shape);
    model_place(s->m, model_add_mesh(s->m, &primitive), transform)->name = name;
}

static double smooth(double from, double to, double x) {
    double t = fmin(fmax((x - from) / (to - from), 0), 1);
    return t * t * (3 - 2 * t);
}

static vec3d revolve(double u, double radius, double height) {
    return (vec3d){radius * sin(TURN * u), height, radius * cos(TURN * u)};
}

// ---------------------------------------------------------------------------------------------------------------------
// Textures

static void set_texel(tuff_image *image, uint32_t x, uint32_t y, vec3d color) {
    uint8_t *texel = (uint8_t *)image->pixels + 4 * ((size_t)y * image->width + x);
    const double channels[4] = {color.x, color.y, color.z, 1};
    for (size_t c = 0; c < 4; c++) texel[c] = (uint8_t)lround(255 * fmin(fmax(channels[c], 0), 1));
}

// Noise that repeats after one unit in u and v, by fading into its own copies.
static double tiling_noise(double u, double v, double frequency) {
    double sum = 0, power = 0;
    for (int copy = 0; copy < 4; copy++) {
        int right = copy & 1, below = copy >> 1;
        double weight = (right ? u : 1 - u) * (below ? v : 1 - v);
        double x = (u - right) * frequency, y = (v - below) * frequency;
        sum += weight * (model_noise((vec3d){0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x, frequency + 0.3 * x}) - 0.5);
        power += weight * weight;
    }
    return 0.5 + sum / sqrt(power);
}

// Tuff is ash that set around bubbles and splinters of darker rock.
static double pore(double u, double v) {
    return smooth(0.72, 0.86, 0.6 * tiling_noise(u, v, 37) + 0.4 * tiling_noise(u, v, 83));
}

static void paint_stone(tuff_image *color, tuff_image *normal) {
    double step = 1.0 / color->width;
    for (uint32_t y = 0; y < color->height; y++)
        for (uint32_t x = 0; x < color->width; x++) {
            double u = x * step, v = y * step, depth = pore(u, v);
            double cloud = 0.86 + 0.06 * tiling_noise(u, v, 5) + 0.07 * tiling_noise(u, v, 170);
            double splinter = smooth(0.78, 0.8, 0.7 * tiling_noise(u, v, 19) + 0.3 * tiling_noise(u, v, 53));
            double shade = cloud - 0.3 * depth;
            set_texel(color, x, y, (vec3d){shade - 0.12 * splinter, shade - 0.22 * splinter, shade - 0.27 * splinter});
            double slope = 0.002 / step;
            vec3d tilt =
                vec3d_normalize((vec3d){slope * (pore(u + step, v) - depth), slope * (depth - pore(u, v + step)), 1});
            set_texel(normal, x, y, vec3d_scale(vec3d_add(tilt, (vec3d){1, 1, 1}), 0.5));
        }
}

static void add_stones(stage *s) {
    uint32_t side = detailed(s, 768);
    tuff_image *color = model_add_image(s->m, side, side), *normal = model_add_image(s->m, side, side);
    paint_stone(color, normal);
    tuff_material stones[] = {model_plastic("rose tuff", 0.78f, 0.44f, 0.33f, 0.85f),
                              model_plastic("pale tuff", 0.9f, 0.8f, 0.68f, 0.8f)};
    for (size_t i = 0; i < TUFF_COUNT(stones); i++) {
        stones[i].maps[TUFF_MAP_BASE_COLOR].image = color;
        stones[i].maps[TUFF_MAP_NORMAL].image = normal;
    }
    s->stone = model_add_material(s->m, &stones[0]);
    s->pale_stone = model_add_material(s->m, &stones[1]);
}

// ---------------------------------------------------------------------------------------------------------------------
// The room

typedef struct plinth {
    double radius, height;
    double flutes; // 0 for a plain side
} plinth;

static const double BEVEL = 0.03, TEXTURE_WIDTH = 2.2;

// The first quarter of v climbs the side, and the rest rounds the edge.
static model_point plinth_side(const void *shape, double u, double v) {
    const plinth *p = shape;
    double climb = fmin(4 * v, 1) * (p->height - BEVEL), bend = fmax(4 * v - 1, 0) / 3 * TURN / 4;
    double groove = p->flutes > 0 ? 0.028 * (1 - sqrt(0.01 + 0.99 * pow(sin(TUFF_PI * p->flutes * u), 2))) : 0;
    double repeats = fmax(round(TURN * p->radius / TEXTURE_WIDTH), 1);
    return (model_point){revolve(u, p->radius - BEVEL + (BEVEL - groove) * cos(bend), climb + BEVEL * sin(bend)),
                         {u * repeats, -(climb + BEVEL * bend) / TEXTURE_WIDTH}};
}

static model_point plinth_top(const void *shape, double u, double v) {
    const plinth *p = shape;
    vec3d position = revolve(u, (p->radius - BEVEL) * (1 - v), p->height);
    return (model_point){position, {position.x / TEXTURE_WIDTH, position.z / TEXTURE_WIDTH}};
}

static void add_plinth(const stage *s, uint32_t material, vec3d base, plinth shape) {
    add(s, "plinth", material, 640, 16, plinth_side, &shape, model_move(base, 1));
    add(s, "plinth top", material, 640, 4, plinth_top, &shape, model_move(base, 1));
}

static model_point floor_disc(const void *shape, double u, double v) {
    (void)shape;
    return (model_point){revolve(u, 9 * (1 - v), 0), {u, v}};
}

// A reeded screen that curves around the back of the group.
static model_point screen(const void *shape, double u, double v) {
    (void)shape;
    double reed = sqrt(0.004 + pow(sin(TUFF_PI * 80 * u), 2));
    vec3d position = revolve(0.66 - 0.32 * u, 8.5 - 0.07 * reed, 4.4 * v);
    position.z += 5.6;
    return (model_point){position, {u, v}};
}

static void add_room(const stage *s) {
    tuff_material floor = model_plastic("floor", 0.5f, 0.3f, 0.2f, 0.7f);
    tuff_material wall = model_plastic("screen", 0.035f, 0.13f, 0.14f, 0.55f);
    wall.double_sided = true;
    add(s, "floor", model_add_material(s->m, &floor), 96, 8, floor_disc, NULL, model_move((vec3d){0, 0, 1}, 1));
    add(s, "screen", model_add_material(s->m, &wall), 1920, 4, screen, NULL, mat4d_identity());
}

// ---------------------------------------------------------------------------------------------------------------------
// The objects

static vec3d knot_curve(double u) {
    double t = TURN * u;
    return (vec3d){sin(t) + 2 * sin(2 * t), cos(t) - 2 * cos(2 * t), -1.15 * sin(3 * t)};
}

static model_point knot(const void *shape, double u, double v) {
    (void)shape;
    vec3d centre = knot_curve(u), along = vec3d_normalize(vec3d_sub(knot_curve(u + 1e-4), knot_curve(u - 1e-4)));
    vec3d side = vec3d_normalize(vec3d_cross(along, (vec3d){0, 0, 1})), across = vec3d_cross(side, along);
    vec3d outwards = vec3d_add(vec3d_scale(side, cos(TURN * v)), vec3d_scale(across, sin(TURN * v)));
    return (model_point){vec3d_add(centre, vec3d_scale(outwards, 0.58)), {8 * u, v}};
}

// Up the outside, over the lip, and a little way down inside. The belly has twisted ribs.
static model_point vase(const void *shape, double u, double v) {
    (void)shape;
    double t = fmin(v / 0.88, 1), lip = fmin(fmax(v - 0.88, 0) / 0.08, 1) * TUFF_PI, inside = fmax(v - 0.96, 0) * 6;
    double belly = exp(-pow((t - 0.33) / 0.29, 2));
    double radius = 0.085 + 0.29 * belly + 0.06 * smooth(0.75, 1.15, t);
    radius += 0.012 * belly * cos(TURN * (18 * u + 3.5 * t));
    return (model_point){
        revolve(u, radius + 0.016 * (cos(lip) - 1) - 0.2 * inside, 1.4 * t + 0.016 * sin(lip) - inside), {u, v}};
}

// A round cushion, gathered into folds by a button.
static model_point cushion(const void *shape, double u, double v) {
    (void)shape;
    double ring = sin(TUFF_PI * v), fold = sqrt(0.01 + pow(sin(7 * TURN * u), 2));
    double height = -cos(TUFF_PI * v) * (0.13 + 0.13 * smooth(0, 0.8, ring)) * (1 - 0.2 * (1 - fold) * ring);
    return (model_point){revolve(u, ring * (0.55 + 0.07 * fold), 0.19 + height), {u, v}};
}

static uint32_t add_nacre(const stage *s) {
    uint32_t side = detailed(s, 256);
    tuff_image *film = model_add_image(s->m, side, side);
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < side; x++) {
            vec3d p = vec3d_scale(model_sphere(NULL, (x + 0.5) / side, (y + 0.5) / side).position, 1.3);
            p.y += 2 * model_noise(p);
            double thickness = model_noise(p);
            set_texel(film, x, y, (vec3d){thickness, thickness, thickness});
        }
    tuff_material nacre = model_plastic("nacre", 0.75f, 0.75f, 0.78f, 0.16f);
    nacre.metallic = nacre.iridescence = 1;
    nacre.iridescence_ior = 1.7f;
    nacre.iridescence_thickness_min = 200;
    nacre.iridescence_thickness_max = 460;
    nacre.maps[TUFF_MAP_IRIDESCENCE_THICKNESS].image = film;
    return model_add_material(s->m, &nacre);
}

static void add_ball(const stage *s, const char *name, uint32_t material, vec3d foot, double radius) {
    foot.y += radius;
    add(s, name, material, 128, 64, model_sphere, NULL, model_transform(foot, radius, UP, TUFF_PI));
}

static void add_objects(const stage *s) {
    tuff_material brass = model_plastic("brushed brass", 1, 0.72f, 0.32f, 0.22f);
    brass.metallic = 1;
    brass.anisotropy = 0.5f;
    tuff_material lacquer = model_plastic("lacquer", 0.55f, 0.025f, 0.012f, 0.4f);
    lacquer.clearcoat = 1;
    lacquer.clearcoat_roughness = 0.03f;
    lacquer.double_sided = true;
    tuff_material velvet = model_plastic("velvet", 0.008f, 0.02f, 0.13f, 0.9f);
    memcpy(velvet.sheen_color, (float[]){0.2f, 0.4f, 1}, sizeof velvet.sheen_color);
    velvet.sheen_roughness = 0.45f;
    velvet.specular = 0.1f;
    tuff_material glass = model_plastic("glass", 1, 1, 1, 0.02f);
    memcpy(glass.attenuation_color, (float[]){0.6f, 0.92f, 0.95f}, sizeof glass.attenuation_color);
    glass.transmission = 1;
    glass.thickness = 1;
    glass.attenuation_distance = 0.8f;
    tuff_material steel = model_plastic("steel", 0.85f, 0.86f, 0.88f, 0.05f);
    steel.metallic = 1;
    tuff_material copper = model_plastic("copper", 0.95f, 0.55f, 0.42f, 0.15f);
    copper.metallic = 1;
    tuff_material porcelain = model_plastic("porcelain", 0.85f, 0.83f, 0.78f, 0.12f);

    add(s, "knot", model_add_material(s->m, &brass), 768, 48, knot, NULL,
        model_transform((vec3d){0, 1.605, -0.3}, 0.235, UP, 0.35));
    add(s, "vase", model_add_material(s->m, &lacquer), 216, 200, vase, NULL,
        model_move((vec3d){-1.72, 0.5, -0.25}, 1.1));
    add(s, "cushion", model_add_material(s->m, &velvet), 336, 48, cushion, NULL,
        model_move((vec3d){1.85, 0.34, 0}, 1.05));
    add_ball(s, "pearl", add_nacre(s), (vec3d){1.85, 0.67, 0}, 0.4);
    add_ball(s, "glass ball", model_add_material(s->m, &glass), (vec3d){-0.85, 0.14, 1.15}, 0.36);
    add_ball(s, "steel ball", model_add_material(s->m, &steel), (vec3d){0.78, 0.14, 1.15}, 0.2);
    add_ball(s, "porcelain ball", model_add_material(s->m, &porcelain), (vec3d){1.35, 0, 1.95}, 0.13);
    add_ball(s, "copper ball", model_add_material(s->m, &copper), (vec3d){-2.1, 0, 1.35}, 0.15);
}

void model_demo(model *m, double detail) {
    stage s = {.m = m, .detail = detail};
    add_stones(&s);
    add_room(&s);
    add_plinth(&s, s.pale_stone, (vec3d){0, 0, 0.15}, (plinth){1.75, 0.14, 0});
    add_plinth(&s, s.stone, (vec3d){0, 0, -0.3}, (plinth){0.8, 0.77, 40});
    add_plinth(&s, s.pale_stone, (vec3d){-1.72, 0, -0.25}, (plinth){0.62, 0.5, 0});
    add_plinth(&s, s.stone, (vec3d){1.85, 0, 0}, (plinth){0.78, 0.38, 0});
    add_objects(&s);
    model_add_light(
        m, &(tuff_light){.name = "sun", .color = {1, 0.88f, 0.72f}, .intensity = 9, .direction = {0.8, -0.52, -0.42}});
    model_add_camera(m, &(tuff_camera){.name = "main", .eye = {0, 2.3, 8.6}, .target = {0, 0.98, 0}, .fov = 22.5});
}
