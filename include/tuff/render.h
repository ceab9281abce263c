// The headless renderer: create it, set a scene, render views, get pixels.
//
// A renderer belongs to one thread at a time; several may share a device. The same scene and request give the same
// bytes on one device and driver, whatever ran before and wherever a view stands in its batch. Temporal requests and
// Open Image Denoise are the exceptions.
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

// The same as hiding it: the others keep their indices, and tuff_renderer_set_instances can fill the gap.
TUFF_API tuff_status tuff_renderer_remove_instance(tuff_renderer *renderer, uint32_t index);

// Its maps must point into the `images` array that tuff_renderer_set_scene saw. An image that no material has used in
// the same way (as sRGB, or as linear) is read now, so it and its pixels must still exist.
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
    TUFF_MODE_DEFERRED, // a visibility buffer, shaded by compute shaders
    TUFF_MODE_FORWARD,  // the vertex and fragment pipeline; it needs only TUFF_FEATURE_FRAGMENT_STORES
    // These three need a device whose descriptor asked for TUFF_FEATURE_RAY_TRACING.
    TUFF_MODE_HYBRID,   // rasterised, with traced shadows, occlusion and one bounce
    TUFF_MODE_REALTIME, // a few bounces at few samples, denoised; made for `temporal` requests
    TUFF_MODE_PATH,     // the reference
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

typedef enum tuff_denoiser {
    TUFF_DENOISE_BY_MODE, // a-trous in hybrid and realtime, none in path
    TUFF_DENOISE_NONE,
    TUFF_DENOISE_ATROUS,
    TUFF_DENOISE_OIDN,   // Open Image Denoise, on the CPU; its library is loaded when first used
    TUFF_DENOISE_CUSTOM, // the request's `denoise` function; the default if there is one
} tuff_denoiser;

// One view for a denoiser of the caller's. The textures are RGBA32_FLOAT, sampled and storage, and native.h gives
// their Vulkan images. Unlit colours, emission, the background and alpha are kept out of it, and added afterwards.
typedef struct tuff_guides {
    uint32_t view, width, height;
    tuff_texture light;  // noisy; premultiplied by coverage, like the three guides
    tuff_texture albedo; // with the roughness in alpha
    tuff_texture normal; // in the world, with the depth in alpha
    tuff_texture motion; // x and y: the pixels to where the surface was in the last temporal request; alpha: coverage
    tuff_texture output; // for the denoised light
} tuff_guides;

// Records into `cmd`, a list of the graphics queue that the renderer submits. Barriers stand before and after.
typedef tuff_status tuff_denoise_fn(void *user, tuff_cmd *cmd, const tuff_guides *guides);

// Hears, on the submitting thread, how much of a long request is done, from 0 to 1. Returning false cancels it.
typedef bool tuff_progress_fn(void *user, double done);

// How the path tracer finds emissive triangles and the environment. All converge to the same picture.
typedef enum tuff_sampling { TUFF_SAMPLING_BOTH, TUFF_SAMPLING_LIGHTS, TUFF_SAMPLING_MATERIALS } tuff_sampling;

enum { TUFF_MAX_RENDER_SIDE = 16384 };

// For `bounces`, where zero is the default.
#define TUFF_DIRECT_LIGHT_ONLY UINT32_MAX

typedef struct tuff_request {
    const tuff_camera *cameras; // one a view
    uint32_t view_count;        // 1 by default
    const uint32_t *worlds;     // the world that each view sees; 0 by default
    uint32_t width, height;     // 1024 by default
    tuff_mode mode;
    tuff_raster raster;
    // In each pixel, box filtered; 1 is the pixel's centre. By default 4, or 128 in path mode, or 1 if temporal.
    uint32_t samples;
    tuff_color_format color_format;
    bool aovs[TUFF_AOV_COUNT];
    tuff_background background;
    uint8_t background_color[3]; // sRGB
    tuff_tonemap tonemap;
    float exposure;                        // in stops
    float environment_rotation;            // degrees, counter-clockwise about +Y
    float bloom;                           // the share of light that spreads, from 0 to 1
    bool no_shadows, no_ambient_occlusion; // in the two raster modes
    bool no_culling;                       // changes no pixel, only the time

    // For the traced modes.
    uint32_t bounces; // reflections after the first; by default 1 in hybrid, 3 in realtime and 32 in path mode
    uint32_t seed;
    // The angle in degrees, up to 90, that punctual lights seem to span, which softens their shadows. By default 2,
    // and none in path mode; a negative value is none.
    float light_angle;
    tuff_sampling sampling;
    tuff_denoiser denoiser;
    tuff_denoise_fn *denoise;
    tuff_progress_fn *on_progress;

    // Each request adds its samples to those of the temporal requests just before it, for a viewer's moving camera.
    bool temporal;
    // For one request of a raster mode, the first `transform_count` instances take their transforms from GPU memory: 16
    // floats each, column-major. `bounds` is then needed: a box that they stay in, to which shadow maps and depth
    // ranges are fitted.
    tuff_address transforms;
    uint32_t transform_count;
    const tuff_bounds *bounds;
    tuff_ticket after; // work that the request waits for, such as the list that writes the transforms
    bool profile;      // fills the result's `passes` from its first 4,096 steps, and costs a little time
    bool keep_on_gpu;  // no readback: results have addresses but no pixels
    // Memory of the caller's that gets the outputs instead, such as memory shared with CUDA: colour, then each AOV at
    // the next multiple of 256 bytes. They are written on the graphics queue, and not read back.
    tuff_memory into;
    void *user; // goes to the request's functions, and comes back in the result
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
    uint64_t rays_traced;
    double gpu_ms;
    const tuff_pass_time *passes; // in the order that they first ran; they last as long as the pixels
    uint32_t pass_count;
} tuff_result;

enum { TUFF_RENDER_SLOTS = 3 };

// Starts a request and returns without waiting for it. At most TUFF_RENDER_SLOTS may be unanswered. `id` may be NULL.
// A long traced request is sent in short parts, and this call waits for all but the last two.
TUFF_API tuff_status tuff_render_submit(tuff_renderer *renderer, const tuff_request *request, uint64_t *id);

// Waits for the oldest unanswered request. The pixels belong to the renderer, and last until TUFF_RENDER_SLOTS more
// requests have been submitted after that one.
TUFF_API tuff_status tuff_render_wait(tuff_renderer *renderer, uint64_t timeout_ns, tuff_result *result);

// Both in one call, when no other request is unanswered.
TUFF_API tuff_status tuff_render(tuff_renderer *renderer, const tuff_request *request, tuff_result *result);

// One view of an output.
TUFF_API tuff_image tuff_output_view(const tuff_output *output, uint32_t view);

#endif
