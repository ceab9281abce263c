#include "cli/studio.h"

#include "base/error.h"
#include "base/os.h"
#include "base/parallel.h"
#include "cli/report.h"

typedef struct opening {
    cli_studio *studio;
    tuff_device_desc device;
    const char *image_path;
    const tuff_load_desc *load;
    tuff_image image;
} opening;

static tuff_status open_part(void *context, size_t part) {
    opening *work = context;
    cli_studio *studio = work->studio;
    if (part == 0)
        return work->image_path ? tuff_environment_load(work->image_path, work->load, &work->image) : TUFF_OK;
    studio->device = tuff_device_create(&work->device);
    if (!studio->device) return tuff_last_status();
    studio->device_ready_ns = tuff_os_now_ns();
    studio->renderer = tuff_renderer_create(
        studio->device, &(tuff_renderer_desc){.on_message = cli_on_message, .user = work->device.user});
    return studio->renderer ? TUFF_OK : tuff_last_status();
}

tuff_status cli_studio_open(cli_studio *studio, cli_device_settings *device, const cli_picture_settings *picture,
                            const tuff_load_desc *load) {
    *studio = (cli_studio){0};
    tuff_environment environment = picture->environment;
    opening work = {.studio = studio, .device = cli_device_desc(device), .load = load};
    if (picture->request.mode > TUFF_MODE_FORWARD || device->may_trace_later)
        work.device.optional_features = TUFF_FEATURES_ALL;
    if (environment.kind == TUFF_ENVIRONMENT_IMAGE) {
        work.image_path = picture->environment_path;
        environment.image = &work.image;
    }
    tuff_status status = tuff_parallel_for(2, 2, open_part, &work);
    if (status == TUFF_OK && environment.kind != TUFF_ENVIRONMENT_STUDIO)
        status = tuff_renderer_set_environment(studio->renderer, &environment);
    tuff_image_free(&work.image);
    return status;
}

void cli_studio_close(cli_studio *studio) {
    if (studio->renderer) tuff_renderer_destroy(studio->renderer);
    if (studio->device) tuff_device_destroy(studio->device);
    *studio = (cli_studio){0};
}
