// Tuff's GPU layer. Memory is pointers, textures are indices, and a shader's arguments are one struct.
//
// - Zero means the default in every descriptor, and a descriptor is not used after its call returns.
// - Every call may be made from any thread. A command list belongs to one thread at a time.
// - Destroying is always safe: the object lives on until the work that could name it is finished.
// - A failed creation returns none (all zero); tuff_last_error() says why.
#ifndef TUFF_GPU_H
#define TUFF_GPU_H

#include <tuff/status.h>

typedef struct tuff_device tuff_device;
typedef struct tuff_cmd tuff_cmd;

// Where shaders and commands find memory. Add to it as to a byte pointer.
typedef uint64_t tuff_address;

// Handles carry a generation, so a stale one is an error and not a crash. An id of zero is none.
typedef struct tuff_texture {
    uint64_t id;
} tuff_texture;
typedef struct tuff_sampler {
    uint64_t id;
} tuff_sampler;
typedef struct tuff_pipeline {
    uint64_t id;
} tuff_pipeline;

// ---------------------------------------------------------------------------------------------------------------------
// Devices

typedef uint64_t tuff_features;
#define TUFF_FEATURE_ATOMICS_64 ((tuff_features)1 << 0) // on memory reached through pointers
#define TUFF_FEATURE_MESH_SHADERS ((tuff_features)1 << 1)
#define TUFF_FEATURE_RAY_TRACING ((tuff_features)1 << 2) // acceleration structures and ray-tracing pipelines
#define TUFF_FEATURE_RAY_QUERIES ((tuff_features)1 << 3)
#define TUFF_FEATURE_MIN_MAX_SAMPLERS ((tuff_features)1 << 4)
#define TUFF_FEATURE_FRAGMENT_STORES ((tuff_features)1 << 5)     // stores and atomics in fragment shaders
#define TUFF_FEATURE_SUBGROUP_ARITHMETIC ((tuff_features)1 << 6) // with votes and ballots, in compute shaders
#define TUFF_FEATURE_SAMPLE_SHADING ((tuff_features)1 << 7)

// The name of one feature bit, such as "mesh shaders"; NULL for a bit that names none.
TUFF_API const char *tuff_feature_name(tuff_features feature);

typedef enum tuff_adapter_kind {
    TUFF_ADAPTER_DISCRETE,
    TUFF_ADAPTER_INTEGRATED,
    TUFF_ADAPTER_VIRTUAL,
    TUFF_ADAPTER_CPU,
    TUFF_ADAPTER_OTHER,
} tuff_adapter_kind;

typedef struct tuff_limits {
    uint32_t texture_size;                                 // of a 2D texture's side
    uint32_t sampled_textures, storage_textures, samplers; // heap slots
    uint32_t sample_counts;                                // for colour with depth: the sum of the counts that work
    uint32_t dispatch_groups[3], mesh_groups[3];
    uint32_t subgroup_width;
    uint64_t allocation_size;
} tuff_limits;

typedef struct tuff_adapter_info {
    char name[256], driver[512];
    uint8_t uuid[16];
    uint32_t vendor_id, device_id;
    tuff_adapter_kind kind;
    uint64_t memory_size;   // of the largest device-local heap
    tuff_features features; // what the adapter has; for a device, what is switched on
    tuff_limits limits;
    char rejection[512]; // why it cannot meet the descriptor; empty if it can
} tuff_adapter_info;

typedef struct tuff_device_desc {
    const char *name;    // the application's
    const char *adapter; // an index, a part of a name, or a UUID; by default the best GPU, else lavapipe with a notice
    tuff_features required_features;
    tuff_features disabled_features; // all others are on where the adapter has them
    bool validation;                 // also switched on by TUFF_VALIDATION=1
    tuff_message_fn *on_message;
    void *user; // for on_message
} tuff_device_desc;

// Describes up to `capacity` adapters, in the order that indices refer to, and counts them all.
TUFF_API tuff_status tuff_adapters(const tuff_device_desc *desc, tuff_adapter_info *adapters, uint32_t capacity,
                                   uint32_t *count);

TUFF_API tuff_device *tuff_device_create(const tuff_device_desc *desc);

// Waits for all work, then frees the device with every object that it still has. No other call may be under way.
TUFF_API void tuff_device_destroy(tuff_device *device);

TUFF_API const tuff_adapter_info *tuff_device_info(const tuff_device *device);

// ---------------------------------------------------------------------------------------------------------------------
// Tickets

typedef enum tuff_queue { TUFF_QUEUE_GRAPHICS, TUFF_QUEUE_COMPUTE, TUFF_QUEUE_TRANSFER } tuff_queue;

// A point on a queue's timeline. All zero is a ticket that is already complete.
typedef struct tuff_ticket {
    uint64_t value;
    tuff_queue queue;
    tuff_status status; // not TUFF_OK if the work was refused; waiting then returns this
} tuff_ticket;

#define TUFF_FOREVER UINT64_MAX

// When this returns TUFF_OK, the work's writes can be read through `cpu` pointers. A timeout of 0 polls.
TUFF_API tuff_status tuff_wait(tuff_device *device, tuff_ticket ticket, uint64_t timeout_ns);

// False if the queue is another name for the graphics queue on this device.
TUFF_API bool tuff_queue_is_real(const tuff_device *device, tuff_queue queue);

// ---------------------------------------------------------------------------------------------------------------------
// Memory

typedef enum tuff_memory_kind {
    TUFF_MEMORY_GPU,      // no `cpu` pointer
    TUFF_MEMORY_UPLOAD,   // the CPU writes, the GPU reads
    TUFF_MEMORY_READBACK, // the GPU writes, the CPU reads through its cache
} tuff_memory_kind;

// Never moves. It starts undefined, aligned to at least 16 bytes.
typedef struct tuff_memory {
    tuff_address gpu;
    void *cpu;
    uint64_t size;
    uint64_t id;
} tuff_memory;

typedef struct tuff_memory_desc {
    const char *name;
    uint64_t size;
    tuff_memory_kind kind;
    uint64_t alignment;
} tuff_memory_desc;

TUFF_API tuff_memory tuff_malloc(tuff_device *device, uint64_t size, tuff_memory_kind kind);
TUFF_API tuff_memory tuff_memory_create(tuff_device *device, const tuff_memory_desc *desc);

// Freeing or destroying none does nothing.
TUFF_API tuff_status tuff_free(tuff_device *device, tuff_memory memory);

// ---------------------------------------------------------------------------------------------------------------------
// Textures and samplers

typedef enum tuff_format {
    TUFF_FORMAT_NONE,
    TUFF_FORMAT_RGBA8_UNORM,
    TUFF_FORMAT_RGBA8_SRGB,
    TUFF_FORMAT_RGBA16_UNORM,
    TUFF_FORMAT_RGBA16_FLOAT,
    TUFF_FORMAT_R32_UINT,
    TUFF_FORMAT_R32_FLOAT,
    TUFF_FORMAT_RG32_UINT,
    TUFF_FORMAT_RGBA32_UINT,
    TUFF_FORMAT_RGBA32_FLOAT,
    TUFF_FORMAT_D32_FLOAT,
} tuff_format;

typedef uint32_t tuff_texture_usage; // copies are always allowed
enum { TUFF_USAGE_SAMPLED = 1, TUFF_USAGE_STORAGE = 2, TUFF_USAGE_TARGET = 4 };

typedef enum tuff_texture_kind {
    TUFF_TEXTURE_2D,
    TUFF_TEXTURE_2D_ARRAY,
    TUFF_TEXTURE_CUBE,
    TUFF_TEXTURE_CUBE_ARRAY,
    TUFF_TEXTURE_1D,
    TUFF_TEXTURE_1D_ARRAY,
    TUFF_TEXTURE_3D,
} tuff_texture_kind;

#define TUFF_ALL_MIPS UINT32_MAX

typedef struct tuff_texture_desc {
    const char *name;
    tuff_texture_kind kind;
    tuff_format format;            // RGBA8_UNORM by default
    uint32_t width, height, depth; // height and depth default to 1
    uint32_t layers;               // 1 by default, 6 for a cube; counts faces
    uint32_t mips;                 // 1 by default
    uint32_t samples;              // 1 by default
    tuff_texture_usage usage;      // sampled by default
} tuff_texture_desc;

// Another handle on some mips and layers of a texture, with heap slots of its own. It keeps the texture's memory alive.
typedef struct tuff_view_desc {
    const char *name;
    tuff_texture_kind kind;
    uint32_t first_mip, mips;     // all that remain by default
    uint32_t first_layer, layers; // as many as `kind` takes by default
} tuff_view_desc;

// A box of texels in one mip. A size of zero reaches to the end.
typedef struct tuff_texture_region {
    tuff_texture texture;
    uint32_t mip, first_layer, layers;
    uint32_t x, y, z;
    uint32_t width, height, depth;
} tuff_texture_region;

TUFF_API tuff_texture tuff_texture_create(tuff_device *device, const tuff_texture_desc *desc);
TUFF_API tuff_texture tuff_texture_view_create(tuff_device *device, tuff_texture texture, const tuff_view_desc *desc);
TUFF_API tuff_status tuff_texture_destroy(tuff_device *device, tuff_texture texture);

// The heap slot through which shaders sample the texture, or load and store it (see tuff.glsl). Slot zero, a harmless
// fallback, is the answer for a stale handle or a texture that lacks the usage.
TUFF_API uint32_t tuff_texture_index(tuff_device *device, tuff_texture texture);
TUFF_API uint32_t tuff_texture_storage_index(tuff_device *device, tuff_texture texture);

typedef enum tuff_filter { TUFF_FILTER_LINEAR, TUFF_FILTER_NEAREST } tuff_filter;
typedef enum tuff_mip_filter { TUFF_MIP_LINEAR, TUFF_MIP_NEAREST, TUFF_MIP_NONE } tuff_mip_filter;
typedef enum tuff_wrap { TUFF_WRAP_REPEAT, TUFF_WRAP_CLAMP, TUFF_WRAP_MIRROR, TUFF_WRAP_BORDER } tuff_wrap;
typedef enum tuff_reduction { TUFF_REDUCE_AVERAGE, TUFF_REDUCE_MIN, TUFF_REDUCE_MAX } tuff_reduction;

typedef struct tuff_sampler_desc {
    const char *name;
    tuff_filter magnify, minify;
    tuff_mip_filter mip;
    tuff_wrap wrap_u, wrap_v, wrap_w;
    uint32_t anisotropy; // off by default; clamped to what the device has
    tuff_reduction reduction;
} tuff_sampler_desc;

TUFF_API tuff_sampler tuff_sampler_create(tuff_device *device, const tuff_sampler_desc *desc);
TUFF_API tuff_status tuff_sampler_destroy(tuff_device *device, tuff_sampler sampler);
TUFF_API uint32_t tuff_sampler_index(tuff_device *device, tuff_sampler sampler);

// ---------------------------------------------------------------------------------------------------------------------
// Uploads
//
// The bytes are copied before the call returns. An upload is ordered like a command on its queue: after the lists
// submitted before it, and before those submitted after it, with no barrier needed. Later lists on other queues see it
// too.

TUFF_API tuff_ticket tuff_upload(tuff_device *device, tuff_address to, const void *data, uint64_t size);

// `row_pitch` is in bytes; zero means tightly packed.
TUFF_API tuff_ticket tuff_upload_texture(tuff_device *device, const tuff_texture_region *to, const void *data,
                                         uint64_t row_pitch);

// ---------------------------------------------------------------------------------------------------------------------
// Pipelines

typedef struct tuff_shader {
    const void *code;  // SPIR-V
    uint64_t size;     // in bytes
    const char *entry; // "main" by default
} tuff_shader;

// For an array that tuff_add_shaders embedded.
#define TUFF_SHADER(words) {(words), sizeof(words), NULL}

// constants[i] is the 32-bit value of the specialisation constant with id i.
typedef struct tuff_compute_desc {
    const char *name;
    tuff_shader shader;
    const uint32_t *constants;
    uint32_t constant_count;
} tuff_compute_desc;

enum { TUFF_MAX_COLOR_TARGETS = 8 };

typedef enum tuff_topology {
    TUFF_TOPOLOGY_TRIANGLES,
    TUFF_TOPOLOGY_TRIANGLE_STRIP,
    TUFF_TOPOLOGY_TRIANGLE_FAN,
    TUFF_TOPOLOGY_LINES,
    TUFF_TOPOLOGY_LINE_STRIP,
    TUFF_TOPOLOGY_POINTS,
    TUFF_TOPOLOGY_PATCHES,
} tuff_topology;

// Clip space has +Y up, and counter-clockwise is the front. Depth is reversed: it clears to 0, and greater is nearer.
typedef struct tuff_graphics_desc {
    const char *name;
    tuff_shader vertex, task, mesh, fragment; // vertex or mesh; a pass that only writes depth needs no fragment shader
    const uint32_t *constants;
    uint32_t constant_count;
    tuff_format color_formats[TUFF_MAX_COLOR_TARGETS];
    tuff_format depth_format;
    uint32_t samples;
    bool sample_shading;
    tuff_topology topology;
} tuff_graphics_desc;

TUFF_API tuff_pipeline tuff_compute_pipeline_create(tuff_device *device, const tuff_compute_desc *desc);
TUFF_API tuff_pipeline tuff_graphics_pipeline_create(tuff_device *device, const tuff_graphics_desc *desc);
TUFF_API tuff_status tuff_pipeline_destroy(tuff_device *device, tuff_pipeline pipeline);

// ---------------------------------------------------------------------------------------------------------------------
// Command lists
//
// Recording calls return nothing. The first error sticks to the list, later commands are ignored, and the ticket from
// tuff_submit carries it. They also accept the NULL of a failed tuff_cmd_begin.
//
// A list starts after the lists submitted before it on its queue have finished. Within a list only barriers order.

TUFF_API tuff_cmd *tuff_cmd_begin(tuff_device *device, tuff_queue queue);

// Both end the list.
TUFF_API tuff_ticket tuff_submit(tuff_cmd *cmd);
TUFF_API void tuff_cmd_discard(tuff_cmd *cmd);

// The whole list waits for the ticket, which may be of any queue.
TUFF_API void tuff_cmd_wait(tuff_cmd *cmd, tuff_ticket ticket);

// Copies `size` bytes to memory that shaders read quickly and that lasts as long as the list. Aligned to 16 bytes.
TUFF_API tuff_address tuff_cmd_args(tuff_cmd *cmd, const void *data, uint64_t size);

typedef uint32_t tuff_stages;
enum {
    TUFF_STAGE_TRANSFER = 1, // copies, fills, clears, blits, resolves and mip generation
    TUFF_STAGE_COMPUTE = 2,
    TUFF_STAGE_INDIRECT = 4, // reading a command's counts
    TUFF_STAGE_VERTEX = 8,   // indices, attributes and every shader before rasterisation, mesh shaders included
    TUFF_STAGE_FRAGMENT = 16,
    TUFF_STAGE_TARGETS = 32, // colour, depth and stencil targets
    TUFF_STAGE_RAY_TRACING = 64,
    TUFF_STAGE_STRUCTURE_BUILD = 128,
    TUFF_STAGE_ALL = 255,
};

// Later work in the `after` stages waits for earlier work in the `before` stages, and sees what it wrote.
TUFF_API void tuff_cmd_barrier(tuff_cmd *cmd, tuff_stages before, tuff_stages after);

// Markers name a stretch of commands in capture tools and crash reports. They nest.
TUFF_API void tuff_cmd_begin_marker(tuff_cmd *cmd, const char *name);
TUFF_API void tuff_cmd_end_marker(tuff_cmd *cmd);

// Writes a uint64_t to `to` when earlier commands are finished. It is there once the list is.
TUFF_API void tuff_cmd_timestamp(tuff_cmd *cmd, tuff_address to);

// The nanoseconds between two timestamps of one queue.
TUFF_API double tuff_timestamp_ns(const tuff_device *device, uint64_t start, uint64_t end);

TUFF_API void tuff_cmd_copy(tuff_cmd *cmd, tuff_address to, tuff_address from, uint64_t size);
TUFF_API void tuff_cmd_fill(tuff_cmd *cmd, tuff_address to, uint32_t word, uint64_t size);
TUFF_API void tuff_cmd_copy_to_texture(tuff_cmd *cmd, const tuff_texture_region *to, tuff_address from,
                                       uint64_t row_pitch);
TUFF_API void tuff_cmd_copy_from_texture(tuff_cmd *cmd, tuff_address to, const tuff_texture_region *from,
                                         uint64_t row_pitch);

// Fills every mip from the first. Graphics queue only.
TUFF_API void tuff_cmd_generate_mips(tuff_cmd *cmd, tuff_texture texture);

TUFF_API void tuff_cmd_set_pipeline(tuff_cmd *cmd, tuff_pipeline pipeline);

// `args` is what TUFF_ARGS in the shader reads. Indirect calls find their three uint32_t counts at `groups`.
TUFF_API void tuff_cmd_dispatch(tuff_cmd *cmd, tuff_address args, uint32_t x, uint32_t y, uint32_t z);
TUFF_API void tuff_cmd_dispatch_indirect(tuff_cmd *cmd, tuff_address args, tuff_address groups);

// ---------------------------------------------------------------------------------------------------------------------
// Drawing

typedef enum tuff_load { TUFF_LOAD_CLEAR, TUFF_LOAD_KEEP, TUFF_LOAD_DISCARD } tuff_load;

typedef struct tuff_color_target {
    tuff_texture texture;
    tuff_load load;
    float clear[4];
    tuff_texture resolve; // gets the average of the samples when the pass ends
} tuff_color_target;

typedef struct tuff_depth_target {
    tuff_texture texture;
    tuff_load load;
    float clear;
    uint32_t clear_stencil;
} tuff_depth_target;

typedef struct tuff_pass_desc {
    const char *name;
    tuff_color_target colors[TUFF_MAX_COLOR_TARGETS];
    tuff_depth_target depth;
    uint32_t width, height; // the targets' by default; a pass may also have none
} tuff_pass_desc;

// A pass starts with the viewport and scissor at its full size, and the draw state all zero.
TUFF_API void tuff_cmd_begin_pass(tuff_cmd *cmd, const tuff_pass_desc *desc);
TUFF_API void tuff_cmd_end_pass(tuff_cmd *cmd);

// In pixels from the top left corner.
typedef struct tuff_viewport {
    float x, y, width, height;
    float min_depth, max_depth; // both zero means 0 to 1
} tuff_viewport;

typedef struct tuff_rect {
    uint32_t x, y, width, height;
} tuff_rect;

typedef enum tuff_cull { TUFF_CULL_NONE, TUFF_CULL_BACK, TUFF_CULL_FRONT } tuff_cull;

TUFF_API void tuff_cmd_set_viewport(tuff_cmd *cmd, const tuff_viewport *viewport);
TUFF_API void tuff_cmd_set_scissor(tuff_cmd *cmd, const tuff_rect *scissor);
TUFF_API void tuff_cmd_set_cull(tuff_cmd *cmd, tuff_cull cull, bool clockwise_is_front);

TUFF_API void tuff_cmd_draw(tuff_cmd *cmd, tuff_address args, uint32_t vertex_count, uint32_t instance_count);
TUFF_API void tuff_cmd_draw_mesh(tuff_cmd *cmd, tuff_address args, uint32_t x, uint32_t y, uint32_t z);
TUFF_API void tuff_cmd_draw_mesh_indirect(tuff_cmd *cmd, tuff_address args, tuff_address groups);

#endif
