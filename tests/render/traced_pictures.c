// The options of traced pictures: the two back ends, lenses, adaptive sampling, the filter and the ground.
#include "render/stage.h"

static stage *begin(void **state, uint32_t samples) {
    stage *s = stage_begin(state);
    memset(s->request.aovs, 0, sizeof s->request.aovs);
    s->request.samples = samples;
    s->request.denoiser = TUFF_DENOISE_NONE;
    return s;
}

static bool has_ray_queries(const stage *s) {
    const tuff_features both = TUFF_FEATURE_RAY_TRACING | TUFF_FEATURE_RAY_QUERIES;
    return (tuff_device_info(s->device)->features & both) == both;
}

static void use_demo(stage *s) {
    model_demo(&s->model, 0.1);
    s->camera = s->model.scene.cameras[0];
    assert_ok(tuff_renderer_set_environment(s->renderer, &(tuff_environment){0}));
}

// The root mean square, of values that are compressed roughly as a display does.
static double distance_to(const stage *s, const float *other) {
    size_t count = 4 * (size_t)s->request.width * s->request.height;
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += pow(sqrt(fmin(color_at(s, 0, 0)[i], 1)) - sqrt(fmin(other[i], 1)), 2);
    return sqrt(sum / (double)count);
}

// With one seed both take the same paths, so they are far closer than two seeds are.
static void the_two_back_ends_agree(void **state) {
    stage *s = begin(state, 4);
    test_gpu_need(s->device, TUFF_FEATURE_RAY_TRACING | TUFF_FEATURE_RAY_QUERIES);
    use_demo(s);
    s->request.tracer = TUFF_TRACER_COMPUTE;
    stage_render(s);
    const float *computed = stage_keep(s, &s->result.color);
    s->request.seed = 1;
    stage_render_again(s);
    double noise = distance_to(s, computed);
    s->request.seed = 0;
    s->request.tracer = TUFF_TRACER_HARDWARE;
    stage_render_again(s);
    assert_near(distance_to(s, computed) / noise, 0, 0.1);
}

// Only the order differs between the two pairs. Under an even sky a surface that nothing shadows shows its albedo.
static void of_twin_faces_the_one_that_faces_the_ray_wins(void **state) {
    stage *s = begin(state, 2);
    stage_set_sky(s, 1);
    for (int i = 0; i < 4; i++) {
        bool faces_away = i == 1 || i == 2;
        tuff_material material = lambertian(faces_away ? 0.1f : 0.5f);
        material.double_sided = true;
        mat4d slant = model_transform((vec3d){i < 2 ? -0.5 : 0.5, 0, 0}, 0.3, (vec3d){1, 0, 0}, 0.5);
        mat4d turn = model_transform((vec3d){0}, 1, (vec3d){0, 1, 0}, faces_away ? TUFF_PI : 0);
        model_place(&s->model, add_square_mesh(s, material), mat4d_mul(&slant, &turn));
    }
    for (s->request.tracer = TUFF_TRACER_COMPUTE;
         s->request.tracer <= (has_ray_queries(s) ? TUFF_TRACER_HARDWARE : TUFF_TRACER_COMPUTE); s->request.tracer++) {
        stage_render(s);
        FOR_EACH_PIXEL(s, x, y) assert_near(*color_at(s, x, y), 0.5 * color_at(s, x, y)[3], 1e-3);
        assert_near(color_at(s, 16, 32)[3] + color_at(s, 48, 32)[3], 2, 0);
    }
}

static void what_the_near_plane_cuts_still_casts_a_shadow(void **state) {
    stage *s = begin(state, 1);
    add_square(s, lambertian(1), (vec3d){0}, 2);
    add_square(s, unlit(0, 1, 0), (vec3d){-1, 0, 0.8}, 1);
    add_sun(s, (vec3d){0, 0, -1}, (float)TUFF_PI);
    s->camera.near_plane = 0.5;
    stage_render(s);
    assert_values(color_at(s, 10, 32), 1e-3, 0, 0, 0, 1);
    assert_values(color_at(s, 54, 32), 1e-3, 1, 1, 1, 1);
    s->camera.far_plane = 0.9;
    stage_render_again(s);
    assert_near(mean_of_channel(s, 3), 0, 0);
}

// An edge at depth 2, under a lens of radius 0.2 that is focused at 1, is spread over a disc of radius 0.2.
static void an_aperture_blurs_what_is_out_of_focus(void **state) {
    stage *s = begin(state, 256);
    add_square(s, unlit(1, 1, 1), (vec3d){5, 0, -1}, 5);
    stage_use_perspective(s, (vec3d){0, 0, 1}, (vec3d){0}, 2 * atan(0.25) * 180 / TUFF_PI);
    s->request.width = s->request.height = 32;
    s->camera.aperture = 0.2;
    s->camera.focus_distance = 1;
    stage_render(s);
    for (uint32_t x = 0; x < 32; x++) {
        double edge = fmin(fmax(((x + 0.5) / 32 - 0.5) / 0.2, -1), 1);
        assert_near(color_at(s, x, 16)[3], 0.5 + (edge * sqrt(1 - edge * edge) + asin(edge)) / TUFF_PI, 0.03);
    }
    s->camera.focus_distance = 2;
    stage_render_again(s);
    assert_near(color_at(s, 15, 16)[3], 0, 0);
    assert_near(color_at(s, 16, 16)[3], 1, 0);
}

static void a_panorama_sees_all_around(void **state) {
    stage *s = begin(state, 4);
    const vec3d places[] = {{0, 0, -3}, {3, 0, 0}, {0, 0, 3}, {0, 3, 0}};
    const uint32_t pixels[][2] = {{32, 16}, {48, 16}, {0, 16}, {20, 0}};
    for (size_t i = 0; i < TUFF_COUNT(places); i++) add_sphere(s, unlit(0.1f * (float)(i + 1), 0, 0), places[i], 1);
    s->camera = (tuff_camera){.target = {0, 0, -1}, .projection = TUFF_PROJECTION_PANORAMA};
    s->request.height = 32;
    stage_render(s);
    for (size_t i = 0; i < TUFF_COUNT(places); i++)
        assert_values(color_at(s, pixels[i][0], pixels[i][1]), 1e-5, 0.1 * (double)(i + 1), 0, 0, 1);
    assert_near(color_at(s, 16, 16)[3], 0, 0);
}

// A leaf that passes 0.3 of its 0.8 shows that much of a sun behind it, and all of an even sky.
static void diffuse_transmission_lights_the_far_side(void **state) {
    stage *s = begin(state, 16);
    tuff_material leaf = lambertian(0.8f);
    leaf.diffuse_transmission = 0.3f;
    leaf.diffuse_transmission_color[0] = leaf.diffuse_transmission_color[1] = leaf.diffuse_transmission_color[2] = 0.8f;
    add_square(s, leaf, (vec3d){0}, 2);
    stage_set_sky(s, 1);
    stage_render(s);
    assert_near(mean_of_channel(s, 0), 0.8, 0.005);
    add_sun(s, (vec3d){0, 0, 1}, (float)TUFF_PI);
    stage_render(s);
    assert_near(mean_of_channel(s, 0), 0.8 + 0.3 * 0.8, 0.005);
}

// Rays enter glass at 45 degrees and go on to a lit half plane 4 below. Snell's law says where each colour sees its
// edge.
static void dispersion_bends_blue_the_most(void **state) {
    stage *s = begin(state, 48);
    tuff_material glass = model_plastic(NULL, 1, 1, 1, 0);
    glass.transmission = glass.thickness = 1;
    glass.dispersion = 8;
    glass.specular = 0;
    add_square(s, glass, (vec3d){0}, 20);
    const double depth = 4, iors[3] = {1.4, 1.5, 1.6}, edge = depth * tan(asin(sqrt(0.5) / iors[1]));
    add_square(s, unlit(1, 1, 1), (vec3d){edge + 9, 0, -depth}, 9);
    s->camera.eye[0] = -2;
    s->camera.eye[2] = 2;
    s->request.width = s->request.height = 32;
    stage_render(s);
    for (uint32_t channel = 0; channel < 3; channel++) {
        double shift = depth * tan(asin(sqrt(0.5) / iors[channel])) - edge;
        assert_near(mean_of_channel(s, channel), 0.5 + shift * sqrt(0.5) / 2, 0.01);
    }
}

static void converged_pixels_stop_early_unless_samples_are_given(void **state) {
    stage *s = begin(state, 128);
    stage_set_sky(s, 1);
    add_square(s, unlit(0, 0, 0), (vec3d){0, 0, -1}, 2);
    add_sphere(s, model_plastic(NULL, 0.2f, 0.2f, 0.2f, 0.5f), (vec3d){0.5, 0.5, 0}, 0.3);
    s->request.width = s->request.height = 24;
    stage_render(s);
    const float *exact = stage_keep(s, &s->result.color);
    uint64_t rays = s->result.rays_traced;
    assert_true(rays >= (uint64_t)128 * 24 * 24);
    s->request.seed = 1;
    stage_render_again(s);
    double noise = distance_to(s, exact);
    s->request.samples = 0;
    stage_render_again(s);
    assert_true(s->result.rays_traced < rays / 2);
    assert_near(distance_to(s, exact) / noise, 1, 0.5);
}

// Specks far smaller than a pixel. With the environment behind them no pixel is skipped, and this one is black.
static void skipping_the_background_loses_nothing(void **state) {
    stage *s = begin(state, 32);
    uint32_t speck = add_square_mesh(s, unlit(1, 1, 1));
    for (int i = 0; i < 60; i++)
        model_place(&s->model, speck,
                    model_transform((vec3d){sin(i * 1.7), cos(i * 2.9), -i % 5}, 0.015, (vec3d){0, 1, 1}, sin(i)));
    stage_use_perspective(s, (vec3d){0, 0, 2}, (vec3d){0}, 60);
    stage_render(s);
    const float *skipped = stage_keep(s, &s->result.color);
    uint64_t rays = s->result.rays_traced;
    s->request.background = TUFF_BACKGROUND_ENVIRONMENT;
    stage_render_again(s);
    assert_true(rays < s->result.rays_traced / 3 && mean_of_channel(s, 0) > 0);
    FOR_EACH_PIXEL(s, x, y) assert_near(skipped[4 * (size_t)(64 * y + x)], *color_at(s, x, y), 0);
}

static void the_filter_lowers_the_error_at_any_number_of_samples(void **state) {
    stage *s = begin(state, 512);
    use_demo(s);
    s->request.width = 48;
    s->request.height = 32;
    s->request.seed = 1;
    stage_render(s);
    const float *converged = stage_keep(s, &s->result.color);
    s->request.seed = 0;
    for (s->request.samples = 1; s->request.samples <= 64; s->request.samples *= 4) {
        s->request.denoiser = TUFF_DENOISE_NONE;
        stage_render_again(s);
        double noisy = distance_to(s, converged);
        s->request.denoiser = TUFF_DENOISE_ATROUS;
        stage_render_again(s);
        assert_near(distance_to(s, converged) / noisy, 0, 1);
    }
}

// A red and a green sun each reach one half of the floor, so only the hue changes where those meet.
static void the_filter_keeps_hues_of_equal_brightness_apart(void **state) {
    stage *s = begin(state, 64);
    add_square(s, lambertian(1), (vec3d){0}, 2);
    for (int side = -1; side <= 1; side += 2) {
        model_add_light(&s->model, &(tuff_light){.color = {(float)(side < 0), (float)(side > 0), 0},
                                                 .intensity = (float)(TUFF_PI * sqrt(2)),
                                                 .direction = {side, 0, -1}});
        add_square(s, lambertian(0), (vec3d){-side * 6.5, 0, 5}, 1.5);
    }
    s->request.denoiser = TUFF_DENOISE_ATROUS;
    stage_render(s);
    for (uint32_t y = 0; y < 64; y++) {
        assert_values(color_at(s, 31, y), 0.01, 1, 0, 0, 1);
        assert_values(color_at(s, 32, y), 0.01, 0, 1, 0, 1);
    }
}

// A tiny lamp behind the eye glows in a nearly perfect mirror. Few of the mirror's own rays would find it.
static void many_samples_find_a_glint_as_well_with_the_filter(void **state) {
    stage *s = begin(state, 64);
    tuff_material mirror = model_plastic(NULL, 1, 1, 1, 0.095f), lamp = lambertian(0);
    mirror.metallic = 1;
    lamp.emissive[0] = 100;
    lamp.double_sided = true;
    add_square(s, mirror, (vec3d){0}, 2);
    add_square(s, lamp, (vec3d){0, 0, 100}, 0.1);
    s->request.denoiser = TUFF_DENOISE_ATROUS;
    stage_render(s);
    // GGX has the peak 1 / (pi alpha^2), and is near it throughout the middle of the picture.
    double peak = 100 * 0.04 / (100 * 100) / (4 * TUFF_PI * pow(0.095, 4));
    for (uint32_t y = 30; y < 34; y++)
        for (uint32_t x = 30; x < 34; x++) assert_near(*color_at(s, x, y) / peak, 1, 0.2);
}

// A tiny, bright highlight on a dark ball. Without a sky there is no noise, so the filter has nothing to spread.
static void a_filtered_highlight_stays_one_spot(void **state) {
    stage *s = begin(state, 4);
    add_sphere(s, model_plastic(NULL, 0.02f, 0.1f, 0.1f, 0.1f), (vec3d){0}, 0.9);
    add_sun(s, (vec3d){-0.3, -0.4, -1}, 3);
    stage_render(s);
    const float *exact = stage_keep(s, &s->result.color);
    s->request.denoiser = TUFF_DENOISE_ATROUS;
    stage_render_again(s);
    FOR_EACH_PIXEL(s, x, y) assert_near(*color_at(s, x, y), exact[4 * (size_t)(64 * y + x)], 0.01);
}

// Four samples by themselves give a coverage of 0.25 or 0.5, which is 0.125 off.
static void a_filtered_veil_is_even(void **state) {
    stage *s = begin(state, 4);
    add_square(s, blended(1, 1, 1, 0.375f), (vec3d){0}, 2);
    s->request.denoiser = TUFF_DENOISE_ATROUS;
    stage_render(s);
    double squares = 0;
    FOR_EACH_PIXEL(s, x, y) squares += pow(color_at(s, x, y)[3] - 0.375, 2);
    assert_near(sqrt(squares) / 64, 0, 0.04);
    assert_near(mean_of_channel(s, 0), 0.375, 0.002);
}

// A quarter is one of four samples, on a mesh of any fineness. The square's outline runs between pixels.
static void a_filtered_veil_has_no_seams_and_no_halo(void **state) {
    stage *s = begin(state, 4);
    tuff_material veil = blended(1, 1, 1, 0.25f);
    tuff_primitive fine = model_surface(&s->model, model_add_material(&s->model, &veil), 50, 50, model_square, NULL);
    model_place(&s->model, model_add_mesh(&s->model, &fine), model_move((vec3d){0}, 0.5));
    s->request.denoiser = TUFF_DENOISE_ATROUS;
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) {
        double coverage = fmax(fabs(x_of_pixel(x)), fabs(y_of_pixel(y))) < 0.5 ? 0.25 : 0;
        assert_values(color_at(s, x, y), 1e-6, coverage, coverage, coverage, coverage);
    }
}

// Layers that each stop half leave 2^-n, also past those that are taken in order. The first two lie in one place.
static void filtered_layers_add_up(void **state) {
    stage *s = begin(state, 4);
    s->request.denoiser = TUFF_DENOISE_ATROUS;
    for (int count = 1; count <= 5; count++) {
        add_square(s, blended(1, 1, 1, 0.5f), (vec3d){0, 0, count == 2 ? -1 : -count}, 2);
        stage_render(s);
        assert_near(mean_of_channel(s, 3), 1 - ldexp(1, -count), 0.004);
        if (count == 2) FOR_EACH_PIXEL(s, x, y) assert_near(color_at(s, x, y)[3], 0.75, 1e-6);
    }
}

// Under an even sky, a ball of radius r that lies on the floor hides (r / d)^3 of the light at d from its centre. Its
// instance is turned, so its box reaches below the floor.
static void the_ground_shows_a_balls_shadow_in_alpha(void **state) {
    stage *s = begin(state, 1);
    stage_set_sky(s, 1);
    const double radius = 0.3;
    mat4d turned = model_transform((vec3d){0, 0, -1}, radius, (vec3d){1, 1, 0}, 0.8);
    memcpy(add_sphere(s, unlit(1, 1, 1), (vec3d){0}, 1)->transform, turned.m, sizeof turned.m);
    s->request.world_up = TUFF_UP_Z;
    s->camera.up[1] = 1;
    s->request.ground = TUFF_GROUND_SHADOW;
    s->request.width = s->request.height = 128;
    const tuff_background backgrounds[] = {TUFF_BACKGROUND_TRANSPARENT, TUFF_BACKGROUND_ENVIRONMENT};
    for (size_t i = 0; i < TUFF_COUNT(backgrounds); i++) {
        s->request.background = backgrounds[i];
        stage_render(s);
        FOR_EACH_PIXEL(s, x, y) {
            double away = hypot((x + 0.5) / 64 - 1, (y + 0.5) / 64 - 1), shadow = pow(radius / hypot(away, radius), 3);
            if (away < radius - 0.02) assert_values(color_at(s, x, y), 1e-6, 1, 1, 1, 1);
            if (away > radius + 0.02) assert_values(color_at(s, x, y) + 2, 0.02, i ? 1 - shadow : 0, i ? 1 : shadow);
        }
    }
}

// Two worlds whose suns stand on opposite sides of a post, seen from above.
static void each_worlds_ground_has_its_own_lights_shadow(void **state) {
    stage *s = begin(state, 1);
    for (uint32_t i = 0; i < 4; i++)
        add_sphere(s, unlit(1, 1, 1), (vec3d){0, i % 2 ? 0.6 : 0, 0}, i % 2 ? 0.2 : 0.02)->world = i / 2;
    assert_ok(tuff_renderer_set_scene(s->renderer, &s->model.scene));
    const tuff_light suns[] = {{.color = {1, 1, 1}, .intensity = 1, .direction = {1, -1, 0}},
                               {.color = {1, 1, 1}, .intensity = 1, .direction = {-1, -1, 0}}};
    assert_ok(tuff_renderer_set_worlds(s->renderer, 0, 2,
                                       (tuff_world[]){{&suns[0], .light_count = 1}, {&suns[1], .light_count = 1}}));
    s->camera =
        (tuff_camera){.eye = {0, 2, 0}, .up = {0, 0, -1}, .projection = TUFF_PROJECTION_ORTHOGRAPHIC, .height = 2};
    s->request.camera_count = 1;
    s->request.view_count = 2;
    s->request.ground = TUFF_GROUND_SHADOW;
    stage_render_again(s);
    for (uint32_t view = 0; view < 2; view++) {
        assert_true(color_at(s, view ? 12 : 51, 64 * view + 32)[3] > 0.8);
        assert_near(color_at(s, view ? 51 : 12, 64 * view + 32)[3], 0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_PATH(the_two_back_ends_agree, path),
        ON_PATH(the_two_back_ends_agree, hybrid),
        ON_PATH(of_twin_faces_the_one_that_faces_the_ray_wins, path),
        ON_PATH(what_the_near_plane_cuts_still_casts_a_shadow, path),
        ON_PATH(what_the_near_plane_cuts_still_casts_a_shadow, hybrid),
        ON_PATH(an_aperture_blurs_what_is_out_of_focus, path),
        ON_PATH(an_aperture_blurs_what_is_out_of_focus, hybrid),
        ON_PATH(a_panorama_sees_all_around, path),
        ON_PATH(a_panorama_sees_all_around, hybrid),
        ON_PATH(diffuse_transmission_lights_the_far_side, path),
        ON_PATH(dispersion_bends_blue_the_most, path),
        ON_PATH(converged_pixels_stop_early_unless_samples_are_given, path),
        ON_PATH(skipping_the_background_loses_nothing, path),
        ON_PATH(the_filter_lowers_the_error_at_any_number_of_samples, path),
        ON_PATH(the_filter_keeps_hues_of_equal_brightness_apart, path),
        ON_PATH(many_samples_find_a_glint_as_well_with_the_filter, path),
        ON_PATH(a_filtered_highlight_stays_one_spot, hybrid),
        ON_PATH(a_filtered_veil_is_even, hybrid),
        ON_PATH(filtered_layers_add_up, hybrid),
        ON_PATH(a_filtered_veil_has_no_seams_and_no_halo, hybrid),
        ON_PATH(a_filtered_veil_has_no_seams_and_no_halo, realtime),
        ON_ALL_MODES(the_ground_shows_a_balls_shadow_in_alpha),
        ON_DEFAULT_PATH(each_worlds_ground_has_its_own_lights_shadow),
    };
    return RUN_STAGE_TESTS(tests);
}
