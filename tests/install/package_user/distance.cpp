// Prints how far a model is from (0, 0, 7), looking down -Z.
#include <cstdio>
#include <tuff/io.h>
#include <tuff/render.h>

int main(int, char **argv) {
    tuff_camera camera{};
    camera.eye[2] = 7;
    tuff_request request{};
    request.cameras = &camera;
    request.width = request.height = 1;
    request.aovs[TUFF_AOV_DEPTH] = true;

    const tuff_device_desc desc{};
    tuff_scene *scene = tuff_scene_load(argv[1], nullptr);
    tuff_device *gpu = scene ? tuff_device_create(&desc) : nullptr;
    tuff_renderer *renderer = gpu ? tuff_renderer_create(gpu, nullptr) : nullptr;
    tuff_result result;
    if (!renderer || tuff_renderer_set_scene(renderer, scene) || tuff_render(renderer, &request, &result))
        return std::puts(tuff_last_error()), 1;
    std::printf("%.3f\n", *static_cast<const float *>(result.aovs[TUFF_AOV_DEPTH].image.pixels));
    tuff_renderer_destroy(renderer);
    tuff_device_destroy(gpu);
    tuff_scene_destroy(scene);
}
