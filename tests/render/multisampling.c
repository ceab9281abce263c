// Samples that show the same thing are shaded together. Pixels must still be the mean of their samples.
#include "render/stage.h"

// Not a multiple of anything that the kernels work in.
enum { ODD_WIDTH = 61 };

static double x_of_odd_pixel(uint32_t x) {
    return (2.0 * x + 1 - ODD_WIDTH) / 64;
}

// A square whose left edge is at `left`, and which covers the picture from there on.
static void add_sheet_from(stage *s, tuff_material material, double left, double z) {
    add_square(s, material, (vec3d){left + 3, 0, z}, 3);
}

// The mean of a linear colour over a pixel's samples is its value at their middle, however triangles share them.
static void a_gradient_is_exact_across_edges(void **state) {
    enum { TRIANGLES = 97 };
    stage *s = stage_begin(state);
    float *positions = model_alloc(&s->model, TRIANGLES, 9 * sizeof(float));
    float *colors = model_alloc(&s->model, TRIANGLES, 12 * sizeof(float));
    for (size_t i = 0; i < 3 * (size_t)TRIANGLES; i++) {
        size_t spoke = (i / 3 + (i % 3 == 2)) % TRIANGLES;
        double angle = 2 * TUFF_PI * (double)spoke / TRIANGLES, radius = i % 3 ? 2 : 0;
        float x = (float)(0.1 + radius * cos(angle)), y = (float)(radius * sin(angle));
        memcpy(&positions[3 * i], (const float[]){x, y, 0}, 3 * sizeof(float));
        memcpy(&colors[4 * i], (const float[]){0.5f + 0.2f * x, 0.5f + 0.2f * y, 0, 1}, 4 * sizeof(float));
    }
    s->request.samples = 4;
    s->request.width = ODD_WIDTH;
    for (int is_blended = 0; is_blended < 2; is_blended++) {
        double alpha = is_blended ? 0.5 : 1;
        s->model.scene.instance_count = s->model.scene.mesh_count = 0;
        add_elements(s, is_blended ? blended(1, 1, 1, 0.5f) : unlit(1, 1, 1), TUFF_SHAPE_TRIANGLES, positions,
                     3 * TRIANGLES);
        ((tuff_primitive *)s->model.scene.meshes[0].primitives)->colors = colors;
        stage_render(s);
        // A sample lies up to 0.002 from that value, so the tolerance shows one in the wrong place.
        FOR_EACH_PIXEL(s, x, y)
        assert_values(color_at(s, x, y), 5e-5, alpha * (0.5 + 0.2 * x_of_odd_pixel(x)),
                      alpha * (0.5 + 0.2 * y_of_pixel(y)), 0, alpha);
    }
}

// In pixels, from the nearest edge's line; negative outside.
static double depth_inside(const float *corners, double x, double y) {
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < 3; i++) {
        const float *from = &corners[3 * i], *to = &corners[3 * ((i + 1) % 3)];
        double dx = to[0] - from[0], dy = to[1] - from[1];
        double side = 32 * (dx * (y - from[1]) - dy * (x - from[0])) / hypot(dx, dy);
        least = fmin(least, side);
        most = fmax(most, side);
    }
    return fmax(least, -most);
}

// From specks to slivers that cross the picture. With enough copies, the rasteriser shares out its work another way.
static void triangles_of_any_size_cover_the_standard_samples(void **state) {
    enum { TRIANGLES = 640 };
    static const double sixteenths[4][2] = {{6, 2}, {14, 6}, {2, 10}, {10, 14}}; // Vulkan's standard sample locations
    stage *s = stage_begin(state);
    float *positions = model_alloc(&s->model, TRIANGLES, 9 * sizeof(float));
    for (size_t i = 0; i < TRIANGLES; i++) {
        double size = i < 16 ? 3 : 0.01 * pow(40, pow(model_random(&s->model), 2));
        for (size_t j = 0; j < 9; j++) {
            double step = model_random(&s->model) - 0.5;
            if (j % 3 < 2)
                positions[9 * i + j] =
                    (float)(j < 3 ? 2.2 * step : positions[9 * i + j - 3] + step * (i < 16 && j >= 6 ? 0.1 : size));
        }
    }
    tuff_material white = unlit(1, 1, 1);
    white.double_sided = true;
    uint32_t mesh = add_elements(s, white, TUFF_SHAPE_TRIANGLES, positions, 3 * TRIANGLES)->mesh;
    s->request.samples = 4;
    const uint32_t copies[] = {1, tuff_device_info(s->device)->kind == TUFF_ADAPTER_CPU ? 60 : 3400};
    for (size_t i = 0; i < TUFF_COUNT(copies); i++) {
        while (s->model.scene.instance_count < copies[i]) model_place(&s->model, mesh, mat4d_identity());
        stage_render(s);
        uint32_t partial = 0;
        FOR_EACH_PIXEL(s, x, y) {
            double surely = 0, perhaps = 0;
            for (size_t j = 0; j < 4; j++) {
                double deepest = -INFINITY;
                for (size_t k = 0; k < TRIANGLES; k++)
                    deepest = fmax(deepest, depth_inside(&positions[9 * k], (x + sixteenths[j][0] / 16) / 32 - 1,
                                                         1 - (y + sixteenths[j][1] / 16) / 32));
                surely += deepest > 0.01 ? 0.25 : 0;
                perhaps += deepest > -0.01 ? 0.25 : 0;
            }
            assert_near(color_at(s, x, y)[3], (surely + perhaps) / 2, (perhaps - surely) / 2 + 1e-6);
            partial += surely > 0 && perhaps < 1;
        }
        assert_true(partial > 500);
    }
}

// Rounding decides between these tilted squares in one plane, and must do so alike beside other samples.
static void ids_do_not_depend_on_the_number_of_samples(void **state) {
    stage *s = stage_begin(state);
    uint32_t mesh = add_square_mesh(s, unlit(1, 1, 1));
    for (int i = 0; i < 20; i++)
        model_place(&s->model, mesh, model_transform((vec3d){0}, 0.9 - 0.043 * i, (vec3d){1, 2, 0.3}, 0.7));
    stage_use_perspective(s, (vec3d){0.1, 0.2, 3}, (vec3d){0}, 40);
    stage_render(s);
    const tuff_output *ids = &s->result.aovs[TUFF_AOV_INSTANCE];
    const void *alone = stage_keep(s, ids);
    s->request.samples = 4;
    stage_render_again(s);
    assert_true(id_at(s, TUFF_AOV_INSTANCE, 32, 32) > 0);
    assert_memory_equal(ids->image.pixels, alone, stage_output_size(s, ids));
}

static void layers_that_cross_inside_a_pixel_are_in_both_orders(void **state) {
    stage *s = stage_begin(state);
    vec3d crossing = {x_of_pixel(32), 0, 0};
    model_place(&s->model, add_square_mesh(s, blended(1, 0, 0, 0.5f)),
                model_transform(crossing, 2, (vec3d){0, 1, 0}, 0.3));
    add_square(s, blended(0, 1, 0, 0.5f), crossing, 2);
    s->request.samples = 4;
    stage_render(s);
    assert_values(color_at(s, 31, 10), 1e-6, 0.5, 0.25, 0, 0.75);
    assert_values(color_at(s, 32, 10), 1e-6, 0.375, 0.375, 0, 0.75);
    assert_values(color_at(s, 33, 10), 1e-6, 0.25, 0.5, 0, 0.75);
}

// Each edge halves a pixel. The first is behind the layer and the second before it.
static void opaque_edges_keep_their_place_under_and_over_a_layer(void **state) {
    stage *s = stage_begin(state);
    add_square(s, blended(0, 1, 0, 0.5f), (vec3d){0}, 2);
    add_sheet_from(s, unlit(1, 0, 0), x_of_pixel(20), -0.5);
    add_sheet_from(s, unlit(0, 0, 1), x_of_pixel(43), 0.5);
    s->request.samples = 4;
    stage_render(s);
    assert_values(color_at(s, 20, 10), 1e-6, 0.25, 0.5, 0, 0.75);
    assert_values(color_at(s, 43, 10), 1e-6, 0.25, 0.25, 0.5, 1);
    assert_values(color_at(s, 44, 10), 1e-6, 0, 0, 1, 1);
}

// Clear glass that neither reflects nor bends. It must not show the bar before it a second time.
static void an_edge_before_thick_glass_keeps_its_width(void **state) {
    stage *s = stage_begin(state);
    tuff_material glass = model_plastic(NULL, 1, 1, 1, 0);
    glass.transmission = glass.ior = 1;
    glass.thickness = 0.1f;
    add_square(s, glass, (vec3d){0}, 2);
    add_square(s, unlit(0, 1, 0), (vec3d){0, 0, -1}, 2);
    add_sheet_from(s, unlit(1, 0, 0), x_of_pixel(43), 0.5);
    s->request.samples = 4;
    stage_render(s);
    assert_values(color_at(s, 42, 10), 0.002, 0, 1, 0, 1);
    assert_values(color_at(s, 43, 10), 0.002, 0.5, 0.5, 0, 1);
}

// Column x has x + 1 layers, up to all of them, and they arrive in no order.
static void neighbours_may_have_any_number_of_layers(void **state) {
    enum { LAYERS = 23 };
    stage *s = stage_begin(state);
    uint32_t at_depth[LAYERS];
    for (uint32_t i = 0; i < LAYERS; i++) {
        uint32_t depth = (i * i * i * 5 + 3) % LAYERS; // cubing permutes the integers modulo 23
        at_depth[depth] = i;
        add_sheet_from(s, blended((float)i / LAYERS, (float)(i % 2), 0, 0.3f), x_of_odd_pixel(i) - 1.0 / 64,
                       -0.01 * depth);
    }
    s->request.width = ODD_WIDTH;
    static const uint32_t sample_counts[] = {1, 3, 4};
    for (size_t i = 0; i < TUFF_COUNT(sample_counts); i++) {
        s->request.samples = sample_counts[i];
        stage_render(s);
        FOR_EACH_PIXEL(s, x, y) {
            double red = 0, green = 0, passed = 1;
            for (size_t depth = 0; depth < LAYERS; depth++) {
                if (at_depth[depth] > x) continue;
                red += 0.3 * passed * at_depth[depth] / LAYERS;
                green += 0.3 * passed * (at_depth[depth] % 2);
                passed *= 0.7;
            }
            assert_values(color_at(s, x, y), 1e-5, red, green, 0, 1 - passed);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_DEFAULT_PATH(a_gradient_is_exact_across_edges),
        ON_PATH(a_gradient_is_exact_across_edges, mesh),
        ON_DEFAULT_PATH(triangles_of_any_size_cover_the_standard_samples),
        ON_PATH(triangles_of_any_size_cover_the_standard_samples, hybrid),
        ON_DEFAULT_PATH(ids_do_not_depend_on_the_number_of_samples),
        ON_EVERY_PATH(layers_that_cross_inside_a_pixel_are_in_both_orders),
        ON_EVERY_PATH(opaque_edges_keep_their_place_under_and_over_a_layer),
        ON_BOTH_MODES(an_edge_before_thick_glass_keeps_its_width),
        ON_EVERY_PATH(neighbours_may_have_any_number_of_layers),
    };
    return RUN_STAGE_TESTS(tests);
}
