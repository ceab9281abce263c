// Renders a model from four sides in one request: render MODEL FOLDER
#include <stdio.h>
#include <tuff/io.h>
#include <tuff/render.h>

enum { SIDE = 512, VIEWS = 4 };

static bool save_views(tuff_renderer *renderer, const tuff_scene *scene, const char *folder) {
    static const double directions[VIEWS][3] = {{1, 0.6, 1}, {1, 0.6, -1}, {-1, 0.6, -1}, {-1, 0.6, 1}};
    tuff_bounds bounds;
    if (tuff_scene_bounds(scene, &bounds) || tuff_renderer_set_scene(renderer, scene)) return false;
    tuff_camera cameras[VIEWS] = {0};
    for (int i = 0; i < VIEWS; i++) tuff_camera_frame(&cameras[i], &bounds, directions[i], SIDE, SIDE);

    const tuff_request request = {.cameras = cameras, .view_count = VIEWS, .width = SIDE, .height = SIDE};
    tuff_result result;
    if (tuff_render(renderer, &request, &result)) return false;

    for (uint32_t i = 0; i < VIEWS; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/view%u.png", folder, i);
        tuff_image view = tuff_output_view(&result.color, i);
        if (tuff_image_save(path, &view)) return false;
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("Usage: render MODEL FOLDER\n", stderr);
        return 2;
    }
    tuff_scene *scene = tuff_scene_load(argv[1], NULL);
    tuff_device *gpu = scene ? tuff_device_create(&(tuff_device_desc){0}) : NULL;
    tuff_renderer *renderer = gpu ? tuff_renderer_create(gpu, NULL) : NULL;
    bool saved = renderer && save_views(renderer, scene, argv[2]);
    if (!saved) fprintf(stderr, "%s\n", tuff_last_error());
    tuff_renderer_destroy(renderer);
    tuff_device_destroy(gpu);
    tuff_scene_destroy(scene);
    return !saved;
}
