// Lights, shadows, environments and ambient occlusion, on white diffuse surfaces.
#include "render/stage.h"

static tuff_light lamp(vec3d position, float intensity) {
    return (tuff_light){.kind = TUFF_LIGHT_POINT,
                        .color = {1, 1, 1},
                        .intensity = intensity,
                        .position = {position.x, position.y, position.z}};
}

// What KHR_lights_punctual makes of a lamp over the plane z = 0, on a white surface.
static double lamp_light(const tuff_light *light, uint32_t x, uint32_t y) {
    vec3d to_light = vec3d_sub(vec3d_load(light->position), (vec3d){x_of_pixel(x), y_of_pixel(y), 0});
    double distance = vec3d_length(to_light), cosine = to_light.z / distance, share = 1;
    if (light->range > 0) share = fmax(1 - pow(distance / light->range, 4), 0);
    if (light->kind == TUFF_LIGHT_SPOT) {
        double outer = cos((double)light->outer_cone);
        share *= pow(fmin(fmax((cosine - outer) / (cos((double)light->inner_cone) - outer), 0), 1), 2);
    }
    return light->intensity * share * cosine / (distance * distance) / TUFF_PI;
}

// Shadows are on, so these also show that a plane does not shadow itself.
static void lamps_and_spots_fall_off_as_specified(void **state) {
    stage *s = stage_begin(state);
    add_square(s, lambertian(1), (vec3d){0}, 2);
    model_add_light(&s->model, &(tuff_light){0});
    tuff_light *light = &s->model.scene.lights[0];
    s->request.denoiser = TUFF_DENOISE_NONE;
    for (int kind = 0; kind < 4; kind++) {
        *light = lamp((vec3d){0.2, -0.1, kind == 0 ? 0.05 : 0.7}, 2);
        if (kind == 1) light->range = 1;
        if (kind >= 2) {
            light->kind = TUFF_LIGHT_SPOT;
            light->direction[2] = -3;
            light->inner_cone = 0.3f;
            light->outer_cone = kind == 2 ? 0.7f : 1.4f;
        }
        stage_render(s);
        FOR_EACH_PIXEL(s, x, y)
        assert_near(*color_at(s, x, y), lamp_light(light, x, y), 1e-4 + 2e-3 * lamp_light(light, x, y));
    }
}

static void hundreds_of_lights_add_up(void **state) {
    stage *s = stage_begin(state);
    add_square(s, lambertian(1), (vec3d){0}, 2);
    for (int i = 0; i < 300; i++) {
        tuff_light light =
            lamp((vec3d){2.4 * model_random(&s->model) - 1.2, 2.4 * model_random(&s->model) - 1.2, 0.1}, 0.01f);
        light.range = i % 50 ? 0.3f : 0;
        model_add_light(&s->model, &light);
    }
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) {
        double sum = 0;
        for (int i = 0; i < 300; i++) sum += lamp_light(&s->model.scene.lights[i], x, y);
        assert_near(*color_at(s, x, y), sum, 1e-4 + 2e-3 * sum);
    }
}

// Checks a shadow on the plane z = 0, leaving out a band along its edge and what the caster itself covers.
static void assert_square_shadow(const stage *s, double center_x, double center_y, double half_side,
                                 const tuff_light *light) {
    uint32_t dark = 0;
    FOR_EACH_PIXEL(s, x, y) {
        double outside = fmax(fabs(x_of_pixel(x) - center_x), fabs(y_of_pixel(y) - center_y)) - half_side;
        if (fabs(outside) < 0.06 || id_at(s, TUFF_AOV_INSTANCE, x, y) != 1) continue;
        dark += outside < 0;
        assert_near(*color_at(s, x, y), outside < 0 ? 0 : light ? lamp_light(light, x, y) : 1, 0.01);
    }
    assert_true(dark > 20);
}

static void a_sun_casts_a_shadow_at_any_scale(void **state) {
    const double scales[] = {1, 1e-5, 1e5};
    for (size_t i = 0; i < TUFF_COUNT(scales); i++) {
        stage *s = stage_begin(state);
        add_square(s, lambertian(1), (vec3d){0}, 1.2 * scales[i]);
        add_square(s, lambertian(1), vec3d_scale((vec3d){-0.4, 0.2, 0.4}, scales[i]), 0.25 * scales[i]);
        add_sun(s, (vec3d){2, -1, -1}, (float)(TUFF_PI * sqrt(6)));
        s->camera.eye[2] *= scales[i];
        s->camera.height *= scales[i];
        stage_render(s);
        assert_square_shadow(s, 0.4, -0.2, 0.25, NULL);
        assert_int_equal(stage_end(state), 0);
    }
}

static void lamps_and_spots_cast_shadows(void **state) {
    stage *s = stage_begin(state);
    add_square(s, lambertian(1), (vec3d){0}, 1.2);
    add_square(s, lambertian(1), (vec3d){-0.1, 0, 0.5}, 0.15)->transform[10] *= -1; // its back is enough
    tuff_light light = lamp((vec3d){-0.7, 0, 1}, 3);
    model_add_light(&s->model, &light);
    stage_render(s);
    assert_square_shadow(s, 0.5, 0, 0.3, &light);

    light = (tuff_light){NULL, TUFF_LIGHT_SPOT, {1, 1, 1}, 3, {0.1, 0, 1}, {0, 0, -1}, 0, 0.7f, 0.9f};
    assert_ok(tuff_renderer_set_lights(s->renderer, &light, 1));
    stage_render_again(s);
    assert_square_shadow(s, -0.3, 0, 0.3, &light);

    s->request.no_shadows = true;
    stage_render_again(s);
    assert_near(*color_at(s, 22, 32), lamp_light(&light, 22, 32), 1e-3);
}

// From 300 away, the scene would be a texel or two of a map that spanned the light's whole angle.
static void distant_lamps_and_spots_cast_shadows(void **state) {
    stage *s = stage_begin(state);
    add_square(s, lambertian(1), (vec3d){0}, 1.2);
    tuff_instance *caster = add_square(s, lambertian(1), (vec3d){0}, 0.25);
    model_add_light(&s->model, &(tuff_light){0});
    // Within one face of the lamp's cube, then across the edge between two.
    const vec3d slants[] = {{-0.9, 0.3, 1}, {-1, 0, 1}};
    for (size_t i = 0; i < 2 * TUFF_COUNT(slants); i++) {
        vec3d slant = slants[i / 2];
        tuff_light *light = s->model.scene.lights;
        *light = lamp(vec3d_scale(slant, 300), 1e6f);
        if (i % 2) {
            light->kind = TUFF_LIGHT_SPOT;
            vec3d_store(light->direction, (vec3d){-slant.x, 0.2 - slant.y, -1});
            light->inner_cone = 0.7f;
            light->outer_cone = 0.8f;
        }
        vec3d_store(&caster->transform[12], vec3d_scale(slant, 0.5));
        stage_render(s);
        light->kind = TUFF_LIGHT_POINT; // the scene is within the inner cone
        assert_square_shadow(s, 0, 0, 0.25, light);
    }
}

static void holes_and_glass_let_light_through(void **state) {
    stage *s = stage_begin(state);
    tuff_material masked = lambertian(1), glass = lambertian(1);
    masked.alpha_mode = TUFF_ALPHA_MASK;
    masked.maps[TUFF_MAP_BASE_COLOR] = add_map(s, 2, 1, (const uint8_t[]){0, 0, 0, 255, 0, 0, 0, 0});
    glass.transmission = 1;
    add_square(s, lambertian(1), (vec3d){0}, 1);
    add_square(s, masked, (vec3d){0, 0.5, 2}, 0.4);
    add_square(s, glass, (vec3d){-0.5, -0.5, 2}, 0.4);
    add_square(s, blended(0, 0, 0, 0.9f), (vec3d){0.5, -0.5, 2}, 0.4);
    add_sun(s, (vec3d){0, 0, -1}, (float)TUFF_PI);
    stage_render(s);
    assert_near(*color_at(s, 26, 16), 0, 1e-3);
    assert_near(*color_at(s, 38, 16), 1, 1e-3);
    assert_near(*color_at(s, 16, 48), 1, 1e-3);
    assert_near(*color_at(s, 48, 48), 0, 1e-3);
}

// One map of the whole floor would have texels larger than the caster.
static void cascades_keep_a_near_shadow_sharp_on_a_vast_floor(void **state) {
    stage *s = stage_begin(state);
    add_square(s, lambertian(1), (vec3d){0}, 500);
    add_square(s, lambertian(1), (vec3d){0, 0, 3}, 0.5);
    add_sun(s, (vec3d){0, 0, -1}, (float)TUFF_PI);
    stage_use_perspective(s, (vec3d){0, -2, 1}, (vec3d){0}, 70);
    s->request.width = s->request.height = 256;
    stage_render(s);
    uint32_t dark = 0;
    FOR_EACH_PIXEL(s, x, y) {
        const float *p = aov_at(s, TUFF_AOV_POSITION, x, y);
        double outside = fmaxf(fabsf(p[0]), fabsf(p[1])) - 0.5;
        if (id_at(s, TUFF_AOV_INSTANCE, x, y) != 1 || fabs(outside) < 0.05) continue;
        dark += outside < 0;
        assert_near(*color_at(s, x, y), outside > 0, 0.01);
    }
    assert_true(dark > 1000);
}

static void a_sphere_does_not_shadow_its_lit_side(void **state) {
    stage *s = stage_begin(state);
    add_sphere(s, lambertian(1), (vec3d){0}, 0.9);
    add_sun(s, (vec3d){-0.8, 0, -0.6}, (float)TUFF_PI);
    s->request.width = s->request.height = 200;
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) {
        const float *normal = aov_at(s, TUFF_AOV_NORMAL, x, y);
        if (normal[2] > 0.1) assert_near(*color_at(s, x, y), fmax(0.8 * normal[0] + 0.6 * normal[2], 0), 0.01);
    }
}

static void shadow_maps_are_drawn_again_only_after_a_change(void **state) {
    stage *s = stage_begin(state);
    add_square(s, lambertian(1), (vec3d){0}, 1.2);
    tuff_instance *caster = add_square(s, lambertian(1), (vec3d){0.4, 0, 2}, 0.25);
    add_sun(s, (vec3d){0, 0, -1}, (float)TUFF_PI);
    stage_render(s);
    assert_int_equal(s->result.meshlets_drawn, 3);
    stage_render_again(s);
    assert_int_equal(s->result.meshlets_drawn, 1);
    assert_square_shadow(s, 0.4, 0, 0.25, NULL);

    caster->transform[12] = -0.4;
    assert_ok(tuff_renderer_set_instances(s->renderer, 1, 1, caster));
    stage_render_again(s);
    assert_square_shadow(s, -0.4, 0, 0.25, NULL);
}

// Radiance 1 + d in red, green and blue, times `scale`, for direction d.
static void set_gradient_environment(stage *s, double scale) {
    enum { WIDTH = 128, HEIGHT = 64 };
    tuff_image image = {WIDTH, HEIGHT, 4, TUFF_PIXEL_F32,
                        model_alloc(&s->model, (size_t)WIDTH * HEIGHT, 4 * sizeof(float))};
    for (size_t y = 0; y < HEIGHT; y++) {
        for (size_t x = 0; x < WIDTH; x++) {
            double around = (((double)x + 0.5) / WIDTH - 0.5) * 2 * TUFF_PI,
                   down = ((double)y + 0.5) / HEIGHT * TUFF_PI;
            vec3d radiance = {1 + cos(around) * sin(down), 1 + cos(down), 1 + sin(around) * sin(down)};
            vec3d_store_floats((float *)image.pixels + 4 * (y * WIDTH + x), vec3d_scale(radiance, scale));
        }
    }
    assert_ok(tuff_renderer_set_environment(s->renderer,
                                            &(tuff_environment){.kind = TUFF_ENVIRONMENT_IMAGE, .image = &image}));
}

// Under that environment a white diffuse surface shows 1 + 2/3 n, and a mirror 1 + r.
static void environments_light_from_the_right_directions(void **state) {
    stage *s = stage_begin(state);
    tuff_material mirror = model_plastic(NULL, 1, 1, 1, 0);
    mirror.metallic = 1;
    add_sphere(s, lambertian(1), (vec3d){-0.5, 0, 0}, 0.45);
    add_sphere(s, mirror, (vec3d){0.5, 0, 0}, 0.45);
    set_gradient_environment(s, 1 << 20); // beyond half floats
    s->request.exposure = -20;
    s->request.background = TUFF_BACKGROUND_ENVIRONMENT;
    s->request.no_ambient_occlusion = true;
    for (int turned = 0; turned < 2; turned++) {
        s->request.environment_rotation = 90.f * (float)turned;
        stage_render(s);
        FOR_EACH_PIXEL(s, x, y) {
            vec3d normal = vec3d_load_floats(aov_at(s, TUFF_AOV_NORMAL, x, y)), d = {0, 0, -1};
            uint32_t id = id_at(s, TUFF_AOV_INSTANCE, x, y);
            if (id && normal.z < 0.3) continue;
            d = id == 1 ? vec3d_scale(normal, 2.0 / 3) : vec3d_add(d, vec3d_scale(normal, 2 * normal.z));
            // A quarter turn counter-clockwise about +Y brings what was at +X to -Z.
            if (turned) d = (vec3d){-d.z, d.y, d.x};
            assert_values(color_at(s, x, y), 0.025, 1 + d.x, 1 + d.y, 1 + d.z, 1);
        }
    }
}

// One texel of solid angle w at the equator gives a surface that faces it w / pi of its radiance.
static void a_small_sun_keeps_its_energy(void **state) {
    enum { WIDTH = 1024, HEIGHT = 512 };
    stage *s = stage_begin(state);
    tuff_image image = {WIDTH, HEIGHT, 4, TUFF_PIXEL_F32,
                        model_alloc(&s->model, (size_t)WIDTH * HEIGHT, 4 * sizeof(float))};
    ((float *)image.pixels)[(size_t)4 * (HEIGHT / 2 * WIDTH + 3 * WIDTH / 4)] =
        (float)(TUFF_PI / pow(TUFF_PI / HEIGHT, 2));
    assert_ok(tuff_renderer_set_environment(s->renderer,
                                            &(tuff_environment){.kind = TUFF_ENVIRONMENT_IMAGE, .image = &image}));
    add_sphere(s, lambertian(1), (vec3d){0}, 1);
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) assert_near(*color_at(s, x, y), aov_at(s, TUFF_AOV_NORMAL, x, y)[2], 0.02);
}

// In the corner of a black wall, a floor sees half of the sky. Planes and convex shapes see all of it.
static void ambient_occlusion_darkens_corners_only(void **state) {
    stage *s = stage_begin(state);
    stage_set_sky(s, 1);
    uint32_t mesh = add_square_mesh(s, lambertian(0.1f));
    for (int side = -1; side <= 1; side += 2)
        model_place(&s->model, mesh, model_transform((vec3d){0, 0, -2}, 3, (vec3d){0, 1, 0}, side * TUFF_PI / 4));
    s->request.width = s->request.height = 256;
    stage_render(s);
    assert_near(*color_at(s, 129, 128), 0.06, 0.012);
    assert_near(*color_at(s, 20, 128), 0.1, 1e-4);
    s->request.no_ambient_occlusion = true;
    stage_render_again(s);
    assert_near(*color_at(s, 129, 128), 0.1, 1e-4);

    s->request.no_ambient_occlusion = false;
    s->model.scene.instance_count = 0;
    add_sphere(s, lambertian(0.1f), (vec3d){0}, 0.9);
    stage_use_perspective(s, (vec3d){0, 0, 3}, (vec3d){0}, 45);
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) assert_near(*color_at(s, x, y), 0.1 * color_at(s, x, y)[3], 0.001);
}

// They have no area, so the surface behind them sees all of the sky. Nor does a corner darken what floats before it.
static void lines_and_points_take_no_part_in_occlusion(void **state) {
    enum { COUNT = 300 };
    stage *s = stage_begin(state);
    stage_set_sky(s, 1);
    uint32_t mesh = add_square_mesh(s, lambertian(0.25f));
    for (int side = -1; side <= 1; side += 2)
        model_place(&s->model, mesh, model_transform((vec3d){0, 0, -1}, 3, (vec3d){0, 1, 0}, side * TUFF_PI / 4));
    stage_render(s);
    const float *bare = stage_keep(s, &s->result.color);

    float positions[COUNT][3], normals[COUNT][3];
    for (size_t i = 0; i < COUNT; i++) {
        double x = 2 * model_random(&s->model) - 1;
        vec3d_store_floats(positions[i], (vec3d){x, 2 * model_random(&s->model) - 1, fabs(x) - 0.85});
        vec3d_store_floats(normals[i], (vec3d){0, 0, 1});
    }
    add_elements(s, lambertian(0.25f), TUFF_SHAPE_LINES, positions[0], 10);
    add_elements(s, lambertian(0.25f), TUFF_SHAPE_POINTS, positions[0], COUNT);
    ((tuff_primitive *)s->model.scene.meshes[2].primitives)->normals = normals[0];
    stage_render(s);
    uint32_t points = 0;
    FOR_EACH_PIXEL(s, x, y) {
        uint32_t id = id_at(s, TUFF_AOV_INSTANCE, x, y);
        points += id == 4;
        assert_near(*color_at(s, x, y), id > 2 ? 0.25 : bare[4 * (size_t)(64 * y + x)], 1e-4);
    }
    assert_true(points > COUNT / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ALL_MODES(lamps_and_spots_fall_off_as_specified),
        ON_BOTH_MODES(hundreds_of_lights_add_up),
        ON_EVERY_PATH(a_sun_casts_a_shadow_at_any_scale),
        ON_EVERY_PATH(lamps_and_spots_cast_shadows),
        ON_EVERY_PATH(distant_lamps_and_spots_cast_shadows),
        ON_EVERY_PATH(holes_and_glass_let_light_through),
        ON_DEFAULT_PATH(cascades_keep_a_near_shadow_sharp_on_a_vast_floor),
        ON_BOTH_MODES(a_sphere_does_not_shadow_its_lit_side),
        ON_DEFAULT_PATH(shadow_maps_are_drawn_again_only_after_a_change),
        ON_BOTH_MODES(environments_light_from_the_right_directions),
        ON_DEFAULT_PATH(a_small_sun_keeps_its_energy),
        ON_BOTH_MODES(ambient_occlusion_darkens_corners_only),
        ON_EVERY_PATH(lines_and_points_take_no_part_in_occlusion),
    };
    return RUN_STAGE_TESTS(tests);
}
