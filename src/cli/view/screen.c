#include "cli/view/screen.h"

#include "base/error.h"
#include "screen.frag.h"
#include "screen.vert.h"

// A hidden window may give no images, and should still answer to events.
#define ACQUIRE_TIMEOUT_NS UINT64_C(100000000)

typedef struct screen_args {
    tuff_address values;
    uint32_t width, height, aov;
    float low[3], span;
} screen_args;

tuff_status view_screen_open(view_screen *screen, tuff_device *device, tuff_window window) {
    screen->device = device;
    // The renderer's bytes are sRGB already, and pass through unchanged.
    tuff_swapchain_desc desc = {.name = "viewer", .window = window, .format = TUFF_FORMAT_BGRA8_UNORM};
    screen->swapchain = tuff_swapchain_create(device, &desc);
    if (!screen->swapchain.id) return tuff_last_status();
    const uint32_t aovs[] = {TUFF_AOV_DEPTH, TUFF_AOV_NORMAL, TUFF_AOV_ALBEDO, TUFF_AOV_POSITION, VIEW_COLOR};
    tuff_graphics_desc shaders = {.name = "viewer",
                                  .vertex = TUFF_SHADER(screen_vert_spv),
                                  .fragment = TUFF_SHADER(screen_frag_spv),
                                  .constants = aovs,
                                  .constant_count = sizeof aovs / sizeof *aovs,
                                  .color_formats = {tuff_swapchain_describe(device, screen->swapchain).format}};
    screen->pipeline = tuff_graphics_pipeline_create(device, &shaders);
    return screen->pipeline.id ? TUFF_OK : tuff_last_status();
}

void view_screen_close(view_screen *screen) {
    tuff_swapchain_destroy(screen->device, screen->swapchain);
    *screen = (view_screen){0};
}

tuff_status view_screen_show(view_screen *screen, const view_picture *picture, uint32_t width, uint32_t height) {
    tuff_frame frame;
    TUFF_TRY(tuff_swapchain_resize(screen->device, screen->swapchain, width, height));
    TUFF_TRY(tuff_swapchain_acquire(screen->device, screen->swapchain, ACQUIRE_TIMEOUT_NS, &frame));
    const tuff_image *image = &picture->output.image;
    const float *low = picture->low;
    screen_args args = {picture->output.gpu,      image->width, image->height, picture->aov,
                        {low[0], low[1], low[2]}, picture->span};
    tuff_cmd *cmd = tuff_cmd_begin(screen->device, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_pass(cmd,
                        &(tuff_pass_desc){.name = "viewer", .colors = {{frame.texture, .load = TUFF_LOAD_DISCARD}}});
    tuff_cmd_set_pipeline(cmd, screen->pipeline);
    tuff_cmd_draw(cmd, tuff_cmd_args(cmd, &args, sizeof args), 3, 1);
    tuff_cmd_end_pass(cmd);
    screen->drawn = tuff_submit(cmd);
    return tuff_swapchain_present(screen->device, screen->swapchain, screen->drawn);
}
