// Blending and transmission.
#include "render/stage.h"

static tuff_material layer_material(uint32_t layer) {
    return blended((float)(layer % 3) / 2, (float)(layer % 5) / 4, (float)(layer % 2),
                   0.05f + 0.03f * (float)(layer % 4));
}

// Layer 0 is the nearest. They are added in a shuffled order.
static void add_layers(stage *s, uint32_t count, double expected[4]) {
    memset(expected, 0, 4 * sizeof *expected);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t shuffled = i * 7 % count;
        add_square(s, layer_material(shuffled), (vec3d){0, 0, -0.01 * shuffled}, 2);
        tuff_material material = layer_material(i);
        double share = (1 - expected[3]) * material.base_color[3];
        for (int k = 0; k < 4; k++) expected[k] += share * (k < 3 ? material.base_color[k] : 1);
    }
}

static void sixteen_layers_are_exact_in_any_order(void **state) {
    stage *s = stage_begin(state);
    double expected[4];
    add_layers(s, 16, expected);
    add_square(s, blended(1, 1, 1, 0), (vec3d){0, 0, 0.5}, 2); // shows nothing
    for (s->request.samples = 1; s->request.samples <= 4; s->request.samples += 3) {
        stage_render(s);
        FOR_EACH_PIXEL(s, x, y)
        assert_values(color_at(s, x, y), 1e-5, expected[0], expected[1], expected[2], expected[3]);
    }
}

static void further_layers_keep_their_coverage_and_mean_colour(void **state) {
    stage *s = stage_begin(state);
    double expected[4];
    add_layers(s, 60, expected);
    stage_render(s);
    const void *first = stage_keep(s, &s->result.color);
    FOR_EACH_PIXEL(s, x, y) {
        assert_values(color_at(s, x, y), 0.01, expected[0], expected[1], expected[2]);
        assert_near(color_at(s, x, y)[3], expected[3], 1e-4);
    }
    stage_render_again(s);
    assert_memory_equal(s->result.color.image.pixels, first, stage_output_size(s, &s->result.color));
}

static void crossing_and_coincident_layers_are_ordered_by_pixel(void **state) {
    stage *s = stage_begin(state);
    model_place(&s->model, add_square_mesh(s, blended(1, 0, 0, 0.5f)),
                model_transform((vec3d){0}, 2, (vec3d){0, 1, 0}, 0.3));
    add_square(s, blended(0, 1, 0, 0.5f), (vec3d){0}, 2);
    add_square(s, blended(0, 0, 1, 0.5f), (vec3d){0}, 2);
    stage_render(s);
    assert_values(color_at(s, 10, 32), 1e-6, 0.5, 0.125, 0.25, 0.875);
    assert_values(color_at(s, 54, 32), 1e-6, 0.125, 0.25, 0.5, 0.875);
}

static void opaque_surfaces_hide_layers_but_not_their_decals(void **state) {
    stage *s = stage_begin(state);
    add_square(s, blended(0, 1, 0, 0.5f), (vec3d){0}, 2);
    add_square(s, unlit(1, 0, 0), (vec3d){-2, 0, 0}, 2);
    add_square(s, blended(0, 0, 1, 0.5f), (vec3d){0, 0, -1}, 2);
    stage_render(s);
    assert_values(color_at(s, 10, 32), 1e-6, 0.5, 0.5, 0, 1);
    assert_values(color_at(s, 54, 32), 1e-6, 0, 0.5, 0.25, 0.75);
}

static void a_decal_shows_on_a_slanted_surface(void **state) {
    stage *s = stage_begin(state);
    add_square(s, unlit(0, 0, 1), (vec3d){0}, 9);
    add_square(s, blended(1, 0, 0, 0.5f), (vec3d){0.1, 0.2, 0}, 4);
    stage_use_perspective(s, (vec3d){1.3, -1.1, 1.7}, (vec3d){0}, 30);
    s->request.samples = 4;
    stage_render(s);
    assert_near(mean_of_channel(s, 0), 0.5, 0.002);
}

static void aovs_show_the_nearest_surface_of_half_alpha(void **state) {
    stage *s = stage_begin(state);
    add_square(s, blended(1, 1, 1, 0.49f), (vec3d){0}, 2);
    add_square(s, blended(1, 1, 1, 0.5f), (vec3d){-2, 0, -1}, 2);
    stage_render(s);
    assert_near(*aov_at(s, TUFF_AOV_DEPTH, 10, 32), 2, 1e-6);
    assert_int_equal(id_at(s, TUFF_AOV_INSTANCE, 10, 32), 2);
    assert_int_equal(id_at(s, TUFF_AOV_INSTANCE, 54, 32), 0);
    assert_values(aov_at(s, TUFF_AOV_NORMAL, 54, 32), 0, 0, 0, 0);
}

// More rows than any budget for layers allows at once.
static void large_images_are_blended_in_bands(void **state) {
    stage *s = stage_begin(state);
    uint32_t side = tuff_device_info(s->device)->kind == TUFF_ADAPTER_CPU ? 1200 : 3200;
    add_square(s, blended(1, 0, 0, 0.5f), (vec3d){0, 0, 0}, 2)->transform[0] = 0.25;
    s->request = (tuff_request){&s->camera,
                                .width = side,
                                .height = side,
                                .mode = s->request.mode,
                                .raster = s->request.raster,
                                .samples = 1,
                                .color_format = TUFF_COLOR_LINEAR32};
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) assert_near(color_at(s, x, y)[3], x >= side * 3 / 8 && x < side * 5 / 8 ? 0.5 : 0, 0);
}

static tuff_material glass(float red, float green, float blue) {
    tuff_material material = model_plastic(NULL, red, green, blue, 0);
    material.transmission = 1;
    return material;
}

// Head on, glass reflects 4% and tints the rest.
static void thin_glass_shows_the_scene_and_the_environment(void **state) {
    stage *s = stage_begin(state);
    stage_set_sky(s, 0.5f);
    add_square(s, glass(1, 0.5f, 1), (vec3d){0}, 2);
    add_square(s, unlit(1, 1, 0), (vec3d){-2, 0, -1}, 2);
    add_square(s, blended(0, 0, 0, 0.5f), (vec3d){0, -2, -0.5}, 2);
    stage_render(s);
    assert_values(color_at(s, 10, 10), 0.002, 0.98, 0.5, 0.02, 1);
    assert_values(color_at(s, 54, 10), 0.002, 0.5, 0.26, 0.5, 1);
    assert_values(color_at(s, 10, 54), 0.002, 0.5, 0.26, 0.02, 1);
    assert_int_equal(id_at(s, TUFF_AOV_INSTANCE, 10, 10), 1);
}

static void a_volume_absorbs_by_its_thickness_in_the_world(void **state) {
    stage *s = stage_begin(state);
    tuff_material tinted = glass(1, 1, 1);
    tinted.thickness = 0.25f; // times the square's scale of 2
    tinted.attenuation_distance = 0.25f;
    memcpy(tinted.attenuation_color, (const float[]){1, 0.5f, 0}, sizeof tinted.attenuation_color);
    add_square(s, tinted, (vec3d){0}, 2);
    add_square(s, unlit(1, 1, 1), (vec3d){0, 0, -1}, 2);
    stage_render(s);
    assert_values(color_at(s, 32, 32), 0.002, 0.96, 0.24, 0, 1);
}

// A closed slab, flattened by its instance. Both modes must absorb once, and by the flattened thickness.
static void a_volume_ignores_its_sides_and_follows_uneven_scale(void **state) {
    stage *s = stage_begin(state);
    stage_set_sky(s, 1);
    tuff_material tinted = glass(1, 1, 1);
    tinted.ior = 1;
    tinted.double_sided = true;
    tinted.thickness = 2;
    tinted.attenuation_distance = 1;
    tinted.attenuation_color[0] = 0.5f;
    add_sphere(s, tinted, (vec3d){0}, 200)->transform[10] = 0.5;
    stage_render(s);
    assert_values(color_at(s, 32, 32), 0.005, 0.5, 1, 1, 1);
    if (s->request.mode == TUFF_MODE_DEFERRED || s->request.mode == TUFF_MODE_FORWARD) return;

    // From its middle, half of it is left.
    s->camera.eye[2] = 0;
    s->camera.target[2] = -1;
    stage_render_again(s);
    assert_values(color_at(s, 32, 32), 0.005, sqrt(0.5), 1, 1, 1);
}

static void lines_blend_and_show_through_glass(void **state) {
    stage *s = stage_begin(state);
    const float upper = (float)y_of_pixel(10), lower = (float)y_of_pixel(50);
    const float veiled[] = {-9, upper, 0, 9, upper, 0}, behind[] = {-9, lower, -1, 9, lower, -1};
    tuff_material clear = glass(1, 0.5f, 1);
    clear.specular = 0;
    add_elements(s, blended(1, 0, 0, 0.25f), TUFF_SHAPE_LINES, veiled, 2);
    add_elements(s, unlit(0, 1, 0), TUFF_SHAPE_LINES, behind, 2);
    add_square(s, clear, (vec3d){0, -2, -0.5}, 2);
    s->request.samples = 4;
    stage_render(s);
    assert_values(color_at(s, 20, 10), 1e-3, 0.25, 0, 0, 0.25);
    assert_values(color_at(s, 20, 50), 1e-3, 0, 0.5, 0, 1);
}

// By Snell's law, a slab met at 45 degrees moves the ray by its path inside times the sine of the turn.
static void a_volume_refracts(void **state) {
    stage *s = stage_begin(state);
    tuff_material slab = glass(1, 1, 1);
    slab.thickness = 0.5f;
    slab.specular = 0;
    model_place(&s->model, add_square_mesh(s, slab),
                model_transform((vec3d){0, 0, -1}, 2, (vec3d){0, 1, 0}, TUFF_PI / 4));
    add_square(s, unlit(1, 1, 1), (vec3d){-2, 0, -4}, 2);
    stage_render(s);
    double shift = sin(TUFF_PI / 4 - asin(sqrt(0.5) / 1.5));
    assert_near(mean_of_channel(s, 0), (1 + shift) / 2, 0.005);
}

static void rough_glass_blurs_and_keeps_the_light(void **state) {
    stage *s = stage_begin(state);
    tuff_material frosted = glass(1, 1, 1);
    frosted.roughness = 0.7f;
    frosted.specular = 0;
    add_square(s, frosted, (vec3d){0}, 2);
    add_square(s, unlit(1, 1, 1), (vec3d){-2, 0, -1}, 2);
    stage_render(s);
    assert_near(mean_of_channel(s, 0), 0.5, 0.02);
    assert_near(*color_at(s, 29, 32), 0.65, 0.15);
    assert_near(*color_at(s, 34, 32), 0.35, 0.15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_PATH(sixteen_layers_are_exact_in_any_order),
        ON_EVERY_PATH(further_layers_keep_their_coverage_and_mean_colour),
        ON_EVERY_PATH(crossing_and_coincident_layers_are_ordered_by_pixel),
        ON_EVERY_PATH(opaque_surfaces_hide_layers_but_not_their_decals),
        ON_ALL_MODES(a_decal_shows_on_a_slanted_surface),
        ON_PATH(a_decal_shows_on_a_slanted_surface, mesh),
        ON_EVERY_PATH(aovs_show_the_nearest_surface_of_half_alpha),
        ON_EVERY_PATH(large_images_are_blended_in_bands),
        ON_BOTH_MODES(thin_glass_shows_the_scene_and_the_environment),
        ON_BOTH_MODES(a_volume_absorbs_by_its_thickness_in_the_world),
        ON_ALL_MODES(a_volume_ignores_its_sides_and_follows_uneven_scale),
        ON_ALL_MODES(lines_blend_and_show_through_glass),
        ON_BOTH_MODES(a_volume_refracts),
        ON_DEFAULT_PATH(rough_glass_blurs_and_keeps_the_light),
    };
    return RUN_STAGE_TESTS(tests);
}
