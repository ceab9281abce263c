// Command lists: ordering, copies, dispatches and queries.
//
// Recording calls return nothing. The first error sticks to the list, later commands are ignored, and the ticket from
// tuff_submit carries it. They also accept the NULL of a failed tuff_cmd_begin.
//
// A list starts after the lists submitted before it on its queue have finished. Within a list only barriers order.
// What a queue may do is the same whether it is real or not: graphics everything, compute dispatches and copies, and
// transfer copies and fills.
#ifndef TUFF_GPU_COMMANDS_H
#define TUFF_GPU_COMMANDS_H

#include <tuff/gpu/pipeline.h>
#include <tuff/gpu/transfer.h>

typedef struct tuff_cmd tuff_cmd;

// Nothing that is destroyed while the list is open goes away before the list has run.
TUFF_API tuff_cmd *tuff_cmd_begin(tuff_device *device, tuff_queue queue);

// Both end the list, unless it is reusable.
TUFF_API tuff_ticket tuff_submit(tuff_cmd *cmd);
TUFF_API void tuff_cmd_discard(tuff_cmd *cmd);

// A list that is recorded once, ended, and then submitted any number of times until tuff_cmd_discard. It owns its
// arguments; the caller keeps everything else that it names until its last submit.
TUFF_API tuff_cmd *tuff_cmd_begin_reusable(tuff_device *device, tuff_queue queue);
TUFF_API tuff_status tuff_cmd_end_reusable(tuff_cmd *cmd);

// The whole list waits for the ticket, which may be of any queue. A refused ticket fails the list.
TUFF_API void tuff_cmd_wait(tuff_cmd *cmd, tuff_ticket ticket);

// Copies `size` bytes to memory that shaders read quickly and that lasts as long as the list. Aligned to 16 bytes.
TUFF_API tuff_address tuff_cmd_args(tuff_cmd *cmd, const void *data, uint64_t size);

// The same kind of memory, for the caller to write (never read) through `cpu`. Aligned to 256 bytes, which suits any
// slot. It is not to be freed, and is none if the list has failed.
TUFF_API tuff_memory tuff_cmd_alloc(tuff_cmd *cmd, uint64_t size);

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

// Later work in the `after` stages waits for earlier work in the `before` stages, and sees what it wrote. Inside a
// pass only TARGETS before FRAGMENT is allowed, which lets input attachments read what earlier draws wrote at the same
// pixel (TUFF_FEATURE_TARGET_READS).
TUFF_API void tuff_cmd_barrier(tuff_cmd *cmd, tuff_stages before, tuff_stages after);

// A barrier in two halves, outside passes: the commands between them run without waiting. Each is ended once, in the
// list that began it.
typedef struct tuff_split {
    uint32_t id;
} tuff_split;
TUFF_API tuff_split tuff_cmd_begin_split_barrier(tuff_cmd *cmd, tuff_stages before, tuff_stages after);
TUFF_API void tuff_cmd_end_split_barrier(tuff_cmd *cmd, tuff_split split);

// Markers name a stretch of commands in capture tools, Tracy and crash reports. They nest, and must be balanced.
TUFF_API void tuff_cmd_begin_marker(tuff_cmd *cmd, const char *name);
TUFF_API void tuff_cmd_end_marker(tuff_cmd *cmd);

// Writes a uint64_t to `to` when earlier commands are finished. It is there once the list is. Not on the transfer
// queue, nor in a multiview pass.
TUFF_API void tuff_cmd_timestamp(tuff_cmd *cmd, tuff_address to);

// The nanoseconds between two timestamps of one queue.
TUFF_API double tuff_timestamp_ns(const tuff_device *device, uint64_t start, uint64_t end);

typedef enum tuff_query {
    TUFF_QUERY_OCCLUSION,  // a uint64_t: the samples that passed the depth and stencil tests; inside a pass
    TUFF_QUERY_STATISTICS, // a tuff_draw_stats; not around mesh draws (TUFF_FEATURE_STATISTICS_QUERIES)
} tuff_query;

typedef struct tuff_draw_stats {
    uint64_t vertices, primitives, vertex_invocations, rasterized_primitives, fragment_invocations, compute_invocations;
} tuff_draw_stats;

// Counts on the graphics queue until the query ends, in the same pass or outside any. The result is at `to` once the
// list is finished. One of each kind can be open, and none in or around a multiview pass.
TUFF_API void tuff_cmd_begin_query(tuff_cmd *cmd, tuff_query query, tuff_address to);
TUFF_API void tuff_cmd_end_query(tuff_cmd *cmd, tuff_query query);

// Each range lies within one allocation, and the two do not overlap.
TUFF_API void tuff_cmd_copy(tuff_cmd *cmd, tuff_address to, tuff_address from, uint64_t size);

// `to` and `size` are multiples of 4.
TUFF_API void tuff_cmd_fill(tuff_cmd *cmd, tuff_address to, uint32_t word, uint64_t size);

// `row_pitch` is a multiple of the texel's size, or zero for tight rows. The address is aligned to the texel's size
// (4 will do for 12 bytes), and to 4 for depth or on the transfer queue. Depth needs the graphics queue.
TUFF_API void tuff_cmd_copy_to_texture(tuff_cmd *cmd, const tuff_texture_region *to, tuff_address from,
                                       uint64_t row_pitch);
TUFF_API void tuff_cmd_copy_from_texture(tuff_cmd *cmd, tuff_address to, const tuff_texture_region *from,
                                         uint64_t row_pitch);

// Copies the bits of `from` to the same size of box at the corner of `to`. Their texels have the same size.
TUFF_API void tuff_cmd_copy_texture(tuff_cmd *cmd, const tuff_texture_region *to, const tuff_texture_region *from);

// Clears whole layers of one mip. Colour needs the graphics or the compute queue, and depth the graphics queue.
TUFF_API void tuff_cmd_clear_texture(tuff_cmd *cmd, const tuff_texture_region *region, const tuff_clear_value *value);

// These three need the graphics queue. A blit scales and converts; a resolve averages samples; the last fills every
// mip from the first.
TUFF_API void tuff_cmd_blit(tuff_cmd *cmd, const tuff_texture_region *to, const tuff_texture_region *from,
                            tuff_filter filter);
TUFF_API void tuff_cmd_resolve(tuff_cmd *cmd, const tuff_texture_region *to, const tuff_texture_region *from);
TUFF_API void tuff_cmd_generate_mips(tuff_cmd *cmd, tuff_texture texture);

// A list has one compute, one graphics and one ray-tracing pipeline at a time.
TUFF_API void tuff_cmd_set_pipeline(tuff_cmd *cmd, tuff_pipeline pipeline);

// While on, a draw whose pipeline is still being built is dropped and counted (see tuff_device_stats) instead of
// waited for. Dispatches always wait.
TUFF_API void tuff_cmd_skip_pending(tuff_cmd *cmd, bool skip);

// What a numbered slot holds. The shader's declaration decides which members count.
typedef struct tuff_slot {
    uint32_t set, binding, element;
    tuff_address address; // of a uniform or storage buffer; a multiple of 256 suits every device
    uint64_t size;        // to the allocation's end by default
    tuff_texture texture;
    tuff_sampler sampler; // if none, the default sampler; with nearest filters for a texture that needs those
} tuff_slot;

// Slots keep what they were given to the end of the list, across pipelines and passes.
TUFF_API void tuff_cmd_bind(tuff_cmd *cmd, const tuff_slot *slots, uint32_t count);

// For shaders that declare their own push constants. Their draws and dispatches pass zero as `args`, which otherwise
// stands in for the first 8 bytes. Like slots, they keep their values to the end of the list.
TUFF_API void tuff_cmd_push_constants(tuff_cmd *cmd, uint32_t offset, const void *data, uint32_t size);

// `args` is what TUFF_ARGS in the shader reads. Indirect calls find their three uint32_t counts at `groups`.
TUFF_API void tuff_cmd_dispatch(tuff_cmd *cmd, tuff_address args, uint32_t x, uint32_t y, uint32_t z);
TUFF_API void tuff_cmd_dispatch_indirect(tuff_cmd *cmd, tuff_address args, tuff_address groups);

#endif
