#include "render/forward/forward.h"

#include "forward.frag.h"
#include "forward.vert.h"
#include "render/raster/hardware.h"
#include "unpack.comp.h"

enum { MAX_MULTISAMPLED_PIXELS = 1 << 24 };

static const kernel unpack_kernel = KERNEL("unpack samples", unpack);
static const tuff_graphics_desc forward_pipeline = {.name = "forward",
                                                    .vertex = TUFF_SHADER(forward_vert_spv),
                                                    .fragment = TUFF_SHADER(forward_frag_spv),
                                                    .color_formats = {TUFF_FORMAT_RGBA32_FLOAT},
                                                    .depth_format = TUFF_FORMAT_D32_FLOAT};

void forward_pass_free(tuff_device *device, forward_pass *pass) {
    tuff_texture_destroy(device, pass->color);
    tuff_texture_destroy(device, pass->depth);
    *pass = (forward_pass){0};
}

bool forward_multisamples(const frame *f) {
    const tuff_request *r = f->request;
    return f->rasteriser == RASTERISER_VERTEX && r->samples == MULTISAMPLES && !r->temporal &&
           r->width * r->height <= MAX_MULTISAMPLED_PIXELS;
}

static bool have_targets(const frame *f, forward_pass *pass, uint32_t samples) {
    const tuff_request *r = f->request;
    if (pass->width == r->width && pass->height == r->height && pass->samples == samples) return true;
    forward_pass_free(f->rec->device, pass);
    tuff_texture_desc desc = {.name = "forward target",
                              .format = forward_pipeline.color_formats[0],
                              .width = r->width,
                              .height = r->height,
                              .samples = samples,
                              .usage = TUFF_USAGE_TARGET | TUFF_USAGE_SAMPLED};
    pass->color = tuff_texture_create(f->rec->device, &desc);
    if (!recorder_check_made(f->rec, pass->color.id)) return false;
    desc.format = forward_pipeline.depth_format;
    pass->depth = tuff_texture_create(f->rec->device, &desc);
    if (!recorder_check_made(f->rec, pass->depth.id)) return false;
    *pass = (forward_pass){pass->color, pass->depth, r->width, r->height, samples};
    return true;
}

static void set_pipeline(const frame *f, const vertex_draw *draw, uint32_t samples) {
    bool is_masked = draw->material_flags & CLASS_MASKED;
    tuff_graphics_desc desc = forward_pipeline;
    desc.topology = draw->topology;
    desc.samples = samples;
    // A mask's edges lie inside triangles, where multisampling alone would leave them jagged.
    desc.sample_shading =
        is_masked && samples > 1 && (tuff_device_info(f->rec->device)->features & TUFF_FEATURE_SAMPLE_SHADING);
    uint32_t variant = frame_shading_features(f, f->scene->usage.opaque_features) | (is_masked ? FORWARD_MASKED : 0);
    record_graphics_pipeline(f->rec, &forward_pipeline,
                             (uint64_t)samples << 40 | (uint64_t)draw->topology << 32 | variant, desc);
}

// The last element drawn wins a tie, as the greatest id does in the visibility buffer. Back faces are pushed away as
// the other rasterisers push them, here in units of a float's last bit.
static void draw_side(const frame *f, const vertex_draw *draw, tuff_address args, bool is_reversed, bool is_back) {
    float away = !is_back ? 0.f : is_reversed ? -1.f : 1.f;
    tuff_cmd_set_depth(
        f->rec->cmd, &(tuff_depth_state){.compare = is_reversed ? TUFF_COMPARE_GREATER_EQUAL : TUFF_COMPARE_LESS_EQUAL,
                                         .bias = 48 * away,
                                         .slope_bias = 0.02f * away});
    tuff_cmd_set_cull(f->rec->cmd, is_back ? TUFF_CULL_FRONT : TUFF_CULL_BACK, false);
    tuff_cmd_draw(f->rec->cmd, args, draw->vertex_count, 1);
}

static void draw_world(const frame *f, uint32_t view, const forward_pass *pass, tuff_address shade,
                       gpu_forward_args args) {
    bool is_reversed = f->request->cameras[view_camera(f->request, view)].projection != TUFF_PROJECTION_ORTHOGRAPHIC;
    tuff_cmd_barrier(f->rec->cmd, TUFF_STAGE_ALL, TUFF_STAGE_ALL);
    tuff_cmd_begin_pass(f->rec->cmd, &(tuff_pass_desc){.name = "forward",
                                                       .colors = {{pass->color}},
                                                       .depth = {pass->depth, .clear = is_reversed ? 0.f : 1.f}});
    vertex_draw draw;
    for (draw_cursor cursor = {0}; hardware_next_draw(f, view, CLASS_OPAQUE | CLASS_MASKED, &cursor, &draw);) {
        args.draw = draw.index;
        tuff_address on_gpu = RECORD_ARGS(f->rec, args);
        set_pipeline(f, &draw, pass->samples);
        tuff_cmd_bind(f->rec->cmd, &(tuff_binding){.address = shade}, 1);
        draw_side(f, &draw, on_gpu, is_reversed, false);
        if (draw.shape == SHAPE_TRIANGLES && (draw.material_flags & MATERIAL_DOUBLE_SIDED))
            draw_side(f, &draw, on_gpu, is_reversed, true);
    }
    tuff_cmd_end_pass(f->rec->cmd);
    tuff_cmd_barrier(f->rec->cmd, TUFF_STAGE_ALL, TUFF_STAGE_ALL);
    record_lap(f->rec, forward_pipeline.name);
}

void forward_record(const frame *f, forward_pass *pass, const batch *b, const gpu_shade_args *args) {
    uint32_t samples = forward_multisamples(f) ? MULTISAMPLES : 1;
    if (!have_targets(f, pass, samples)) return;
    gpu_shade_args shade = *args;
    if (samples > 1) shade.batch.footprint = 1;
    tuff_address on_gpu = RECORD_ARGS(f->rec, shade);
    gpu_forward_args draw = {.multisamples = samples > 1};
    gpu_unpack_args unpack = {b->gpu, args->visibility, args->colors,
                              .color_texture = tuff_texture_index(f->rec->device, pass->color),
                              .depth_texture = tuff_texture_index(f->rec->device, pass->depth)};
    uint32_t variant =
        (samples > 1 ? UNPACK_MULTISAMPLES : 0) | (args->layers.pool || f->request->temporal ? UNPACK_DEPTHS : 0);
    for (; draw.slice < b->gpu.slice_count; draw.slice += samples) {
        draw_world(f, b->round->first_view + draw.slice / b->gpu.samples, pass, on_gpu, draw);
        unpack.first_slice = draw.slice;
        record_pixels(f->rec, &unpack_kernel, variant, RECORD_ARGS(f->rec, unpack), b->gpu.size, samples);
    }
}
