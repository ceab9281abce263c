// Distorted and fisheye lenses, against the CPU's camera.
#include "render/stage.h"

static const tuff_camera lenses[] = {
    {.fov = 70, .lens = TUFF_LENS_DISTORTED, .distortion = {-0.2, 0.05, 0.01, -0.02, 0.01}},
    {.projection = TUFF_PROJECTION_INTRINSICS,
     .fx = 40,
     .fy = 50,
     .cx = 25,
     .cy = 36,
     .lens = TUFF_LENS_DISTORTED,
     .distortion = {0.3}},
    {.fov = 120, .lens = TUFF_LENS_FISHEYE, .distortion = {0.05, -0.01, 0.002, 0}},
    {.fov = 230, .lens = TUFF_LENS_FISHEYE},
    {.fov = 350, .lens = TUFF_LENS_FISHEYE},
};

static void use_lens(stage *s, size_t index) {
    s->camera = lenses[index];
    vec3d_store(s->camera.eye, (vec3d){0.3, -0.2, 0.1});
    vec3d_store(s->camera.target, (vec3d){1, 0.3, -1});
}

// The inside of the cube from -1 to 1, with each face cut into `cuts` x `cuts` squares.
static void add_room(stage *s, tuff_material material, uint32_t cuts) {
    static const vec3d axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    tuff_primitive wall =
        model_surface(&s->model, model_add_material(&s->model, &material), cuts, cuts, model_square, NULL);
    uint32_t mesh = model_add_mesh(&s->model, &wall);
    for (size_t i = 0; i < 6; i++) {
        double side = i < 3 ? 1 : -1;
        vec3d inward = vec3d_scale(axes[i % 3], side);
        model_place(&s->model, mesh,
                    mat4d_from_columns(vec3d_scale(axes[(i + 1) % 3], side), axes[(i + 2) % 3], inward,
                                       vec3d_scale(inward, -1)));
    }
}

static double distance_to_wall(vec3d from, vec3d along) {
    return fmin(fmin((copysign(1, along.x) - from.x) / along.x, (copysign(1, along.y) - from.y) / along.y),
                (copysign(1, along.z) - from.z) / along.z);
}

// Half transparent walls show a hole as an alpha of 0, and an overlap as 0.75.
static void every_ray_meets_a_closed_room_once(void **state) {
    stage *s = stage_begin(state);
    // Some rays meet the line between two walls exactly, and Vulkan's rays are watertight only within one mesh.
    s->request.tracer = TUFF_TRACER_COMPUTE;
    for (uint32_t i = 0; i < 4; i++) {
        bool is_blended = i >= 2;
        if (is_blended && s->request.mode == TUFF_MODE_PATH) break;
        s->model.scene.instance_count = 0;
        add_room(s, is_blended ? blended(1, 1, 1, 0.5f) : unlit(1, 1, 1), i % 2 ? 64 : 1);
        assert_ok(tuff_renderer_set_scene(s->renderer, &s->model.scene));
        for (size_t lens = 0; lens < TUFF_COUNT(lenses); lens++) {
            use_lens(s, lens);
            stage_render_again(s);
            vec3d forward = vec3d_normalize(vec3d_sub(vec3d_load(s->camera.target), vec3d_load(s->camera.eye)));
            FOR_EACH_PIXEL(s, x, y) {
                vec3d eye, along;
                ray_at(s, x, y, &eye, &along);
                double alpha = isnan(along.x) ? 0 : is_blended ? 0.5 : 1;
                if (color_at(s, x, y)[3] != alpha)
                    fail_msg("room %u, lens %zu: alpha is %g at %u, %u", i, lens, color_at(s, x, y)[3], x, y);
                if (alpha == 0) continue;
                vec3d step = vec3d_scale(along, distance_to_wall(eye, along)), hit = vec3d_add(eye, step);
                assert_values(aov_at(s, TUFF_AOV_POSITION, x, y), 1e-3, hit.x, hit.y, hit.z);
                assert_near(*aov_at(s, TUFF_AOV_DEPTH, x, y), vec3d_dot(step, forward), 1e-3);
            }
        }
    }
}

static void four_samples_leave_no_cracks(void **state) {
    stage *s = stage_begin(state);
    add_room(s, unlit(1, 1, 1), 7);
    use_lens(s, 2);
    s->request.samples = 4;
    stage_render(s);
    assert_int_equal(s->result.mode, TUFF_MODE_DEFERRED);
    assert_int_equal(s->result.raster, TUFF_RASTER_COMPUTE);
    FOR_EACH_PIXEL(s, x, y) assert_values(color_at(s, x, y), 1e-6, 1, 1, 1, 1);
}

// The light falls off across each pixel, so shading one of its samples instead would give another colour.
static void four_samples_of_one_triangle_are_shaded_at_the_centre(void **state) {
    stage *s = stage_begin(state);
    add_room(s, lambertian(1), 1);
    model_add_light(&s->model, &(tuff_light){.kind = TUFF_LIGHT_POINT, .color = {1, 1, 1}, .intensity = 1});
    s->request.no_shadows = true;
    for (size_t lens = 0; lens < 3; lens++) {
        use_lens(s, lens);
        s->request.samples = 1;
        stage_render(s);
        const float *centres = stage_keep(s, &s->result.color);
        s->request.samples = 4;
        stage_render_again(s);
        uint32_t same = 0;
        FOR_EACH_PIXEL(s, x, y) same += fabsf(color_at(s, x, y)[0] / centres[4 * (size_t)(64 * y + x)] - 1) < 1e-4f;
        assert_true(same > 0.8 * 64 * 64);
    }
}

static void views_keep_their_own_lenses(void **state) {
    stage *s = stage_begin(state);
    add_room(s, unlit(1, 1, 1), 3);
    tuff_camera cameras[6];
    for (size_t i = 0; i < TUFF_COUNT(cameras); i++) {
        use_lens(s, i == 1 ? 2 : 0);
        cameras[i] = s->camera;
        cameras[i].eye[1] += 0.1 * (double)i;
    }
    cameras[3].fov = 71;
    cameras[4].distortion[4] = 0;
    for (s->request.samples = 1; s->request.samples <= 4; s->request.samples += 3) {
        s->request.cameras = cameras;
        s->request.view_count = TUFF_COUNT(cameras);
        stage_render(s);
        const char *together = stage_keep(s, &s->result.aovs[TUFF_AOV_POSITION]);
        s->request.view_count = 1;
        for (size_t i = 0; i < TUFF_COUNT(cameras); i++) {
            s->request.cameras = &cameras[i];
            stage_render_again(s);
            size_t size = stage_output_size(s, &s->result.aovs[TUFF_AOV_POSITION]);
            assert_memory_equal(aov_at(s, TUFF_AOV_POSITION, 0, 0), together + i * size, size);
        }
    }
}

static void lines_bend_and_stay_whole(void **state) {
    static const float ends[] = {-0.4f, 0.5f, -1, 1.6f, 0.6f, -0.1f};
    enum { STEPS = 2000 };
    stage *s = stage_begin(state);
    add_elements(s, unlit(1, 1, 1), TUFF_SHAPE_LINES, ends, 2);
    double (*points)[3] = model_alloc(&s->model, STEPS, sizeof *points);
    double (*curve)[3] = model_alloc(&s->model, STEPS, sizeof *curve);
    for (size_t i = 0; i < STEPS; i++)
        for (size_t k = 0; k < 3; k++) points[i][k] = ends[k] + (ends[3 + k] - ends[k]) * (double)i / (STEPS - 1);
    for (size_t lens = 0; lens < TUFF_COUNT(lenses); lens++) {
        use_lens(s, lens);
        stage_render(s);
        assert_ok(tuff_camera_project(&s->camera, 64, 64, *points, STEPS, *curve));
        bool is_drawn[STEPS] = {0};
        FOR_EACH_PIXEL(s, x, y) {
            double nearest = INFINITY;
            if (color_at(s, x, y)[3] == 0) continue;
            for (size_t i = 0; i < STEPS; i++) {
                double distance = hypot(curve[i][0] - x, curve[i][1] - y);
                nearest = fmin(nearest, distance);
                is_drawn[i] |= distance < 1.25;
            }
            assert_near(nearest, 0, 1);
        }
        for (size_t i = 0; i < STEPS; i++)
            if (fabs(curve[i][0] - 31.5) < 30 && fabs(curve[i][1] - 31.5) < 30 && !is_drawn[i])
                fail_msg("lens %zu leaves a gap at %g, %g", lens, curve[i][0], curve[i][1]);
    }
}

// A lit floor with a shadow has the same colours at the same points, whatever the lens.
static void light_and_shadow_lie_where_they_belong(void **state) {
    stage *s = stage_begin(state);
    add_square(s, lambertian(1), (vec3d){0, 0, -1}, 4);
    add_square(s, lambertian(0), (vec3d){1, 0, 3}, 0.5);
    add_sun(s, (vec3d){0, 0, -1}, (float)TUFF_PI);
    for (size_t lens = 0; lens < TUFF_COUNT(lenses); lens++) {
        use_lens(s, lens);
        stage_render(s);
        uint32_t shadowed = 0;
        FOR_EACH_PIXEL(s, x, y) {
            const float *point = aov_at(s, TUFF_AOV_POSITION, x, y);
            double outside = fmaxf(fabsf(point[0] - 1), fabsf(point[1])) - 0.5;
            if (id_at(s, TUFF_AOV_INSTANCE, x, y) != 1 || fabs(outside) < 0.2) continue;
            assert_near(color_at(s, x, y)[0], outside > 0, 5e-3);
            shadowed += outside < 0;
        }
        assert_true(shadowed > 5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_DEFAULT_PATH(every_ray_meets_a_closed_room_once),
        ON_PATH(every_ray_meets_a_closed_room_once, path),
        ON_EVERY_PATH(four_samples_leave_no_cracks),
        ON_DEFAULT_PATH(four_samples_of_one_triangle_are_shaded_at_the_centre),
        ON_DEFAULT_PATH(views_keep_their_own_lenses),
        ON_DEFAULT_PATH(lines_bend_and_stay_whole),
        ON_DEFAULT_PATH(light_and_shadow_lie_where_they_belong),
        ON_PATH(light_and_shadow_lie_where_they_belong, path),
    };
    return RUN_STAGE_TESTS(tests);
}
