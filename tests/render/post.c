// Tone mapping, encoding, backgrounds, bloom and temporal averaging.
#include "render/stage.h"

static const uint8_t *encoded(stage *s, tuff_material material, tuff_tonemap tonemap) {
    s->model.scene.instance_count = 0;
    add_square(s, material, (vec3d){0}, 2);
    s->request.color_format = TUFF_COLOR_SRGB8;
    s->request.tonemap = tonemap;
    stage_render(s);
    return s->result.color.image.pixels;
}

static double srgb_level(double linear) {
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}

static void bytes_are_srgb_with_straight_alpha(void **state) {
    stage *s = stage_begin(state);
    const uint8_t *pixel = encoded(s, blended(0.2140f, 0.001f, 7, 0.25f), TUFF_TONEMAP_NONE);
    assert_near(pixel[0], 127.5, 0.6);
    assert_near(pixel[1], srgb_level(0.001), 0.6);
    assert_int_equal(pixel[2], 255);
    assert_int_equal(pixel[3], 64);
    s->request.exposure = -4;
    assert_near(encoded(s, unlit(8, 0, 0), TUFF_TONEMAP_NONE)[0], srgb_level(0.5), 0.6);
}

static void neutral_keeps_colours_and_compresses_highlights(void **state) {
    stage *s = stage_begin(state);
    const uint8_t *pixel = encoded(s, unlit(0.54f, 0.34f, 0.14f), TUFF_TONEMAP_NEUTRAL);
    for (int i = 0; i < 3; i++) assert_near(pixel[i], srgb_level(0.5 - 0.2 * i), 0.6);
    // The specification's formulas for a peak of 2, after its offset of 0.04.
    double peak = 1 - 0.24 * 0.24 / (2 + 0.24 - 0.76), gray = 1 - 1 / (0.15 * (2 - peak) + 1);
    pixel = encoded(s, unlit(2.04f, 1.04f, 0.14f), TUFF_TONEMAP_NEUTRAL);
    assert_near(pixel[0], srgb_level(peak), 0.6);
    assert_near(pixel[1], srgb_level(peak / 2 * (1 - gray) + peak * gray), 0.6);
}

// ACES shows middle grey at about a tenth of white, before its gain of 1 / 0.6; AgX shows it half way up the display's
// scale. Both keep grey grey, and run from black to white.
static void filmic_curves_have_their_anchors(void **state) {
    stage *s = stage_begin(state);
    assert_near(encoded(s, unlit(0.108f, 0.108f, 0.108f), TUFF_TONEMAP_ACES)[1], srgb_level(0.104), 2);
    assert_near(encoded(s, unlit(0.18f, 0.18f, 0.18f), TUFF_TONEMAP_AGX)[1], srgb_level(pow(0.5, 2.2)), 2);
    for (tuff_tonemap tonemap = TUFF_TONEMAP_ACES; tonemap <= TUFF_TONEMAP_AGX; tonemap++) {
        int previous = 0;
        for (int stop = -14; stop <= 8; stop += 2) {
            float gray = exp2f((float)stop);
            const uint8_t *pixel = encoded(s, unlit(gray, gray, gray), tonemap);
            assert_true(pixel[1] >= previous && (stop > -14 || pixel[1] == 0));
            assert_near(pixel[0], pixel[2], 1);
            previous = pixel[1];
        }
        assert_true(previous >= 254);
    }
}

static void a_background_colour_is_not_tone_mapped(void **state) {
    stage *s = stage_begin(state);
    s->request.background = TUFF_BACKGROUND_COLOR;
    s->request.exposure = 2;
    for (int level = 0; level < 256; level += 15) {
        const uint8_t color[4] = {(uint8_t)level, (uint8_t)(255 - level), (uint8_t)(level / 16), 255};
        memcpy(s->request.background_color, color, 3);
        assert_memory_equal(encoded(s, blended(1, 1, 1, 0), TUFF_TONEMAP_ACES), color, 4);
    }
    assert_near(encoded(s, blended(0, 0, 0, 0.5f), TUFF_TONEMAP_NEUTRAL)[0], srgb_level(0.5), 0.6);
}

static void bloom_spreads_light_without_adding_any(void **state) {
    stage *s = stage_begin(state);
    add_square(s, unlit(100, 0, 0), (vec3d){0}, 1.0 / 16);
    s->request.bloom = 0.3f;
    stage_render(s);
    assert_near(mean_of_channel(s, 0), 100.0 * 16 / 4096, 1e-3);
    assert_true(*color_at(s, 32, 32) > 70 && *color_at(s, 32, 32) < 90);
    assert_true(*color_at(s, 36, 32) > *color_at(s, 42, 32) && *color_at(s, 42, 32) > 0);
    assert_near(*color_at(s, 36, 32), *color_at(s, 27, 32), 1e-4);
}

static void temporal_requests_converge_and_leave_no_ghost(void **state) {
    stage *s = stage_begin(state);
    tuff_instance *square = add_square(s, unlit(1, 1, 1), (vec3d){8.3 / 32 - 2, 0, 0}, 2);
    stage_render(s);
    s->request.temporal = true;
    for (int i = 0; i < 40; i++) stage_render_again(s);
    assert_near(color_at(s, 40, 10)[3], 0.3, 0.04);

    // The history follows the camera, four pixels to the right.
    s->camera.eye[0] = s->camera.target[0] = 4.0 / 32;
    for (int i = 0; i < 2; i++) stage_render_again(s);
    assert_near(color_at(s, 36, 10)[3], 0.3, 0.2);
    assert_near(color_at(s, 38, 10)[3], 0, 0);

    square->transform[12] -= 0.5;
    assert_ok(tuff_renderer_set_instances(s->renderer, 0, 1, square));
    stage_render_again(s);
    assert_near(color_at(s, 30, 10)[3], 0, 0);

    // A still takes nothing from the history.
    s->request.temporal = false;
    stage_render_again(s);
    assert_near(color_at(s, 20, 10)[3], 0, 0);
    assert_near(color_at(s, 19, 10)[3], 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_DEFAULT_PATH(bytes_are_srgb_with_straight_alpha),
        ON_DEFAULT_PATH(neutral_keeps_colours_and_compresses_highlights),
        ON_DEFAULT_PATH(filmic_curves_have_their_anchors),
        ON_DEFAULT_PATH(a_background_colour_is_not_tone_mapped),
        ON_DEFAULT_PATH(bloom_spreads_light_without_adding_any),
        ON_BOTH_MODES(temporal_requests_converge_and_leave_no_ghost),
    };
    return RUN_STAGE_TESTS(tests);
}
