// glTF's materials and maps. Expected values follow the formulas of the specification and its extensions.
#include "render/stage.h"

static tuff_material metal(float gray, float roughness) {
    tuff_material material = model_plastic(NULL, gray, gray, gray, roughness);
    material.metallic = 1;
    return material;
}

// Draws a square of the material, and gives the middle pixel.
static const float *show(stage *s, tuff_material material) {
    s->model.scene.instance_count = s->model.scene.mesh_count = 0;
    add_square(s, material, (vec3d){0}, 2);
    stage_render(s);
    return color_at(s, 32, 32);
}

// Appendix B's specular term without Fresnel, for an eye on the normal and a light `angle` from it.
static double specular_term(double roughness, double angle) {
    double a2 = pow(roughness, 4), cos_l = cos(angle);
    double distribution = a2 / (TUFF_PI * pow(pow(cos(angle / 2), 2) * (a2 - 1) + 1, 2));
    return distribution * 0.5 / (cos_l + sqrt(cos_l * cos_l * (1 - a2) + a2));
}

static void add_sun_at(stage *s, double angle) {
    add_sun(s, (vec3d){-sin(angle), 0, -cos(angle)}, 1);
}

// Smooth surfaces lose next to nothing between microfacets, so the compensation for that stays within the tolerance.
static void metals_and_dielectrics_follow_the_specification(void **state) {
    const double angle = 0.3, specular = specular_term(0.3, angle);
    stage *s = stage_begin(state);
    add_sun_at(s, angle);
    assert_near(*show(s, metal(0.6f, 0.3f)) / (0.6 * specular * cos(angle)), 1, 0.015);

    tuff_material plastic = model_plastic(NULL, 0.5f, 0.5f, 0.5f, 0.3f);
    assert_near(*show(s, plastic) / ((0.96 * 0.5 / TUFF_PI + 0.04 * specular) * cos(angle)), 1, 0.01);

    plastic.ior = 2;
    plastic.specular = 0.5f;
    plastic.specular_color[0] = 0.25f;
    double diffuse = (1 - 0.5 / 9) * 0.5 / TUFF_PI;
    assert_values(show(s, plastic), 0.002, (diffuse + 0.125 / 9 * specular) * cos(angle),
                  (diffuse + 0.5 / 9 * specular) * cos(angle));

    tuff_material old = model_plastic(NULL, 0.5f, 0.5f, 0.5f, 0.3f);
    old.specular_glossiness = true;
    old.specular_color[0] = old.specular_color[1] = old.specular_color[2] = 0.3f;
    assert_near(*show(s, old) / ((0.7 * 0.5 / TUFF_PI + 0.3 * specular) * cos(angle)), 1, 0.015);
}

static void white_materials_vanish_in_a_furnace(void **state) {
    stage *s = stage_begin(state);
    stage_set_sky(s, 1);
    for (int i = 0; i < 16; i++) {
        int column = i % 4, row = i / 4;
        tuff_material material = model_plastic(NULL, 1, 1, 1, (float)column / 3);
        material.metallic = (float)(row % 3) / 2;
        if (row == 3) {
            material.clearcoat = material.anisotropy = 1;
            material.clearcoat_roughness = material.sheen_roughness = 0.4f;
            material.sheen_color[0] = material.sheen_color[1] = material.sheen_color[2] = 1;
        }
        add_sphere(s, material, (vec3d){0.5 * column - 0.75, 0.5 * row - 0.75, 0}, 0.3);
    }
    s->request.background = TUFF_BACKGROUND_ENVIRONMENT;
    stage_render(s);
    FOR_EACH_PIXEL(s, x, y) assert_values(color_at(s, x, y), 0.01, 1, 1, 1, 1);
}

static void clearcoat_reflects_over_a_dimmed_base(void **state) {
    stage *s = stage_begin(state);
    add_sun_at(s, 0.2);
    tuff_material coated = lambertian(0.5f);
    coated.clearcoat = 0.5f;
    coated.clearcoat_roughness = 0.3f;
    coated.emissive[1] = 2;
    double lit = (0.98 * 0.5 / TUFF_PI + 0.02 * specular_term(0.3, 0.2)) * cos(0.2);
    assert_values(show(s, coated), 0.002, lit, lit + 0.98 * 2);
}

static void sheen_follows_its_distribution(void **state) {
    const double angle = 1.2, alpha = 0.49;
    stage *s = stage_begin(state);
    add_sun_at(s, angle);
    tuff_material velvet = lambertian(0);
    velvet.sheen_color[0] = 0.8f;
    velvet.sheen_roughness = 0.7f;
    double distribution = (2 + 1 / alpha) * pow(sin(angle / 2), 1 / alpha) / (2 * TUFF_PI);
    assert_values(show(s, velvet), 1e-4, 0.8 * distribution / 4 * cos(angle), 0);
}

static void anisotropy_stretches_the_highlight_along_its_direction(void **state) {
    const double angle = 0.5, across = 0.04, along = across + (1 - across) * 0.16;
    stage *s = stage_begin(state);
    add_sun_at(s, angle);
    tuff_material brushed = metal(1, 0.2f);
    brushed.anisotropy = 0.4f;
    for (int turned = 0; turned < 2; turned++) {
        brushed.anisotropy_rotation = (float)(turned * TUFF_PI / 2);
        double alpha = turned ? across : along;
        double distribution =
            1 / (TUFF_PI * along * across * pow(pow(sin(angle / 2) / alpha, 2) + pow(cos(angle / 2), 2), 2));
        double visibility = 0.5 / (cos(angle) + hypot(alpha * sin(angle), cos(angle)));
        assert_near(*show(s, brushed) / (distribution * visibility * cos(angle)), 1, 0.05);
    }
}

// A film of index sqrt(1.5) on glass cancels the reflection of green at a quarter wave, and does nothing at a half.
static void a_thin_film_interferes(void **state) {
    stage *s = stage_begin(state);
    stage_set_sky(s, 1);
    tuff_material coated = model_plastic(NULL, 0, 0, 0, 0);
    coated.iridescence = 1;
    coated.iridescence_ior = sqrtf(1.5f);
    coated.iridescence_thickness_max = 545 / coated.iridescence_ior / 4;
    assert_near(show(s, coated)[1], 0, 0.002);
    coated.iridescence_thickness_max *= 2;
    assert_near(show(s, coated)[1], 0.04, 0.003);
}

static void maps_are_decoded_and_use_their_channels(void **state) {
    stage *s = stage_begin(state);
    stage_set_sky(s, 1);
    tuff_material material = lambertian(1);
    tuff_map map = add_map(s, 1, 1, (const uint8_t[]){128, 188, 0, 255});
    material.maps[TUFF_MAP_BASE_COLOR] = map;
    assert_values(show(s, material), 0.002, 0.2159, 0.5029, 0, 1);
    assert_values(aov_at(s, TUFF_AOV_ALBEDO, 32, 32), 0.002, 0.2159, 0.5029, 0);

    // The same image, now as linear data and as colour at once.
    material = lambertian(1);
    material.maps[TUFF_MAP_OCCLUSION] = material.maps[TUFF_MAP_EMISSIVE] = map;
    material.occlusion_strength = 0.5f;
    material.emissive[1] = 2;
    assert_values(show(s, material), 0.004, 0.751, 0.751 + 2 * 0.5029, 0.751);

    tuff_image *wide = model_add_image(&s->model, 2, 1);
    *wide =
        (tuff_image){1, 1, 4, TUFF_PIXEL_U16, memcpy(wide->pixels, (const uint16_t[]){32768, 1000, 65535, 65535}, 8)};
    material = unlit(1, 1, 1);
    material.maps[TUFF_MAP_BASE_COLOR].image = wide;
    assert_values(show(s, material), 1e-4, 0.21405, 1000.0 / 65535 / 12.92, 1);
}

// One image often holds occlusion beside metallic and roughness, and is then read once. Its left half occludes.
static void occlusion_keeps_its_own_coordinates_in_a_shared_image(void **state) {
    stage *s = stage_begin(state);
    stage_set_sky(s, 1);
    tuff_material material = lambertian(1);
    tuff_map map = add_map(s, 2, 1, (const uint8_t[]){0, 255, 0, 255, 255, 255, 0, 255});
    material.maps[TUFF_MAP_OCCLUSION] = material.maps[TUFF_MAP_METALLIC_ROUGHNESS] = map;
    for (int is_mirrored = 0; is_mirrored < 2; is_mirrored++) {
        material.maps[TUFF_MAP_OCCLUSION].transformed = is_mirrored;
        memcpy(material.maps[TUFF_MAP_OCCLUSION].transform, (const float[]){-1, 0, 0, 1, 1, 0}, sizeof map.transform);
        show(s, material);
        assert_near(*color_at(s, 10, 32), is_mirrored, 0.002);
        assert_near(*color_at(s, 54, 32), !is_mirrored, 0.002);
    }
}

static void maps_wrap_and_transform(void **state) {
    stage *s = stage_begin(state);
    tuff_material material = unlit(1, 1, 1);
    tuff_map map = add_map(s, 2, 1, (const uint8_t[]){255, 0, 0, 255, 0, 0, 0, 255});
    // u runs from 0 to 2 down the image.
    map.transformed = true;
    memcpy(map.transform, (const float[]){0, 1, 4, 0, -1, 0}, sizeof map.transform);
    const double expected[3][4] = {
        [TUFF_MAP_REPEAT] = {1, 0, 1, 0}, [TUFF_MAP_CLAMP] = {1, 0, 0, 0}, [TUFF_MAP_MIRROR] = {1, 0, 0, 1}};
    for (map.wrap_u = TUFF_MAP_REPEAT; map.wrap_u <= TUFF_MAP_MIRROR; map.wrap_u++) {
        material.maps[TUFF_MAP_BASE_COLOR] = map;
        show(s, material);
        for (uint32_t i = 0; i < 4; i++) assert_near(*color_at(s, 20, 8 + 16 * i), expected[map.wrap_u][i], 1e-6);
    }
}

// Stripes finer than a pixel average in linear light. Stripes along a slanted surface stay sharp.
static void minified_maps_are_filtered_anisotropically(void **state) {
    stage *s = stage_begin(state);
    tuff_image *image = model_add_image(&s->model, 512, 512);
    uint8_t *texel = image->pixels;
    for (size_t i = 0; i < (size_t)512 * 512; i++, texel += 4)
        memcpy(texel, (const uint8_t[]){i % 2 ? 255 : 0, i / 32 % 2 ? 255 : 0, 0, 255}, 4);
    tuff_material material = unlit(1, 1, 1);
    material.maps[TUFF_MAP_BASE_COLOR].image = image;
    add_square(s, material, (vec3d){0}, 1)->transform[5] = 0.125;
    stage_render(s);
    for (uint32_t x = 2; x < 62; x++) assert_near(color_at(s, x, 32)[0], 0.5, 0.02);
    for (uint32_t x = 1; x < 62; x += 4) assert_near(color_at(s, x, 32)[1], x / 4 % 2, 0.15);
}

static void normal_maps_tilt_right_and_up(void **state) {
    static const float tangents[] = {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1};
    stage *s = stage_begin(state);
    tuff_material material = lambertian(1);
    material.double_sided = true;
    material.maps[TUFF_MAP_NORMAL] = add_map(s, 1, 1, (const uint8_t[]){189, 173, 229, 255}); // 0.48, 0.36, 0.8
    add_sun(s, (vec3d){-1, -2, -2}, (float)TUFF_PI);
    for (int with_tangents = 0; with_tangents < 2; with_tangents++) {
        show(s, material);
        ((tuff_primitive *)s->model.scene.meshes[0].primitives)->tangents = with_tangents ? tangents : NULL;
        // As it is, mirrored in x, and turned to show its back.
        const double axes[3][2] = {{2, 2}, {-2, 2}, {-2, -2}}, signs[3][2] = {{1, 1}, {-1, 1}, {1, -1}};
        for (int i = 0; i < 3; i++) {
            s->model.scene.instances[0].transform[0] = axes[i][0];
            s->model.scene.instances[0].transform[10] = axes[i][1];
            stage_render(s);
            assert_values(aov_at(s, TUFF_AOV_NORMAL, 32, 32), 0.01, 0.48 * signs[i][0], 0.36 * signs[i][1], 0.8);
            assert_near(*color_at(s, 32, 32), (0.48 * signs[i][0] + 0.72 * signs[i][1] + 1.6) / 3, 0.01);
        }
    }
}

static void normals_survive_uneven_scale(void **state) {
    stage *s = stage_begin(state);
    add_sphere(s, lambertian(1), (vec3d){0}, 0.9)->transform[10] = 0.3;
    stage_render(s);
    for (uint32_t x = 12; x < 52; x++) {
        double px = x_of_pixel(x), py = y_of_pixel(20), pz = 0.3 * sqrt(1 - (px * px + py * py) / 0.81);
        vec3d normal = vec3d_normalize((vec3d){px / 0.81, py / 0.81, pz / 0.09});
        assert_values(aov_at(s, TUFF_AOV_NORMAL, x, 20), 0.01, normal.x, normal.y, normal.z);
    }
}

static void vertex_colours_are_interpolated_in_perspective(void **state) {
    static const float colors[] = {0, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 1};
    stage *s = stage_begin(state);
    model_place(&s->model, add_square_mesh(s, unlit(1, 0.5f, 1)),
                model_transform((vec3d){0, 0, -1.5}, 1, (vec3d){0, 1, 0}, 1));
    ((tuff_primitive *)s->model.scene.meshes[0].primitives)->colors = colors;
    stage_use_perspective(s, (vec3d){0}, (vec3d){0, 0, -1}, 90);
    stage_render(s);
    for (uint32_t x = 12; x < 38; x++) {
        double slope = x_of_pixel(x), along = 1.5 * slope / (cos(1) - slope * sin(1));
        assert_values(color_at(s, x, 32), 1e-3, (along + 1) / 2, 0.5, 0, 1);
    }
}

static void a_scene_holds_4096_textures(void **state) {
    stage *s = stage_begin(state);
    tuff_image *images = model_alloc(&s->model, 4096, sizeof *images);
    uint8_t *texels = model_alloc(&s->model, 4096, 4);
    FOR_EACH_PIXEL(s, x, y) {
        size_t i = y * 64 + x;
        images[i] =
            (tuff_image){1, 1, 4, TUFF_PIXEL_U8,
                         memcpy(&texels[4 * i], (const uint8_t[]){(uint8_t)(4 * x), (uint8_t)(4 * y), 9, 255}, 4)};
        tuff_material material = unlit(1, 1, 1);
        material.maps[TUFF_MAP_BASE_COLOR].image = &images[i];
        add_square(s, material, (vec3d){x_of_pixel(x), y_of_pixel(y), 0}, 1.0 / 64);
    }
    tuff_scene scene = s->model.scene;
    scene.images = images;
    scene.image_count = 4096;
    assert_ok(tuff_renderer_set_scene(s->renderer, &scene));
    s->request.color_format = TUFF_COLOR_SRGB8;
    s->request.tonemap = TUFF_TONEMAP_NONE;
    stage_render_again(s);
    const uint8_t *pixels = s->result.color.image.pixels;
    for (size_t i = 0; i < (size_t)4 * 4096; i++) assert_near(pixels[i], texels[i], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ALL_MODES(metals_and_dielectrics_follow_the_specification),
        ON_BOTH_MODES(white_materials_vanish_in_a_furnace),
        ON_DEFAULT_PATH(clearcoat_reflects_over_a_dimmed_base),
        ON_PATH(clearcoat_reflects_over_a_dimmed_base, path),
        ON_DEFAULT_PATH(sheen_follows_its_distribution),
        ON_PATH(sheen_follows_its_distribution, path),
        ON_ALL_MODES(anisotropy_stretches_the_highlight_along_its_direction),
        ON_DEFAULT_PATH(a_thin_film_interferes),
        ON_BOTH_MODES(maps_are_decoded_and_use_their_channels),
        ON_BOTH_MODES(occlusion_keeps_its_own_coordinates_in_a_shared_image),
        ON_ALL_MODES(maps_wrap_and_transform),
        ON_BOTH_MODES(minified_maps_are_filtered_anisotropically),
        ON_ALL_MODES(normal_maps_tilt_right_and_up),
        ON_DEFAULT_PATH(normals_survive_uneven_scale),
        ON_ALL_MODES(vertex_colours_are_interpolated_in_perspective),
        ON_DEFAULT_PATH(a_scene_holds_4096_textures),
    };
    return RUN_STAGE_TESTS(tests);
}
