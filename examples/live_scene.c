// Builds a scene from its own arrays, then changes it between frames: live_scene FOLDER
#include <math.h>
#include <stdio.h>
#include <tuff/io.h>
#include <tuff/render.h>

enum { FRAMES = 8, FLOOR = 0, PYRAMID = 1 };

static const float positions[] = {-1, 0, -1, -1, 0, 1, 1, 0, 1, 1, 0, -1, 0, 1.6f, 0};
static const uint32_t floor_indices[] = {0, 1, 2, 0, 2, 3}, pyramid_indices[] = {0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4};

static tuff_instance placed(uint32_t mesh, double scale, double x, double y, double z) {
    return (tuff_instance){.mesh = mesh, .transform = {scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, scale, 0, x, y, z, 1}};
}

static tuff_material paint(float red, float green, float blue) {
    tuff_material material = tuff_material_default();
    material.base_color[0] = red;
    material.base_color[1] = green;
    material.base_color[2] = blue;
    material.metallic = 0;
    material.roughness = 0.4f;
    return material;
}

static tuff_status set_scene(tuff_renderer *renderer) {
    const tuff_primitive shapes[] = {[FLOOR] = {.material = FLOOR,
                                                .vertex_count = 4,
                                                .positions = positions,
                                                .index_count = 6,
                                                .indices = floor_indices},
                                     [PYRAMID] = {.material = PYRAMID,
                                                  .vertex_count = 5,
                                                  .positions = positions,
                                                  .index_count = 12,
                                                  .indices = pyramid_indices}};
    tuff_mesh meshes[] = {{"floor", 1, &shapes[FLOOR]}, {"pyramid", 1, &shapes[PYRAMID]}};
    tuff_material materials[] = {paint(0.4f, 0.4f, 0.4f), paint(0.8f, 0.2f, 0.1f)};
    tuff_instance instances[] = {placed(FLOOR, 4, 0, 0, 0), placed(PYRAMID, 1, 0, 0, 0)};
    return tuff_renderer_set_scene(renderer, &(tuff_scene){.material_count = 2,
                                                           .materials = materials,
                                                           .mesh_count = 2,
                                                           .meshes = meshes,
                                                           .instance_count = 2,
                                                           .instances = instances});
}

// Each call costs what it changes.
static bool change_scene(tuff_renderer *renderer, uint32_t frame) {
    double angle = 0.785 * frame;
    tuff_instance floating = placed(PYRAMID, 1, 0, 0.1 * frame, 0),
                  added = placed(PYRAMID, 0.4, 3 * cos(angle), 0, 3 * sin(angle));
    tuff_material fading = paint(0.8f, 0.2f + 0.06f * (float)frame, 0.1f);
    tuff_light sun = {.color = {1, 0.9f, 0.8f}, .intensity = 3, .direction = {sin(angle), -1.2, cos(angle)}};
    return !tuff_renderer_set_instances(renderer, 1, 1, &floating) &&
           !tuff_renderer_set_instances(renderer, 2 + frame, 1, &added) &&
           (frame < 5 || !tuff_renderer_remove_instance(renderer, frame - 3)) &&
           !tuff_renderer_set_material(renderer, PYRAMID, &fading) && !tuff_renderer_set_lights(renderer, &sun, 1);
}

static bool save_frames(tuff_renderer *renderer, const char *folder) {
    const tuff_camera camera = {.eye = {6, 6, 8}};
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/frame%u.png", folder, frame);
        tuff_result result;
        if (!change_scene(renderer, frame) ||
            tuff_render(renderer, &(tuff_request){&camera, .width = 480, .height = 320}, &result) ||
            tuff_image_save(path, &result.color.image))
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: live_scene FOLDER\n", stderr);
        return 2;
    }
    tuff_device *gpu = tuff_device_create(&(tuff_device_desc){0});
    tuff_renderer *renderer = gpu ? tuff_renderer_create(gpu, NULL) : NULL;
    bool saved = renderer && !set_scene(renderer) && save_frames(renderer, argv[1]);
    if (!saved) fprintf(stderr, "%s\n", tuff_last_error());
    tuff_renderer_destroy(renderer);
    tuff_device_destroy(gpu);
    return saved ? 0 : gpu ? 1 : 3;
}
