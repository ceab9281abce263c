// From camera options to a camera.
#include <string.h>

#include "base/error.h"
#include "cli/settings.h"

#define AT(field) offsetof(cli_camera_settings, field)
static const cli_option options[] = {
    {"eye", "X,Y,Z", cli_parse_numbers, AT(eye),
     .help = "in the model's coordinates (far enough in direction 1,0.8,1 to see all of it)"},
    {"target", "X,Y,Z", cli_parse_numbers, AT(target), .help = "the point looked at (the model's centre)"},
    {"up", "X,Y,Z", cli_parse_numbers, AT(up), .help = "(0,1,0)"},
    {"fov", "DEGREES", cli_parse_numbers, AT(fov), .help = "the vertical angle of a perspective view (45)"},
    {"ortho", "HEIGHT", cli_parse_numbers, AT(ortho), .help = "an orthographic view, this high in scene units"},
    {"intrinsics", "FX,FY,CX,CY", cli_parse_numbers, AT(intrinsics),
     .help = "in OpenCV's pixels, where the image's centre is (W-1)/2"},
    {"camera", "NAME|INDEX", cli_parse_text, AT(name), .help = "a camera in the file"},
};

cli_group cli_camera_group(cli_camera_settings *settings) {
    return CLI_GROUP("Camera", options, settings);
}

tuff_status cli_camera_check(const cli_camera_settings *settings) {
    const double *up = settings->up.values, *intrinsics = settings->intrinsics.values;
    if (settings->fov.given + settings->ortho.given + settings->intrinsics.given > 1)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "give only one of --fov, --ortho and --intrinsics");
    if (settings->name && (settings->eye.given || settings->target.given || settings->up.given))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "--camera cannot be combined with --eye, --target or --up");
    // The libraries would take a zero in these for "the default".
    if (settings->fov.given && !(settings->fov.values[0] > 0 && settings->fov.values[0] < 180))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "--fov must be above 0 and below 180 degrees");
    if (settings->ortho.given && settings->ortho.values[0] <= 0)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "--ortho must be above 0");
    if (settings->intrinsics.given && (intrinsics[0] <= 0 || intrinsics[1] <= 0))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "--intrinsics needs FX and FY above 0");
    if (settings->up.given && up[0] == 0 && up[1] == 0 && up[2] == 0)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "--up must not be 0,0,0");
    return TUFF_OK;
}

static void set_projection(const cli_camera_settings *settings, tuff_camera *camera) {
    if (settings->fov.given) {
        camera->projection = TUFF_PROJECTION_PERSPECTIVE;
        camera->fov = settings->fov.values[0];
    } else if (settings->ortho.given) {
        camera->projection = TUFF_PROJECTION_ORTHOGRAPHIC;
        camera->height = settings->ortho.values[0];
    } else if (settings->intrinsics.given) {
        camera->projection = TUFF_PROJECTION_INTRINSICS;
        camera->fx = settings->intrinsics.values[0];
        camera->fy = settings->intrinsics.values[1];
        camera->cx = settings->intrinsics.values[2];
        camera->cy = settings->intrinsics.values[3];
    }
}

static void set_vector(const cli_optional *option, double vector[3]) {
    if (option->given) memcpy(vector, option->values, 3 * sizeof(double));
}

tuff_status cli_camera_choose(const cli_camera_settings *settings, const tuff_scene *scene, uint32_t width,
                              uint32_t height, tuff_camera *camera) {
    *camera = (tuff_camera){0};
    if (settings->name) {
        uint32_t index;
        if (tuff_scene_find_camera(scene, settings->name, &index) != TUFF_OK)
            return TUFF_FAIL(TUFF_ERROR_DATA, "%s", tuff_last_error());
        *camera = scene->cameras[index];
    }
    set_projection(settings, camera);
    if (!settings->name && !(settings->eye.given && settings->target.given)) {
        tuff_bounds bounds;
        TUFF_TRY(tuff_scene_bounds(scene, &bounds));
        tuff_camera_frame(camera, &bounds, NULL, width, height);
    }
    set_vector(&settings->eye, camera->eye);
    set_vector(&settings->target, camera->target);
    set_vector(&settings->up, camera->up);

    tuff_pinhole pinhole;
    if (tuff_camera_pinhole(camera, width, height, &pinhole) == TUFF_OK) return TUFF_OK;
    return TUFF_FAIL(settings->name ? TUFF_ERROR_DATA : TUFF_ERROR_USAGE, "%s", tuff_last_error());
}
