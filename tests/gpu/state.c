// Dynamic state gives the same pixels with pipeline libraries and dynamic blending each on and off.
#include "kit.h"

static const tuff_texture no_depth;

static void draw_shape(tuff_cmd *cmd, shape_args shape) {
    tuff_cmd_draw(cmd, add_shape(cmd, shape), 6, 1);
}

static void draw_pixel(tuff_cmd *cmd, float x, char color, float depth) {
    shape_args shape = shape_at(x, 0, 1, 1, color);
    shape.depth = depth;
    draw_shape(cmd, shape);
}

static void check_rasterizer(tuff_device *gpu, tuff_texture canvas) {
    tuff_graphics_desc desc = shape_desc();
    tuff_cmd *cmd = begin_drawing(gpu, canvas, no_depth, &desc);
    for (uint32_t i = 0; i < 6; i++) {
        tuff_cmd_set_cull(cmd, (tuff_cull)(i % 3), i >= 3);
        draw_shape(cmd, shape_at((float)i, 0, 1, 1, 'r'));
    }
    tuff_cmd_set_cull(cmd, TUFF_CULL_BACK, false);
    tuff_cmd_set_topology(cmd, TUFF_TOPOLOGY_TRIANGLE_STRIP, false);
    tuff_cmd_draw(cmd, add_shape(cmd, shape_at(0, 1, 4, 1, 'g')), 4, 1);
    tuff_cmd_set_topology(cmd, TUFF_TOPOLOGY_TRIANGLE_FAN, true);
    tuff_cmd_set_indices(cmd, tuff_cmd_args(cmd, (uint16_t[]){2, 0xffff, 0, 1, 3, 2}, 12), 2);
    tuff_cmd_draw_indexed(cmd, add_shape(cmd, shape_at(0, 2, 4, 1, 'b')),
                          &(tuff_indexed_draw){.index_count = 6, .instance_count = 1});

    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &desc));
    tuff_cmd_set_viewport(cmd, &(tuff_viewport){.x = 4, .y = 3, .width = 4, .height = 2});
    tuff_cmd_set_scissor(cmd, &(tuff_rect){5, 0, UINT32_MAX, UINT32_MAX});
    draw_shape(cmd, shape_at(0, 0, SIDE, 4, 'y'));
    desc.y_down = true;
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &desc));
    tuff_cmd_set_cull(cmd, TUFF_CULL_BACK, true); // the mirror image winds the other way
    draw_shape(cmd, shape_at(0, 0, SIDE, 4, 'c'));
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, canvas, "rr.r.r.. gggg.... bbbb.... .....yyy .....ccc");
}

static tuff_texture make_depth(tuff_device *gpu, tuff_format format) {
    return make_texture(
        gpu, &(tuff_texture_desc){.format = format, .width = SIDE, .height = SIDE, .usage = TUFF_USAGE_TARGET});
}

static void check_depth(tuff_device *gpu, tuff_texture canvas) {
    tuff_graphics_desc desc = shape_desc();
    desc.depth_format = TUFF_FORMAT_D32_FLOAT;
    tuff_texture depth = make_depth(gpu, desc.depth_format);
    tuff_cmd *cmd = begin_drawing(gpu, canvas, depth, &desc);
    draw_shape(cmd, shape_at(0, 0, SIDE, 1, 'r'));
    draw_pixel(cmd, 0, 'g', 0.75f);
    draw_pixel(cmd, 1, 'g', 0.25f);
    draw_pixel(cmd, 2, 'g', 0.5f);
    const tuff_depth_state states[] = {
        {.compare = TUFF_COMPARE_LESS}, {.off = true}, {.compare = TUFF_COMPARE_LESS, .read_only = true}};
    for (size_t i = 0; i < TUFF_COUNT(states); i++) {
        tuff_cmd_set_depth(cmd, &states[i]);
        draw_pixel(cmd, 3 + (float)i, 'b', 0.25f);
    }
    tuff_cmd_set_depth(cmd, &(tuff_depth_state){.bias = 1000, .read_only = true});
    draw_pixel(cmd, 6, 'y', 0.5f);
    tuff_cmd_set_depth(cmd, &(tuff_depth_state){0});
    draw_pixel(cmd, 7, 'c', 2);
    desc.depth_clamp = tuff_device_info(gpu)->features & TUFF_FEATURE_DEPTH_CLAMP;
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &desc));
    draw_pixel(cmd, 7, 'm', desc.depth_clamp ? 2 : 1);
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, canvas, "grrbbbym");
    float found[SIDE + SIDE];
    assert_ok(tuff_download_texture(gpu, found, sizeof found, &(tuff_texture_region){.texture = depth, .height = 2}));
    const float expected[] = {0.75f, 0.5f, 0.5f, 0.25f, 0.5f, 0.5f, 0.5f, 1, 0};
    for (size_t i = 0; i < TUFF_COUNT(expected); i++) assert_float_equal(found[i], expected[i], 1e-6);
}

static void check_stencil(tuff_device *gpu, tuff_texture canvas) {
    tuff_graphics_desc desc = shape_desc();
    desc.depth_format = TUFF_FORMAT_D32_FLOAT_S8;
    tuff_texture depth = make_depth(gpu, desc.depth_format);
    tuff_cmd *cmd = begin_drawing(gpu, canvas, depth, &desc);
    tuff_cmd_set_depth(cmd, &(tuff_depth_state){.off = true});
    tuff_cmd_set_stencil(cmd,
                         &(tuff_stencil_state){.pass = TUFF_STENCIL_REPLACE, .reference = 0xf5, .protected_bits = 0xc0},
                         &(tuff_stencil_state){.pass = TUFF_STENCIL_DECREMENT_WRAP});
    draw_shape(cmd, shape_at(0, 0, 2, 1, 'r'));
    draw_shape(cmd, shape_at(4, 0, -2, 1, 'r')); // a back face
    tuff_cmd_set_stencil(
        cmd,
        &(tuff_stencil_state){
            .compare = TUFF_COMPARE_EQUAL, .reference = 5, .ignored_bits = 0xf0, .fail = TUFF_STENCIL_INCREMENT},
        NULL);
    draw_shape(cmd, shape_at(1, 0, 4, 1, 'g'));
    tuff_cmd_set_stencil(cmd, NULL, NULL);
    draw_shape(cmd, shape_at(5, 0, 1, 1, 'b'));
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, canvas, "rgrr.b");
    uint8_t found[6];
    assert_ok(tuff_download_texture(
        gpu, found, sizeof found, &(tuff_texture_region){.texture = depth, .width = 6, .height = 1, .stencil = true}));
    assert_memory_equal(found, ((uint8_t[]){0x35, 0x35, 255, 255, 1, 0}), sizeof found);
}

static void check_blending(tuff_device *gpu, tuff_texture canvas) {
#define EQUATION(source, target, op)                                                                                   \
    {                                                                                                                  \
        TUFF_FACTOR_##source, TUFF_FACTOR_##target, TUFF_BLEND_##op                                                    \
    }
    // The target holds (100, 200, 50, 255), and the source is (255, 0, 102, 51).
    const struct {
        tuff_blend_state state;
        uint8_t expected[4];
    } cases[] = {
        {{true, EQUATION(SOURCE_ALPHA, ONE_MINUS_SOURCE_ALPHA, ADD), EQUATION(ZERO, ONE, ADD), 0}, {131, 160, 60, 255}},
        {{true, EQUATION(ONE, ONE, REVERSE_SUBTRACT), EQUATION(ONE, ONE, MIN), 0}, {0, 200, 0, 51}},
        {{true, EQUATION(CONSTANT_COLOR, ZERO, ADD), EQUATION(ONE, ONE, MAX), 0}, {51, 0, 51, 255}},
        {{true, EQUATION(TARGET_COLOR, ZERO, ADD), EQUATION(ONE, ZERO, ADD), TUFF_CHANNEL_G}, {100, 200, 20, 51}},
        {{.protected_channels = TUFF_CHANNEL_R | TUFF_CHANNEL_A}, {100, 0, 102, 255}},
        {{0}, {255, 0, 102, 51}},
        {{.protected_channels = TUFF_CHANNEL_R | TUFF_CHANNEL_A}, {100, 0, 102, 255}},
    };
    tuff_graphics_desc desc = shape_desc();
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_pass(
        cmd, &(tuff_pass_desc){.colors = {{.texture = canvas, .clear = {100 / 255.0f, 200 / 255.0f, 50 / 255.0f, 1}}}});
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &desc));
    tuff_cmd_set_blend_constant(cmd, (float[]){0.2f, 1, 0.5f, 1});
    for (size_t i = 0; i < TUFF_COUNT(cases); i++) {
        shape_args shape = shape_at((float)i, 0, 1, 1, 'r');
        shape.color[2] = 0.4f;
        shape.color[3] = 0.2f;
        tuff_cmd_set_blend(cmd, 0, &cases[i].state);
        draw_shape(cmd, shape);
    }
    assert_ok(end_drawing(gpu, cmd));
    uint8_t found[SIDE][4];
    assert_ok(tuff_download_texture(gpu, found, sizeof found, &(tuff_texture_region){.texture = canvas, .height = 1}));
    for (size_t i = 0; i < 4 * TUFF_COUNT(cases); i++)
        assert_true(abs(found[i / 4][i % 4] - cases[i / 4].expected[i % 4]) <= 1);
}

static void check_all(tuff_features required, tuff_features disabled) {
    tuff_device *gpu =
        test_gpu_create(&(tuff_device_desc){.required_features = required, .disabled_features = disabled});
    tuff_texture canvas = make_canvas(gpu);
    // The second round draws with the optimised pipelines.
    for (int round = 0; round < 2; round++) {
        check_rasterizer(gpu, canvas);
        check_depth(gpu, canvas);
        check_stencil(gpu, canvas);
        check_blending(gpu, canvas);
        tuff_pipelines_finish(gpu);
    }
    tuff_device_stats stats = tuff_device_statistics(gpu);
    uint64_t pipelines = 5, variants = disabled & TUFF_FEATURE_DYNAMIC_BLEND ? 5 : 0;
    if (!(tuff_device_info(gpu)->features & TUFF_FEATURE_DEPTH_CLAMP)) pipelines--;
    assert_int_equal(disabled & TUFF_FEATURE_PIPELINE_LIBRARIES ? stats.pipelines_built : stats.pipelines_linked,
                     pipelines + variants);
    assert_int_equal(stats.pipelines_optimized, stats.pipelines_linked);
    test_gpu_destroy(gpu);
}

TEST(with_libraries_and_dynamic_blending) {
    check_all(TUFF_FEATURE_PIPELINE_LIBRARIES | TUFF_FEATURE_DYNAMIC_BLEND, 0);
}

TEST(with_libraries_alone) {
    check_all(TUFF_FEATURE_PIPELINE_LIBRARIES, TUFF_FEATURE_DYNAMIC_BLEND);
}

TEST(with_dynamic_blending_alone) {
    check_all(TUFF_FEATURE_DYNAMIC_BLEND, TUFF_FEATURE_PIPELINE_LIBRARIES);
}

TEST(with_neither) {
    check_all(0, TUFF_FEATURE_PIPELINE_LIBRARIES | TUFF_FEATURE_DYNAMIC_BLEND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(with_libraries_and_dynamic_blending),
        GPU_TEST(with_libraries_alone),
        GPU_TEST(with_dynamic_blending_alone),
        GPU_TEST(with_neither),
    };
    return RUN_GPU_TESTS(tests);
}
