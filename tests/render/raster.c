// Which samples a shape covers, and at what depth.
#include "render/stage.h"

// A jittered grid, far wider than any view, at random depths from 1 to 2 in front of an eye at the origin.
static void add_random_sheet(stage *s, tuff_material material, uint32_t cells, double half_width) {
    size_t side = cells + 1;
    float *positions = model_alloc(&s->model, side * side, 3 * sizeof(float));
    uint32_t *indices = model_alloc(&s->model, (size_t)cells * cells, 6 * sizeof(uint32_t)), count = 0;
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            vec3d ray = {(2 * (x + 0.4 * model_random(&s->model)) / cells - 1) * half_width,
                         (2 * (y + 0.4 * model_random(&s->model)) / cells - 1) * half_width, -1};
            vec3d_store_floats(&positions[3 * (y * side + x)], vec3d_scale(ray, 1 + model_random(&s->model)));
            if (x == cells || y == cells) continue;
            uint32_t a = y * (cells + 1) + x, b = a + 1, c = a + cells + 2, d = c - 1;
            const uint32_t splits[2][6] = {{a, b, c, a, c, d}, {a, b, d, b, c, d}};
            memcpy(&indices[count], splits[model_random(&s->model) < 0.5], sizeof splits[0]);
            count += 6;
        }
    }
    tuff_primitive sheet = {.material = model_add_material(&s->model, &material),
                            .vertex_count = (uint32_t)(side * side),
                            .index_count = count,
                            .indices = indices,
                            .positions = positions};
    model_place(&s->model, model_add_mesh(&s->model, &sheet), mat4d_identity());
}

// A half-transparent sheet shows a hole as alpha 0 and an overlap as 0.75.
static void shared_edges_have_neither_holes_nor_overlaps(void **state) {
    const struct {
        uint32_t cells;
        double half_width;
    } sheets[] = {{5, 40}, {40, 30}, {6, 2}, {24, 1.2}, {90, 1.1}, {400, 1.1}};
    for (size_t i = 0; i < TUFF_COUNT(sheets); i++) {
        stage *s = stage_begin(state);
        s->model.random += i;
        add_random_sheet(s, blended(1, 1, 1, 0.5f), sheets[i].cells, sheets[i].half_width);
        stage_use_perspective(s, (vec3d){0}, (vec3d){0, 0, -1}, 70);
        s->request.width = 203;
        s->request.height = 157;
        stage_render(s);
        FOR_EACH_PIXEL(s, x, y) {
            assert_near(color_at(s, x, y)[3], 0.5, 1e-6);
            assert_int_equal(id_at(s, TUFF_AOV_INSTANCE, x, y), 1);
        }
        assert_int_equal(stage_end(state), 0);
    }
}

static void samples_on_an_edge_belong_to_top_and_left(void **state) {
    stage *s = stage_begin(state);
    // The sides pass through the centres of columns and rows 8 and 12, then 20 and 60.
    add_square(s, unlit(1, 1, 1), (vec3d){x_of_pixel(10), y_of_pixel(10), 0}, 2.0 / 32);
    add_square(s, unlit(1, 1, 1), (vec3d){x_of_pixel(40), y_of_pixel(40), 0}, 20.0 / 32);
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) {
        uint32_t low = TUFF_MIN(x, y), high = TUFF_MAX(x, y);
        assert_int_equal(id_at(s, TUFF_AOV_INSTANCE, x, y), low >= 8 && high < 12 ? 1 : low >= 20 && high < 60 ? 2 : 0);
    }
}

// The depth at which a ray from the origin meets a triangle, and how far inside its edges, as a share of its size.
static double cast_ray(vec3d ray, const float *corners, double *depth) {
    vec3d a = vec3d_load_floats(corners), b = vec3d_load_floats(corners + 3), c = vec3d_load_floats(corners + 6);
    vec3d volumes = {vec3d_dot(ray, vec3d_cross(b, c)), vec3d_dot(ray, vec3d_cross(c, a)),
                     vec3d_dot(ray, vec3d_cross(a, b))};
    double total = volumes.x + volumes.y + volumes.z;
    *depth = vec3d_dot(a, vec3d_cross(b, c)) / total;
    return *depth > 0 ? fmin(fmin(volumes.x / total, volumes.y / total), volumes.z / total) : -1;
}

// Many of these triangles pass behind the eye.
static void random_triangles_match_a_ray_caster(void **state) {
    enum { COUNT = 60, SIDE = 96 };
    stage *s = stage_begin(state);
    float *corners = model_alloc(&s->model, COUNT, 9 * sizeof(float));
    tuff_material material = unlit(1, 1, 1);
    material.double_sided = true;
    for (size_t i = 0; i < COUNT; i++) {
        double center[3] = {6 * model_random(&s->model) - 3, 6 * model_random(&s->model) - 3,
                            -4 * model_random(&s->model)};
        for (size_t k = 0; k < 9; k++)
            corners[9 * i + k] = (float)(center[k % 3] + (model_random(&s->model) - 0.5) * (i % 3 ? 1 : 5));
        add_elements(s, material, TUFF_SHAPE_TRIANGLES, &corners[9 * i], 3);
    }
    stage_use_perspective(s, (vec3d){0}, (vec3d){0, 0, -1}, 90);
    s->request.width = s->request.height = SIDE;
    stage_render(s);

    uint32_t compared = 0;
    FOR_EACH_PIXEL(s, x, y) {
        vec3d ray = {2 * (x + 0.5) / SIDE - 1, 1 - 2 * (y + 0.5) / SIDE, -1};
        double nearest = INFINITY;
        uint32_t id = 0;
        bool is_close_call = false;
        for (uint32_t i = 0; i < COUNT; i++) {
            double depth, inside = cast_ray(ray, &corners[9 * (size_t)i], &depth);
            is_close_call |= fabs(inside) < 0.005 || (inside > 0 && fabs(depth / nearest - 1) < 0.002);
            if (inside <= 0 || depth >= nearest) continue;
            nearest = depth;
            id = i + 1;
        }
        if (is_close_call) continue;
        compared += id != 0;
        assert_int_equal(id_at(s, TUFF_AOV_INSTANCE, x, y), id);
        assert_near(*aov_at(s, TUFF_AOV_DEPTH, x, y), id ? nearest : 0, id ? 1e-4 * nearest : 0);
        if (id) assert_values(aov_at(s, TUFF_AOV_POSITION, x, y), 2e-3, ray.x * nearest, ray.y * nearest, -nearest);
    }
    assert_true(compared > SIDE * SIDE / 4);
}

static void a_floor_reaches_from_behind_the_eye_to_the_horizon(void **state) {
    for (int power = 2; power <= 5; power++) {
        stage *s = stage_begin(state);
        mat4d flat = model_transform((vec3d){0}, pow(10, power), (vec3d){1, 0, 0}, -TUFF_PI / 2);
        model_place(&s->model, add_square_mesh(s, unlit(1, 0, 0)), flat);
        stage_use_perspective(s, (vec3d){0, 1, 0}, (vec3d){0, 1, -1}, 90);
        stage_render(s);
        FOR_EACH_PIXEL(s, x, y) {
            assert_near(color_at(s, x, y)[0], y >= 32, 0);
            assert_near(*aov_at(s, TUFF_AOV_DEPTH, x, y) * -y_of_pixel(y), y >= 32, 1e-3);
        }
        assert_int_equal(stage_end(state), 0);
    }
}

static void nothing_is_clipped_beyond_a_millionth_of_the_scene(void **state) {
    stage *s = stage_begin(state);
    add_square(s, unlit(1, 0, 0), (vec3d){0, 0, -1000}, 1);
    add_square(s, unlit(0, 1, 0), (vec3d){0, 0, -0.0011}, 0.0003);
    stage_use_perspective(s, (vec3d){0}, (vec3d){0, 0, -1}, 90);
    stage_render(s);
    assert_values(color_at(s, 32, 32), 0, 0, 1, 0, 1);
    assert_near(*aov_at(s, TUFF_AOV_DEPTH, 32, 32), 0.0011, 1e-7);
}

static void an_orthographic_view_starts_at_the_eye(void **state) {
    stage *s = stage_begin(state);
    // Its left half is behind the eye.
    model_place(&s->model, add_square_mesh(s, unlit(1, 1, 1)),
                model_transform((vec3d){0, 0, 1}, 2, (vec3d){0, 1, 0}, TUFF_PI / 4));
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) {
        assert_near(color_at(s, x, y)[3], x >= 32, 0);
        assert_near(*aov_at(s, TUFF_AOV_DEPTH, x, y), fmax(x_of_pixel(x), 0), 1e-5);
    }
}

static void a_far_object_costs_near_ones_no_depth_precision(void **state) {
    stage *s = stage_begin(state);
    add_square(s, unlit(0, 1, 0), (vec3d){0}, 2);
    add_square(s, unlit(1, 0, 0), (vec3d){0, 0, -1e-4}, 2);
    add_square(s, unlit(0, 0, 1), (vec3d){0, 0, -3e5}, 2);
    stage_render(s);
    assert_values(color_at(s, 32, 32), 0, 0, 1, 0, 1);
}

// The square ends in the outer quarter of a pixel, whose centre lies where the texture would repeat.
static void a_texture_does_not_wrap_at_a_silhouette(void **state) {
    stage *s = stage_begin(state);
    tuff_material halves = unlit(1, 1, 1);
    halves.maps[TUFF_MAP_BASE_COLOR] = add_map(s, 2, 1, (const uint8_t[]){255, 0, 0, 255, 0, 255, 0, 255});
    add_square(s, halves, (vec3d){0}, 16.25 / 32);
    s->request.samples = 4;
    stage_render(s);
    assert_values(color_at(s, 15, 32), 1e-6, 0.25, 0, 0, 0.25);
    assert_values(color_at(s, 48, 32), 1e-6, 0, 0.25, 0, 0.25);
}

static void the_later_instance_wins_a_tie(void **state) {
    stage *s = stage_begin(state);
    for (int i = 0; i < 3; i++) add_square(s, unlit((float)i, 0, 0), (vec3d){0}, 1);
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) {
        assert_int_equal(id_at(s, TUFF_AOV_INSTANCE, x, y), 3);
        assert_near(color_at(s, x, y)[0], 2, 0);
    }
}

// The colour and the AOVs must agree on which it is.
static void the_same_triangle_of_a_mesh_wins_a_tie_everywhere(void **state) {
    static const float corners[] = {-1, -1, 0, 1, -1, 0, 0, 1, 0, -1, -1, 0, 1, -1, 0, 0, 1, 0};
    static const float colors[] = {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1};
    stage *s = stage_begin(state);
    add_elements(s, unlit(1, 1, 1), TUFF_SHAPE_TRIANGLES, corners, 6);
    ((tuff_primitive *)s->model.scene.meshes[0].primitives)->colors = colors;
    stage_render(s);
    const float *albedo = aov_at(s, TUFF_AOV_ALBEDO, 32, 32);
    assert_values(color_at(s, 32, 32), 1e-6, albedo[0], 1 - albedo[0], 0, 1);
}

static void only_fronts_show_unless_double_sided(void **state) {
    stage *s = stage_begin(state);
    tuff_material both = unlit(1, 1, 1);
    both.double_sided = true;
    add_square(s, unlit(1, 1, 1), (vec3d){-0.5, 0.5, 0}, 0.4)->transform[0] *= -1; // mirrored, and still facing +Z
    add_square(s, unlit(1, 1, 1), (vec3d){0.5, 0.5, 0}, 0.4)->transform[10] *= -1; // mirrored to face away
    add_square(s, both, (vec3d){-0.5, -0.5, 0}, 0.4)->transform[10] *= -1;
    model_place(&s->model, 0, model_transform((vec3d){0.5, -0.5, 0}, 0.4, (vec3d){0, 1, 0}, TUFF_PI));
    stage_render(s);
    assert_values(color_at(s, 16, 16), 0, 1, 1, 1, 1);
    assert_values(aov_at(s, TUFF_AOV_NORMAL, 16, 16), 1e-5, 0, 0, 1);
    assert_values(color_at(s, 48, 16), 0, 0, 0, 0, 0);
    assert_values(color_at(s, 16, 48), 0, 1, 1, 1, 1);
    assert_values(aov_at(s, TUFF_AOV_NORMAL, 16, 48), 1e-5, 0, 0, 1);
    assert_values(color_at(s, 48, 48), 0, 0, 0, 0, 0);
}

static void a_mask_cuts_colour_and_depth_at_its_cutoff(void **state) {
    stage *s = stage_begin(state);
    tuff_material masked = unlit(1, 0, 0);
    masked.alpha_mode = TUFF_ALPHA_MASK;
    masked.alpha_cutoff = 0.25f;
    masked.maps[TUFF_MAP_BASE_COLOR] = add_map(s, 2, 1, (const uint8_t[]){255, 255, 255, 70, 255, 255, 255, 60});
    add_square(s, masked, (vec3d){0}, 1);
    add_square(s, unlit(0, 0, 1), (vec3d){0, 0, -1}, 1);
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) {
        assert_values(color_at(s, x, y), 1e-6, x < 32, 0, x >= 32, 1);
        assert_near(*aov_at(s, TUFF_AOV_DEPTH, x, y), x < 32 ? 1 : 2, 1e-6);
        assert_int_equal(id_at(s, TUFF_AOV_MATERIAL, x, y), x < 32 ? 1 : 2);
    }
}

static void any_number_of_samples_measures_coverage(void **state) {
    stage *s = stage_begin(state);
    // The square ends 0.3 into column 40 and 0.7 into row 40.
    add_square(s, unlit(1, 1, 1), (vec3d){8.3 / 32 - 2, 2 - 8.7 / 32, 0}, 2);
    const uint32_t counts[] = {1, 2, 3, 4, 7, 10, 50, 300};
    for (size_t i = 0; i < TUFF_COUNT(counts); i++) {
        s->request.samples = counts[i];
        stage_render(s);
        double tolerance = 0.5 / counts[i] + 1.0 / 256;
        assert_near(color_at(s, 40, 10)[3], 0.3, tolerance);
        assert_near(color_at(s, 10, 40)[3], 0.7, tolerance);
        assert_near(color_at(s, 40, 40)[3], 0.21, 4 * tolerance);
        assert_values(color_at(s, 39, 39), 1e-6, 1, 1, 1, 1);
        assert_near(color_at(s, 41, 10)[3] + color_at(s, 10, 41)[3], 0, 0);
        assert_int_equal(id_at(s, TUFF_AOV_INSTANCE, 40, 10), 0);
        assert_int_equal(id_at(s, TUFF_AOV_INSTANCE, 10, 40), 1);
    }
}

static void lines_and_points_are_one_pixel_wide(void **state) {
    stage *s = stage_begin(state);
    const float row = (float)y_of_pixel(10), column = (float)x_of_pixel(50);
    const float lines[] = {-9, row, 0, 9, row, 0, column, 0, 0, column, -9, 0}, point[] = {-0.51f, -0.51f, 0.5f};
    add_elements(s, lambertian(0.5f), TUFF_SHAPE_LINES, lines, 4);
    add_elements(s, unlit(0, 1, 0), TUFF_SHAPE_POINTS, point, 1);
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) {
        if (x == 50 && (y == 31 || y == 32)) continue; // Vulkan leaves a line's end open to a pixel
        assert_int_equal(id_at(s, TUFF_AOV_INSTANCE, x, y), y == 10 || (x == 50 && y > 32) ? 1
                                                            : x == 15 && y == 48           ? 2
                                                                                           : 0);
    }
    assert_values(color_at(s, 20, 10), 1e-6, 0.5, 0.5, 0.5, 1); // without normals, a line is unlit
    assert_values(color_at(s, 15, 48), 1e-6, 0, 1, 0, 1);
    assert_near(*aov_at(s, TUFF_AOV_DEPTH, 15, 48), 0.5, 1e-6);
}

// Each sliver is too long for one thread's share, and they are more than the queue of large triangles holds.
static void a_full_queue_drops_nothing(void **state) {
    enum { WIDTH = 1100, STRIPS = 1000, BANDS = 40, LAYERS = 27 };
    stage *s = stage_begin(state);
    float *corners = model_alloc(&s->model, STRIPS, 9 * sizeof(float));
    for (size_t i = 0; i < STRIPS; i++) {
        float x = (float)i;
        memcpy(&corners[9 * i], (const float[]){x, 0, 0, x + 1, 0, 0, x + 0.5f, 18, 0}, 9 * sizeof(float));
    }
    add_elements(s, blended(1, 1, 1, 0.05f), TUFF_SHAPE_TRIANGLES, corners, 3 * STRIPS)->hidden = true;
    for (int layer = 0; layer < LAYERS; layer++)
        for (int band = 0; band < BANDS; band++)
            model_place(&s->model, 0, model_move((vec3d){0, 20 * band, -layer}, 1));
    s->camera = (tuff_camera){
        .eye = {550, 400, 1}, .target = {550, 400, 0}, .projection = TUFF_PROJECTION_ORTHOGRAPHIC, .height = 800};
    s->request =
        (tuff_request){&s->camera, .width = WIDTH, .height = 800, .samples = 1, .color_format = TUFF_COLOR_LINEAR32};
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y)
    assert_near(color_at(s, x, y)[3], x < STRIPS && (799 - y) % 20 < 18 ? 1 - pow(0.95, LAYERS) : 0, 1e-3);

    // At four samples, all but the last layer are pressed into one column, and only fill the queue.
    s->model.scene.materials[0] = unlit(1, 1, 1);
    for (size_t i = 1; i <= (size_t)(LAYERS - 1) * BANDS; i++) {
        s->model.scene.instances[i].transform[0] = 0.0005;
        s->model.scene.instances[i].transform[12] = STRIPS + 50.25;
    }
    s->request.samples = 4;
    s->request.no_culling = true;
    stage_render(s);
    // A sliver narrows to its tip, so it covers the samples near its middle for 13.5 pixels, and the others for 4.5.
    for (uint32_t band = 0; band < BANDS; band++)
        for (uint32_t x = 0; x < STRIPS; x++)
            assert_values(((const float[]){color_at(s, x, 797 - 20 * band)[3], color_at(s, x, 790 - 20 * band)[3],
                                           color_at(s, x, 783 - 20 * band)[3]}),
                          1e-6, 1, 0.5, 0);
}

// The same sphere and view, at every size and distance from the origin.
// Each square is a meshlet, and only the last shows.
static void half_a_million_meshlets_are_drawn_at_once(void **state) {
    stage *s = stage_begin(state);
    uint32_t mesh = add_square_mesh(s, unlit(1, 1, 1));
    for (int i = 0; i < 500000; i++) model_place(&s->model, mesh, model_move((vec3d){5, 0, 0}, 0.01));
    model_place(&s->model, mesh, model_move((vec3d){0}, 0.5));
    s->request.no_culling = true;
    stage_render(s);
    assert_near(mean_of_channel(s, 3), 0.25, 0);
}

// The kernels that read fragments last also wipe them, and which those are depends on the request.
static void no_request_leaves_fragments_for_the_next(void **state) {
    static const struct {
        uint32_t samples, width;
        bool has_color, has_depth, has_normals, has_bloom, has_layer;
    } kinds[] = {
        {4, 90, .has_color = true},         {1, 64, .has_color = true},       {1, 40, true, .has_depth = true},
        {1, 64, true, .has_normals = true}, {4, 64, true, .has_depth = true}, {3, 64, true, .has_depth = true},
        {1, 64, .has_depth = true},         {4, 64, true, .has_bloom = true}, {4, 64, true, true, .has_layer = true}};
    stage *s = stage_begin(state);
    add_square(s, unlit(1, 1, 1), (vec3d){0, 0, 0.5}, 3);
    add_square(s, blended(1, 1, 1, 0.5f), (vec3d){0, 0, 0.7}, 3);
    for (size_t i = 0; i < TUFF_COUNT(kinds); i++) {
        s->model.scene.instance_count = kinds[i].has_layer ? 2 : 1;
        s->request =
            (tuff_request){&s->camera,
                           .width = kinds[i].width,
                           .height = 64,
                           .samples = kinds[i].samples,
                           .color_format = kinds[i].has_color ? TUFF_COLOR_LINEAR32 : TUFF_COLOR_NONE,
                           .bloom = kinds[i].has_bloom ? 0.1f : 0,
                           .aovs = {[TUFF_AOV_DEPTH] = kinds[i].has_depth, [TUFF_AOV_NORMAL] = kinds[i].has_normals}};
        stage_render(s);

        // Five slices of nothing, which lie where the last request's did.
        const tuff_camera away = {.eye = {0, 0, 1}, .target = {0, 0, 2}};
        s->request = (tuff_request){&away,
                                    .width = 64,
                                    .height = 64,
                                    .samples = 4,
                                    .color_format = TUFF_COLOR_LINEAR32,
                                    .aovs[TUFF_AOV_DEPTH] = true};
        s->model.scene.instance_count = 1;
        stage_render(s);
        FOR_EACH_PIXEL(s, x, y) assert_true(color_at(s, x, y)[3] == 0 && *aov_at(s, TUFF_AOV_DEPTH, x, y) == 0);
    }
}

static void scale_and_place_change_nothing(void **state) {
    stage *s = stage_begin(state);
    bool is_traced = s->request.mode == TUFF_MODE_HYBRID || s->request.mode == TUFF_MODE_PATH;
    const double scales[] = {1, 1e-6, 1e6, 1, 1e-3, is_traced ? 2e-9 : 1e-16, is_traced ? 1e10 : 1e17};
    const double offsets[] = {0, 0, 0, 6.4e6, 1e9, 0, 0};
    float *expected = NULL;
    add_sphere(s, model_plastic(NULL, 0.8f, 0.5f, 0.2f, 0.4f), (vec3d){0}, 1);
    add_square(s, lambertian(0.6f), (vec3d){0}, 1);
    add_sun(s, (vec3d){1, -1, -1}, 3);
    stage_set_sky(s, 0.3f);
    for (size_t i = 0; i < TUFF_COUNT(scales); i++) {
        vec3d center = {offsets[i], -offsets[i], 2 * offsets[i]};
        for (int k = 0; k < 2; k++) {
            mat4d transform = model_move(vec3d_add(center, (vec3d){0, 0, -k * scales[i]}), scales[i] * (1 + 2 * k));
            memcpy(s->model.scene.instances[k].transform, transform.m, sizeof transform.m);
        }
        stage_use_perspective(s, vec3d_add(center, (vec3d){0, scales[i], 5 * scales[i]}), center, 45);
        stage_render(s);
        if (!expected) expected = stage_keep(s, &s->result.color);
        double difference = 0;
        FOR_EACH_PIXEL(s, x, y) difference += fabsf(color_at(s, x, y)[0] - expected[4 * (size_t)(y * 64 + x)]);
        assert_near(difference / 4096, 0, 0.003);
    }
}

static void a_transform_may_undo_any_size_of_mesh(void **state) {
    stage *s = stage_begin(state);
    const float huge = 0x1p50f, tiny = -0x1p-50f;
    const float corners[2][9] = {{0, 0, 0, huge, 0, 0, huge, huge, 0}, {0, 0, 0, tiny, 0, 0, tiny, tiny, 0}};
    for (size_t i = 0; i < 2; i++) {
        tuff_instance *instance = add_elements(s, unlit(1, 1, 1), TUFF_SHAPE_TRIANGLES, corners[i], 3);
        instance->transform[0] = instance->transform[5] = instance->transform[10] = 1 / fabsf(corners[i][3]);
    }
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) {
        double px = x_of_pixel(x), py = y_of_pixel(y);
        if (fabs(px - py) > 0.01) assert_near(color_at(s, x, y)[3], px * py > 0 && fabs(py) < fabs(px), 0);
    }
}

// Floats a million units out are 1/16 apart, which is enough for these corners but not for sums of them.
static void vertices_far_from_their_origin_stay_exact(void **state) {
    stage *s = stage_begin(state);
    const float far = 1e6f, corners[] = {far - 1, far - 1, far, far + 1, far - 1, far, far - 1, far + 1, far};
    tuff_instance *instance = add_elements(s, unlit(1, 1, 1), TUFF_SHAPE_TRIANGLES, corners, 3);
    instance->transform[0] = instance->transform[5] = instance->transform[10] = 0.7;
    s->camera = (tuff_camera){.eye = {7e5 - 0.01, 7e5, 7e5 + 1},
                              .target = {7e5 - 0.01, 7e5, 7e5},
                              .projection = TUFF_PROJECTION_ORTHOGRAPHIC,
                              .height = 2};
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) {
        double px = x_of_pixel(x) - 0.01, py = y_of_pixel(y);
        assert_near(*aov_at(s, TUFF_AOV_DEPTH, x, y), px > -0.7 && py > -0.7 && px + py < 0, 1e-5);
        assert_near(color_at(s, x, y)[3], px > -0.7 && py > -0.7 && px + py < 0, 0);
    }
}

static void paths_agree_on_what_is_visible(void **state) {
    stage *s = stage_begin(state);
    tuff_material material = lambertian(0.5f);
    tuff_primitive bumpy = model_bumpy_sphere(&s->model, model_add_material(&s->model, &material), 24);
    uint32_t mesh = model_add_mesh(&s->model, &bumpy);
    for (int i = 0; i < 40; i++) {
        vec3d at = {8 * model_random(&s->model) - 4, 6 * model_random(&s->model) - 3, -8 * model_random(&s->model)};
        model_place(&s->model, mesh, model_transform(at, 0.2 + model_random(&s->model), (vec3d){1, 2, 3}, i));
    }
    stage_use_perspective(s, (vec3d){0, 0, 2}, (vec3d){0}, 70);
    s->request.width = 400;
    s->request.height = 300;
    stage_render(s);
    const float *depths = stage_keep(s, &s->result.aovs[TUFF_AOV_DEPTH]);
    s->request.mode = TUFF_MODE_DEFERRED;
    s->request.raster = TUFF_RASTER_COMPUTE;
    stage_render_again(s);
    // Depth comes from the triangle's plane, so equal bits mean the same triangle.
    uint32_t different = 0;
    FOR_EACH_PIXEL(s, x, y) different += *aov_at(s, TUFF_AOV_DEPTH, x, y) != depths[y * 400 + x];
    assert_true(mean_of_channel(s, 3) > 0.3);
    assert_near(different, 0, 400 * 300 * 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_PATH(shared_edges_have_neither_holes_nor_overlaps),
        ON_PATH(half_a_million_meshlets_are_drawn_at_once, mesh),
        ON_DEFAULT_PATH(no_request_leaves_fragments_for_the_next),
        ON_DEFAULT_PATH(samples_on_an_edge_belong_to_top_and_left),
        ON_EVERY_PATH(random_triangles_match_a_ray_caster),
        ON_EVERY_PATH(a_floor_reaches_from_behind_the_eye_to_the_horizon),
        ON_EVERY_PATH(nothing_is_clipped_beyond_a_millionth_of_the_scene),
        ON_ALL_MODES(an_orthographic_view_starts_at_the_eye),
        ON_PATH(an_orthographic_view_starts_at_the_eye, mesh),
        ON_EVERY_PATH(a_far_object_costs_near_ones_no_depth_precision),
        ON_BOTH_MODES(a_texture_does_not_wrap_at_a_silhouette),
        ON_EVERY_PATH(the_later_instance_wins_a_tie),
        ON_PATH(the_later_instance_wins_a_tie, hybrid),
        ON_EVERY_PATH(the_same_triangle_of_a_mesh_wins_a_tie_everywhere),
        ON_ALL_MODES(only_fronts_show_unless_double_sided),
        ON_PATH(only_fronts_show_unless_double_sided, mesh),
        ON_ALL_MODES(a_mask_cuts_colour_and_depth_at_its_cutoff),
        ON_PATH(a_mask_cuts_colour_and_depth_at_its_cutoff, mesh),
        ON_ALL_MODES(any_number_of_samples_measures_coverage),
        ON_PATH(any_number_of_samples_measures_coverage, mesh),
        ON_ALL_MODES(lines_and_points_are_one_pixel_wide),
        ON_PATH(lines_and_points_are_one_pixel_wide, mesh),
        ON_DEFAULT_PATH(a_full_queue_drops_nothing),
        ON_ALL_MODES(scale_and_place_change_nothing),
        ON_ALL_MODES(a_transform_may_undo_any_size_of_mesh),
        ON_ALL_MODES(vertices_far_from_their_origin_stay_exact),
        ON_PATH(paths_agree_on_what_is_visible, mesh),
        ON_PATH(paths_agree_on_what_is_visible, forward),
    };
    return RUN_STAGE_TESTS(tests);
}
