// Culling saves work and never changes a pixel.
#include "render/stage.h"

static vec3d random_point(stage *s, double reach) {
    return vec3d_scale(
        (vec3d){model_random(&s->model) - 0.5, model_random(&s->model) - 0.5, model_random(&s->model) - 0.5},
        2 * reach);
}

// Occlusion culling starts at a number of meshlets that depends on the kind of device.
static uint32_t sphere_count(const stage *s) {
    return tuff_device_info(s->device)->kind == TUFF_ADAPTER_CPU ? 90 : 2700;
}

// Closed and open meshes, stretched, sheared and mirrored, some with holes cut in them.
static void add_crowd(stage *s) {
    tuff_material solid = lambertian(0.7f), holed = lambertian(0.4f);
    holed.alpha_mode = TUFF_ALPHA_MASK;
    holed.double_sided = true;
    holed.maps[TUFF_MAP_BASE_COLOR] = add_map(s, 2, 1, (const uint8_t[]){255, 0, 0, 255, 0, 0, 0, 0});
    tuff_primitive closed = model_bumpy_sphere(&s->model, model_add_material(&s->model, &solid), 28), open = closed;
    open.index_count /= 2;
    tuff_primitive cut = model_surface(&s->model, model_add_material(&s->model, &holed), 64, 32, model_sphere, NULL);
    const uint32_t meshes[] = {model_add_mesh(&s->model, &closed), model_add_mesh(&s->model, &open), 0,
                               model_add_mesh(&s->model, &cut)};
    double size = 5 / cbrt(sphere_count(s));
    for (uint32_t i = 0; i < sphere_count(s); i++) {
        vec3d at = random_point(s, 4), axis = random_point(s, 1);
        tuff_instance *instance = model_place(&s->model, meshes[i % 4], model_transform(at, size, axis, i));
        for (int k = 0; k < 3 && i % 3 == 0; k++)
            instance->transform[k] = -1.7 * instance->transform[k] + 0.4 * instance->transform[4 + k];
    }
}

static void culling_changes_no_pixel_as_the_camera_moves(void **state) {
    stage *s = stage_begin(state);
    add_crowd(s);
    add_sun(s, (vec3d){1, -2, -1}, 3);
    stage_set_sky(s, 0.2f);
    s->request.width = 173;
    s->request.height = 121;
    assert_ok(tuff_renderer_set_scene(s->renderer, &s->model.scene));
    // Only the compute rasteriser culls for several samples at once.
    for (int turn = 0; turn < 12; turn += s->request.raster == TUFF_RASTER_MESH ? 2 : 1) {
        int step = turn / 2;
        s->request.samples = turn % 2 ? 4 : 1;
        // From far outside to the middle of the crowd.
        stage_use_perspective(s, vec3d_scale((vec3d){cos(step), 0.4, sin(step)}, 40 / pow(2.2, step)),
                              random_point(s, 1), 20 + 14 * step);
        if (step == 2) {
            s->camera.projection = TUFF_PROJECTION_ORTHOGRAPHIC;
            s->camera.height = 7;
        }
        s->request.no_shadows = step != 1;
        s->request.no_culling = true;
        stage_render_again(s);
        double all = (double)s->result.meshlets_drawn;
        const void *colors = stage_keep(s, &s->result.color), *depths = stage_keep(s, &s->result.aovs[TUFF_AOV_DEPTH]);
        s->request.no_culling = false;
        stage_render_again(s);
        assert_true(mean_of_channel(s, 3) > 0.2);
        assert_true((double)s->result.meshlets_drawn < all);
        assert_memory_equal(s->result.color.image.pixels, colors, stage_output_size(s, &s->result.color));
        assert_memory_equal(aov_at(s, TUFF_AOV_DEPTH, 0, 0), depths,
                            stage_output_size(s, &s->result.aovs[TUFF_AOV_DEPTH]));
    }
}

static void each_kind_of_culling_removes_meshlets(void **state) {
    stage *s = stage_begin(state);
    add_crowd(s);
    s->request.width = s->request.height = 256;
    stage_use_perspective(s, (vec3d){0, 0, 30}, (vec3d){0}, 30);
    tuff_instance *wall = add_square(s, lambertian(1), (vec3d){0, 0, 15}, 10);
    wall->hidden = true;
    s->request.no_culling = true;
    stage_render(s);
    double all = (double)s->result.meshlets_drawn;
    s->request.no_culling = false;

    // Only the nearest part is drawn before the wall can hide anything.
    wall->hidden = false;
    stage_render(s);
    if (tuff_device_info(s->device)->features & TUFF_FEATURE_MIN_MAX_SAMPLERS)
        assert_true((double)s->result.meshlets_drawn < 0.2 * all);

    s->camera.target[2] = 60;
    stage_render_again(s);
    assert_int_equal(s->result.meshlets_drawn, 0);

    // One sphere is too little for occlusion culling. Half of it faces away, and cones find most of that.
    s->model.scene.instance_count = 0;
    add_sphere(s, lambertian(1), (vec3d){0}, 5);
    s->camera.target[2] = 0;
    stage_render(s);
    double facing = (double)s->result.meshlets_drawn;
    s->request.no_culling = true;
    stage_render_again(s);
    assert_true(facing < 0.75 * (double)s->result.meshlets_drawn);
}

static const void *download(stage *s, const tuff_output *output) {
    void *pixels = model_alloc(&s->model, stage_output_size(s, output), 1);
    assert_ok(tuff_download(s->device, pixels, output->gpu, stage_output_size(s, output)));
    return pixels;
}

// Small and large triangles that leave most of a view empty, and a pane of rough glass before some of them.
static tuff_instance *add_sparse_scene(stage *s) {
    tuff_material clay = lambertian(0.7f), glass = lambertian(1);
    clay.double_sided = glass.double_sided = true;
    glass.transmission = 1;
    glass.roughness = 0.3f;
    for (size_t i = 0; i < 12; i++) {
        vec3d at = random_point(s, 1.5);
        double size = i < 3 ? 0.4 : 0.04;
        add_square(s, clay, at, size);
        add_square(s, clay, vec3d_add(at, (vec3d){size, 0, size / 2}), size / 2);
    }
    return add_square(s, glass, (vec3d){0.5, 0.5, 1}, 0.6);
}

// Each frame is drawn over what another left. A GPU lists tiles only in a large batch that stays in its memory.
static void skipping_the_background_changes_no_pixel(void **state) {
    stage *s = stage_begin(state);
    tuff_instance *pane = add_sparse_scene(s);
    stage_set_sky(s, 1);
    tuff_request *r = &s->request;
    r->width = 301;
    r->height = 203;
    r->view_count = tuff_device_info(s->device)->kind == TUFF_ADAPTER_CPU ? 2 : 72;
    r->keep_on_gpu = true;
    r->no_ambient_occlusion = false;
    for (tuff_aov aov = 0; aov < TUFF_AOV_COUNT; aov++) r->aovs[aov] = aov == TUFF_AOV_DEPTH;
    tuff_camera *cameras = model_alloc(&s->model, r->view_count, sizeof *cameras);
    r->cameras = cameras;
    for (uint32_t turn = 0; turn < 12; turn++) {
        pane->hidden = turn % 2;
        r->samples = (const uint32_t[]){1, 4, 3}[turn % 3];
        r->background = turn < 6 ? TUFF_BACKGROUND_COLOR : turn < 10 ? 0 : TUFF_BACKGROUND_ENVIRONMENT;
        r->background_color[1] = turn < 6 ? 128 : 0;
        for (uint32_t i = 0; i < r->view_count; i++) {
            cameras[i] = (tuff_camera){.fov = 40};
            vec3d_store(cameras[i].eye, vec3d_add(random_point(s, 2), (vec3d){0, 0, 6}));
        }
        r->no_culling = false;
        stage_render(s);
        const void *colors = download(s, &s->result.color);
        const float *depths = download(s, &s->result.aovs[TUFF_AOV_DEPTH]);
        size_t pixels = (size_t)r->view_count * r->width * r->height, shown = 0;
        for (size_t i = 0; i < pixels; i++) shown += depths[i] > 0;
        assert_true(shown > pixels / 100 && shown < pixels / 3);
        r->no_culling = true;
        stage_render_again(s);
        assert_memory_equal(download(s, &s->result.color), colors, stage_output_size(s, &s->result.color));
        assert_memory_equal(download(s, &s->result.aovs[TUFF_AOV_DEPTH]), depths, pixels * sizeof *depths);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_PATH(culling_changes_no_pixel_as_the_camera_moves, compute),
        ON_PATH(culling_changes_no_pixel_as_the_camera_moves, mesh),
        ON_DEFAULT_PATH(each_kind_of_culling_removes_meshlets),
        ON_DEFAULT_PATH(skipping_the_background_changes_no_pixel),
    };
    return RUN_STAGE_TESTS(tests);
}
