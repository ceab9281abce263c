// Every kind of draw, pass and shader stage.
#include "kit.h"

#include "shape.geom.h"
#include "shape.mesh.h"
#include "shape.task.h"
#include "shape.tesc.h"
#include "shape.tese.h"
#include "shape_per_sample.frag.h"
#include "shape_primitive_ids.frag.h"
#include "shape_reads_target.frag.h"
#include "shape_two_targets.frag.h"
#include "shape_viewports.vert.h"

static const tuff_texture no_depth;

static tuff_address row_shape(tuff_cmd *cmd, float row, char color) {
    return add_shape(cmd, shape_at(0, row, 1, 1, color));
}

TEST(direct_indexed_and_indirect_draws) {
    tuff_device *gpu = test_gpu();
    test_gpu_need(gpu, TUFF_FEATURE_INDIRECT_COUNT);
    tuff_texture canvas = make_canvas(gpu);
    tuff_graphics_desc desc = shape_desc();
    tuff_cmd *cmd = begin_drawing(gpu, canvas, no_depth, &desc);
    const uint16_t short_indices[] = {9, 0, 1, 2, 3, 2, 1};
    const uint32_t long_indices[] = {10, 11, 12, 13, 12, 11}, two = 2;
    const tuff_draw draws[] = {{6, 1, 0, 0}, {6, 1, 0, 1}, {6, 1, 0, 1}};
    const tuff_indexed_draw indexed[] = {{6, 1, 0, -10, 1}, {0}, {6, 1, 0, -10, 2}};
    tuff_address draws_at = tuff_cmd_args(cmd, draws, sizeof draws), two_at = tuff_cmd_args(cmd, &two, sizeof two);
    tuff_address indexed_at = tuff_cmd_args(cmd, indexed, sizeof indexed);

    tuff_cmd_draw(cmd, row_shape(cmd, 0, 'r'), 6, 3);
    tuff_cmd_draw_range(cmd, row_shape(cmd, 1, 'g'), &(tuff_draw){6, 2, 6, 1});
    tuff_cmd_set_indices(cmd, tuff_cmd_args(cmd, short_indices, sizeof short_indices), 2);
    tuff_cmd_draw_indexed(cmd, row_shape(cmd, 2, 'b'), &(tuff_indexed_draw){6, 1, 1, 0, 3});
    tuff_cmd_set_indices(cmd, tuff_cmd_args(cmd, long_indices, sizeof long_indices), 4);
    tuff_cmd_draw_indexed(cmd, row_shape(cmd, 3, 'y'), &(tuff_indexed_draw){6, 2, 0, -10, 0});
    tuff_cmd_draw_indirect(cmd, row_shape(cmd, 4, 'c'), &(tuff_indirect_desc){.draws = draws_at, .count = 3});
    tuff_cmd_draw_indirect(cmd, row_shape(cmd, 5, 'm'),
                           &(tuff_indirect_desc){.draws = draws_at, .count = 3, .count_at = two_at});
    tuff_cmd_draw_indirect(cmd, row_shape(cmd, 6, 'w'),
                           &(tuff_indirect_desc){.draws = indexed_at, .count = 2, .stride = 40, .indexed = true});
    tuff_cmd_draw_indirect(cmd, row_shape(cmd, 7, 'r'),
                           &(tuff_indirect_desc){.draws = indexed_at, .count = 3, .indexed = true, .count_at = two_at});
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, canvas, "r.r.r... ..g.g... ......b. y.y..... c...c.c. m...m... ..w...w. ..r.....");
}

TEST(mesh_and_task_draws_mix_with_vertex_draws) {
    tuff_device *gpu = test_gpu();
    test_gpu_need(gpu, TUFF_FEATURE_MESH_SHADERS | TUFF_FEATURE_INDIRECT_COUNT);
    tuff_texture canvas = make_canvas(gpu);
    tuff_graphics_desc plain = shape_desc(), desc = plain;
    desc.vertex = (tuff_shader){0};
    desc.mesh = (tuff_shader)TUFF_SHADER(shape_mesh_spv);
    tuff_cmd *cmd = begin_drawing(gpu, canvas, no_depth, &desc);
    tuff_address groups = tuff_cmd_args(cmd, (uint32_t[]){1, 1, 1, 4, 1, 1}, 24);
    tuff_cmd_draw_mesh(cmd, row_shape(cmd, 0, 'r'), 2, 1, 1);
    tuff_cmd_draw_mesh_indirect(cmd, row_shape(cmd, 1, 'g'), groups + 12);
    tuff_cmd_draw_indirect(cmd, row_shape(cmd, 2, 'b'),
                           &(tuff_indirect_desc){.draws = groups, .count = 2, .count_at = groups});
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &plain));
    tuff_cmd_draw(cmd, row_shape(cmd, 3, 'w'), 6, 1);
    desc.task = (tuff_shader)TUFF_SHADER(shape_task_spv);
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &desc));
    tuff_cmd_draw_mesh(cmd, row_shape(cmd, 4, 'y'), 1, 1, 1);
    tuff_cmd_draw_mesh_indirect(cmd, row_shape(cmd, 5, 'c'), groups);
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &plain));
    tuff_cmd_draw(cmd, row_shape(cmd, 6, 'm'), 6, 1);
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, canvas, "r.r..... g.g.g.g. b....... w....... y.y.y... c.c.c... m.......");
}

TEST(geometry_and_tessellation_stages) {
    tuff_device *gpu = test_gpu();
    test_gpu_need(gpu, TUFF_FEATURE_GEOMETRY_SHADERS | TUFF_FEATURE_TESSELLATION);
    tuff_texture canvas = make_canvas(gpu);
    tuff_graphics_desc geometry = shape_desc(), patches = geometry;
    geometry.geometry = (tuff_shader)TUFF_SHADER(shape_geom_spv);
    geometry.topology = TUFF_TOPOLOGY_POINTS;
    patches.tessellation_control = (tuff_shader)TUFF_SHADER(shape_tesc_spv);
    patches.tessellation_evaluation = (tuff_shader)TUFF_SHADER(shape_tese_spv);
    patches.topology = TUFF_TOPOLOGY_PATCHES;
    patches.patch_size = 1;
    tuff_cmd *cmd = begin_drawing(gpu, canvas, no_depth, &geometry);
    tuff_cmd_draw(cmd, row_shape(cmd, 0, 'r'), 1, 1);
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &patches));
    tuff_cmd_draw(cmd, add_shape(cmd, shape_at(0, 0, 3, 2, 'g')), 1, 1);
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, canvas, "..r.ggg. ....ggg.");
}

TEST(several_targets_load_clear_and_keep) {
    tuff_device *gpu = test_gpu();
    tuff_texture canvas = make_canvas(gpu);
    tuff_texture ids = make_texture(
        gpu, &(tuff_texture_desc){
                 .format = TUFF_FORMAT_R32_UINT, .width = SIDE, .height = SIDE, .usage = TUFF_USAGE_TARGET});
    tuff_graphics_desc desc = shape_desc();
    desc.fragment = (tuff_shader)TUFF_SHADER(shape_two_targets_frag_spv);
    desc.color_formats[1] = TUFF_FORMAT_R32_UINT;
    tuff_pass_desc pass = {.colors = {{.texture = canvas}, {.texture = ids, .clear = {1000}}}};
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &desc));
    for (int i = 0; i < 2; i++) {
        tuff_cmd_begin_pass(cmd, &pass);
        tuff_cmd_draw(cmd, add_shape(cmd, shape_at((float)i, 0, 1, 1, "rg"[i])), 6, 1);
        tuff_cmd_end_pass(cmd);
        tuff_cmd_barrier(cmd, TUFF_STAGE_TARGETS, TUFF_STAGE_TARGETS);
        pass.colors[0].load = TUFF_LOAD_KEEP;
    }
    assert_ok(test_run(gpu, cmd));
    assert_picture(gpu, canvas, "rg");
    uint32_t found[3];
    assert_ok(tuff_download_texture(gpu, found, sizeof found,
                                    &(tuff_texture_region){.texture = ids, .width = 3, .height = 1}));
    assert_memory_equal(found, ((uint32_t[]){1000, 77, 1000}), sizeof found);
}

TEST(a_shader_picks_among_viewports) {
    tuff_device *gpu = test_gpu();
    test_gpu_need(gpu, TUFF_FEATURE_VIEWPORT_ARRAYS);
    tuff_texture canvas = make_canvas(gpu);
    tuff_graphics_desc desc = shape_desc();
    desc.vertex = (tuff_shader)TUFF_SHADER(shape_viewports_vert_spv);
    desc.viewports = 2;
    tuff_cmd *cmd = begin_drawing(gpu, canvas, no_depth, &desc);
    tuff_cmd_set_viewports(cmd, (tuff_viewport[]){{0, 0, 2, 1, 0, 0}, {4, 1, 4, 1, 0, 0}},
                           (tuff_rect[]){{0, 0, 99, 99}, {0, 0, 7, 8}}, 2);
    shape_args everything = shape_at(0, 0, SIDE, SIDE, 'y');
    everything.step = 0;
    tuff_cmd_draw(cmd, add_shape(cmd, everything), 6, 2);
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, canvas, "yy...... ....yyy.");
}

static tuff_texture make_multisampled(tuff_device *gpu) {
    return make_texture(
        gpu, &(tuff_texture_desc){
                 .width = SIDE, .height = SIDE, .samples = 4, .usage = TUFF_USAGE_TARGET | TUFF_USAGE_SAMPLED});
}

TEST(samples_resolve_to_their_coverage) {
    tuff_device *gpu = test_gpu();
    tuff_texture many = make_multisampled(gpu), resolved[] = {make_canvas(gpu), make_canvas(gpu)};
    tuff_graphics_desc desc = shape_desc();
    desc.samples = 4;
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_pass(cmd, &(tuff_pass_desc){.colors = {{.texture = many, .resolve = resolved[0]}}});
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &desc));
    tuff_cmd_draw(cmd, add_shape(cmd, shape_at(0, 0, 1.25f, 1, 'r')), 6, 1);
    tuff_cmd_end_pass(cmd);
    tuff_cmd_barrier(cmd, TUFF_STAGE_TARGETS, TUFF_STAGE_TRANSFER);
    tuff_cmd_resolve(cmd, WHOLE(resolved[1]), WHOLE(many));
    assert_ok(test_run(gpu, cmd));
    for (size_t i = 0; i < 2; i++) {
        uint8_t row[3][4];
        assert_ok(tuff_download_texture(gpu, row, sizeof row,
                                        &(tuff_texture_region){.texture = resolved[i], .width = 3, .height = 1}));
        assert_true(row[0][0] == 255 && row[2][0] == 0);
        assert_between(row[1][0], 63, 64);
    }
}

TEST(alpha_becomes_coverage) {
    tuff_device *gpu = test_gpu();
    tuff_texture resolved = make_canvas(gpu);
    tuff_graphics_desc desc = shape_desc();
    desc.samples = 4;
    desc.alpha_to_coverage = true;
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_pass(cmd, &(tuff_pass_desc){.colors = {{.texture = make_multisampled(gpu), .resolve = resolved}}});
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &desc));
    shape_args clear = shape_at(0, 0, 2, 1, 'r');
    clear.color[3] = 0;
    tuff_cmd_draw(cmd, add_shape(cmd, clear), 6, 1);
    tuff_cmd_draw(cmd, add_shape(cmd, shape_at(1, 0, 1, 1, 'g')), 6, 1);
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, resolved, ".g");
}

TEST(a_fragment_shader_knows_its_primitive) {
    tuff_device *gpu = test_gpu();
    test_gpu_need(gpu, TUFF_FEATURE_GEOMETRY_SHADERS);
    tuff_texture canvas = make_canvas(gpu);
    tuff_graphics_desc desc = shape_desc();
    desc.fragment = (tuff_shader)TUFF_SHADER(shape_primitive_ids_frag_spv);
    tuff_cmd *cmd = begin_drawing(gpu, canvas, no_depth, &desc);
    tuff_cmd_draw(cmd, add_shape(cmd, shape_at(0, 0, 2, 2, 'w')), 6, 1);
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, canvas, "?g...... r?");
}

TEST(sample_shading_runs_at_the_standard_positions) {
    tuff_device *gpu = test_gpu();
    test_gpu_need(gpu, TUFF_FEATURE_SAMPLE_SHADING);
    const float standard_x[] = {0.375f, 0.875f, 0.125f, 0.625f};
    tuff_texture many = make_multisampled(gpu);
    tuff_graphics_desc desc = shape_desc();
    desc.fragment = (tuff_shader)TUFF_SHADER(shape_per_sample_frag_spv);
    desc.samples = 4;
    for (int shading = 0; shading < 2; shading++) {
        desc.sample_shading = shading;
        tuff_cmd *cmd = begin_drawing(gpu, many, no_depth, &desc);
        tuff_cmd_draw(cmd, add_shape(cmd, shape_at(0, 0, SIDE, SIDE, 'r')), 6, 1);
        assert_ok(end_drawing(gpu, cmd));
        for (size_t i = 0; i < 4; i++) {
            float x = sample_red(
                gpu,
                (sample_args){.way = FETCH_SAMPLE, .texture = tuff_texture_index(gpu, many), .at = {1, 6, (float)i}});
            assert_float_equal(x, shading ? standard_x[i] : 0.5f, 0.01);
        }
    }
}

TEST(wireframe_and_wide_lines) {
    tuff_device *gpu = test_gpu();
    test_gpu_need(gpu, TUFF_FEATURE_WIREFRAME | TUFF_FEATURE_WIDE_LINES);
    tuff_texture canvas = make_canvas(gpu);
    tuff_graphics_desc desc = shape_desc();
    desc.wireframe = true;
    tuff_cmd *cmd = begin_drawing(gpu, canvas, no_depth, &desc);
    tuff_cmd_draw(cmd, add_shape(cmd, shape_at(0.5f, 0.5f, 7, 7, 'g')), 3, 1);
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, canvas, "?....... gg...... g.g..... g..g.... g...g... g....g.. g.....g. ?gggggg?");

    desc.wireframe = false;
    desc.topology = TUFF_TOPOLOGY_LINES;
    cmd = begin_drawing(gpu, canvas, no_depth, &desc);
    tuff_cmd_draw(cmd, add_shape(cmd, shape_at(-1, 0.5f, 10, 0, 'r')), 2, 1);
    tuff_cmd_set_line_width(cmd, 3);
    tuff_cmd_draw(cmd, add_shape(cmd, shape_at(-1, 3.5f, 10, 0, 'b')), 2, 1);
    assert_ok(end_drawing(gpu, cmd));
    assert_picture(gpu, canvas, "rrrrrrrr ........ bbbbbbbb bbbbbbbb bbbbbbbb");
}

TEST(a_smooth_line_between_two_rows_half_covers_both) {
    tuff_device *gpu = test_gpu();
    test_gpu_need(gpu, TUFF_FEATURE_SMOOTH_LINES);
    tuff_texture canvas = make_canvas(gpu);
    tuff_graphics_desc desc = shape_desc();
    desc.topology = TUFF_TOPOLOGY_LINES;
    desc.smooth_lines = true;
    tuff_cmd *cmd = begin_drawing(gpu, canvas, no_depth, &desc);
    tuff_cmd_draw(cmd, add_shape(cmd, shape_at(0, 4, SIDE, 0, 'r')), 2, 1);
    assert_ok(end_drawing(gpu, cmd));
    uint8_t column[2][4];
    assert_ok(
        tuff_download_texture(gpu, column, sizeof column,
                              &(tuff_texture_region){.texture = canvas, .x = 4, .y = 3, .width = 1, .height = 2}));
    assert_between(column[0][3], 64, 192);
    assert_between(column[1][3], 64, 192);
}

TEST(a_draw_reads_what_the_last_left_in_the_target) {
    tuff_device *gpu = test_gpu();
    test_gpu_need(gpu, TUFF_FEATURE_TARGET_READS);
    tuff_graphics_desc desc = shape_desc();
    desc.fragment = (tuff_shader)TUFF_SHADER(shape_reads_target_frag_spv);
    tuff_texture canvases[] = {make_canvas(gpu), make_canvas(gpu)};
    shape_args faint = shape_at(0, 0, SIDE, SIDE, 'r');
    faint.color[0] = 1.0f / 255;
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_set_pipeline(cmd, make_graphics(gpu, &desc));
    for (size_t pass = 0; pass < 2; pass++) {
        tuff_cmd_begin_pass(cmd, &(tuff_pass_desc){.colors = {{.texture = canvases[pass]}}});
        for (size_t i = 0; i < 5 + pass; i++) {
            tuff_cmd_barrier(cmd, TUFF_STAGE_TARGETS, TUFF_STAGE_FRAGMENT);
            tuff_cmd_draw(cmd, add_shape(cmd, faint), 6, 1);
        }
        tuff_cmd_end_pass(cmd);
    }
    assert_ok(test_run(gpu, cmd));
    for (size_t pass = 0; pass < 2; pass++) {
        uint8_t pixels[SIDE * SIDE][4];
        assert_ok(tuff_download_texture(gpu, pixels, sizeof pixels, WHOLE(canvases[pass])));
        for (size_t i = 0; i < TUFF_COUNT(pixels); i++)
            assert_int_equal(pixels[i][0], pass ? 63 : 31); // each draw gives 2x + 1
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(direct_indexed_and_indirect_draws),
        GPU_TEST(mesh_and_task_draws_mix_with_vertex_draws),
        GPU_TEST(geometry_and_tessellation_stages),
        GPU_TEST(several_targets_load_clear_and_keep),
        GPU_TEST(a_shader_picks_among_viewports),
        GPU_TEST(samples_resolve_to_their_coverage),
        GPU_TEST(alpha_becomes_coverage),
        GPU_TEST(a_fragment_shader_knows_its_primitive),
        GPU_TEST(sample_shading_runs_at_the_standard_positions),
        GPU_TEST(wireframe_and_wide_lines),
        GPU_TEST(a_smooth_line_between_two_rows_half_covers_both),
        GPU_TEST(a_draw_reads_what_the_last_left_in_the_target),
    };
    return RUN_GPU_TESTS(tests);
}
