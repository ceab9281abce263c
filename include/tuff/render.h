// The headless renderer: create it, set a scene, render views, get pixels.
//
// A renderer belongs to one thread at a time; several may share a device. The same scene and request give the same
// bytes on one device and driver, whatever ran before and wherever a view stands in its batch.
#ifndef TUFF_RENDER_H
#define TUFF_RENDER_H

#include <tuff/gpu.h>
#include <tuff/scene.h>

typedef struct tuff_renderer tuff_renderer;

typedef struct tuff_renderer_desc {
    tuff_message_fn *on_message; // hears of fallbacks, such as forward mode standing in for the default
    void *user;
} tuff_renderer_desc;

// `desc` may be NULL. The device must outlive the renderer, which starts with an empty scene under the studio light.
TUFF_API tuff_renderer *tuff_renderer_create(tuff_device *device, const tuff_renderer_desc *desc);
TUFF_API void tuff_renderer_destroy(tuff_renderer *renderer);

// ---------------------------------------------------------------------------------------------------------------------
// The scene
//
// These calls check and copy what they are given, and apply to later requests only. A failure changes nothing.

TUFF_API tuff_status tuff_renderer_set_scene(tuff_renderer *renderer, const tuff_scene *scene);

// Replaces instances from `first` on, which moves, poses, hides or shows them. Those past the end are added.
TUFF_API tuff_status tuff_renderer_set_instances(tuff_renderer *renderer, uint32_t first, uint32_t count,
                                                 const tuff_instance *instances);

// The others keep their indices, and tuff_renderer_set_instances can fill the gap.
TUFF_API tuff_status tuff_renderer_remove_instance(tuff_renderer *renderer, uint32_t index);

// Its maps must point into the `images` array that tuff_renderer_set_scene saw. An image that no material has used in
// the same way (as sRGB, or as linear) is read now.
TUFF_API tuff_status tuff_renderer_set_material(tuff_renderer *renderer, uint32_t index, const tuff_material *material);

TUFF_API tuff_status tuff_renderer_set_lights(tuff_renderer *renderer, const tuff_light *lights, uint32_t count);

typedef enum tuff_environment_kind {
    TUFF_ENVIRONMENT_STUDIO,
    TUFF_ENVIRONMENT_COLOR, // the same from every side; black is no environment
    TUFF_ENVIRONMENT_IMAGE,
} tuff_environment_kind;

typedef struct tuff_environment {
    tuff_environment_kind kind;
    float color[3];
    // Four channels of F32. Direction d reads u = 0.5 + atan2(d.z, d.x) / 2 pi, v = acos(d.y) / pi.
    const tuff_image *image;
} tuff_environment;

TUFF_API tuff_status tuff_renderer_set_environment(tuff_renderer *renderer, const tuff_environment *environment);

// ---------------------------------------------------------------------------------------------------------------------
// Requests

typedef enum tuff_mode {
    TUFF_MODE_DEFERRED,
    TUFF_MODE_FORWARD,
    TUFF_MODE_HYBRID,
    TUFF_MODE_REALTIME,
    TUFF_MODE_PATH,
} tuff_mode;

typedef enum tuff_raster { TUFF_RASTER_AUTO, TUFF_RASTER_COMPUTE, TUFF_RASTER_MESH } tuff_raster;

typedef enum tuff_tonemap { TUFF_TONEMAP_NEUTRAL, TUFF_TONEMAP_ACES, TUFF_TONEMAP_AGX, TUFF_TONEMAP_NONE } tuff_tonemap;

typedef enum tuff_background {
    TUFF_BACKGROUND_TRANSPARENT,
    TUFF_BACKGROUND_ENVIRONMENT,
    TUFF_BACKGROUND_COLOR, // composited after tone mapping
} tuff_background;

typedef enum tuff_color_format {
    TUFF_COLOR_SRGB8,    // four bytes: tone mapped, sRGB, straight alpha
    TUFF_COLOR_LINEAR32, // four floats: exposed but not tone mapped, premultiplied
} tuff_color_format;

// AOVs come from the pixel's centre, and show the nearest surface whose alpha is at least 0.5. Background is 0.
typedef enum tuff_aov {
    TUFF_AOV_DEPTH,    // one float: the distance along the view axis
    TUFF_AOV_NORMAL,   // three floats: the shading normal in the world
    TUFF_AOV_INSTANCE, // one uint32_t: the instance's index plus one
    TUFF_AOV_MATERIAL, // one uint32_t: the material's index plus one
    TUFF_AOV_ALBEDO,   // three floats: the linear base colour
    TUFF_AOV_POSITION, // three floats: in the world
    TUFF_AOV_COUNT,
} tuff_aov;

typedef struct tuff_request {
    const tuff_camera *cameras; // one a view
    uint32_t view_count;        // 1 by default
    const uint32_t *worlds;     // the world that each view sees; 0 by default
    uint32_t width, height;     // 1024 by default
    tuff_mode mode;
    tuff_raster raster;
    uint32_t samples; // a pixel, box filtered; 4 by default, and 1 is the pixel's centre
    tuff_color_format color_format;
    bool aovs[TUFF_AOV_COUNT];
    tuff_background background;
    uint8_t background_color[3]; // sRGB
    tuff_tonemap tonemap;
    float exposure;             // in stops
    float environment_rotation; // degrees, counter-clockwise about +Y
    float bloom;                // the share of light that spreads, from 0 to 1
    bool no_shadows, no_ambient_occlusion;
    bool no_culling; // changes no pixel, only the time
    uint32_t seed;
    // Each request adds its samples to those of the temporal requests just before it, for a viewer's moving camera.
    bool temporal;
    // For this request only, the first `transform_count` instances take their transforms from GPU memory: 16 floats
    // each. `bounds` is then needed: a box that they stay in, to which shadow maps and depth ranges are fitted.
    tuff_address transforms;
    uint32_t transform_count;
    const tuff_bounds *bounds;
    tuff_ticket after; // work that the request waits for, such as the list that writes the transforms
    bool profile;      // fills the result's `passes`, and costs a little time
    bool keep_on_gpu;  // no readback: results have addresses but no pixels
    void *user;        // comes back in the result
} tuff_request;

// The views follow each other in `image.pixels` and at `gpu`: N x height x width x channels.
typedef struct tuff_output {
    tuff_image image; // describes the first view
    tuff_address gpu;
} tuff_output;

typedef struct tuff_pass_time {
    const char *name;
    double ms;
} tuff_pass_time;

typedef struct tuff_result {
    uint64_t id; // 1 for the renderer's first request, 2 for the next
    void *user;
    uint32_t view_count;
    tuff_output color, aovs[TUFF_AOV_COUNT];
    tuff_mode mode;     // as used
    tuff_raster raster; // TUFF_RASTER_AUTO in forward mode
    uint32_t samples;
    uint64_t meshlets_drawn; // after culling, over all samples and shadow maps; 0 in forward mode
    double gpu_ms;
    const tuff_pass_time *passes; // in the order that they first ran; they last as long as the pixels
    uint32_t pass_count;
} tuff_result;

enum { TUFF_RENDER_SLOTS = 3 };

// Starts a request and returns without waiting for it. At most TUFF_RENDER_SLOTS may be unanswered. `id` may be NULL.
TUFF_API tuff_status tuff_render_submit(tuff_renderer *renderer, const tuff_request *request, uint64_t *id);

// Waits for the oldest unanswered request. The pixels belong to the renderer, and last until TUFF_RENDER_SLOTS more
// requests have been submitted after that one.
TUFF_API tuff_status tuff_render_wait(tuff_renderer *renderer, uint64_t timeout_ns, tuff_result *result);

// Both in one call, when no other request is unanswered.
TUFF_API tuff_status tuff_render(tuff_renderer *renderer, const tuff_request *request, tuff_result *result);

// One view of an output.
TUFF_API tuff_image tuff_output_view(const tuff_output *output, uint32_t view);

#endif
