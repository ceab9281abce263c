#include "render/forward/forward.h"

#include "forward.frag.h"
#include "forward.vert.h"
#include "render/raster/hardware.h"
#include "render/renderer.h"
#include "render/shade/shade.h"
#include "unpack.comp.h"

enum { MAX_MULTISAMPLED_PIXELS = 1 << 24 };

static const kernel unpack_kernel = {"unpack samples", TUFF_SHADER(unpack_comp_spv)};
static const tuff_graphics_desc forward_pipeline = {.name = "forward",
                                                    .vertex = TUFF_SHADER(forward_vert_spv),
                                                    .fragment = TUFF_SHADER(forward_frag_spv),
                                                    .color_formats = {TUFF_FORMAT_RGBA32_FLOAT},
                                                    .depth_format = TUFF_FORMAT_D32_FLOAT};

void forward_targets_free(tuff_device *device, forward_targets *targets) {
    tuff_texture_destroy(device, targets->color);
    tuff_texture_destroy(device, targets->depth);
    *targets = (forward_targets){0};
}

bool forward_multisamples(const frame *f) {
    const tuff_request *r = &f->request;
    return f->rasteriser == RASTERISER_VERTEX && r->samples == FORWARD_SAMPLES && !r->temporal &&
           r->width * r->height <= MAX_MULTISAMPLED_PIXELS;
}

static bool have_targets(frame *f, forward_targets *targets, uint32_t samples) {
    const tuff_request *r = &f->request;
    if (targets->width == r->width && targets->height == r->height && targets->samples == samples) return true;
    forward_targets_free(f->rec->device, targets);
    tuff_texture_desc desc = {.name = "forward target",
                              .format = forward_pipeline.color_formats[0],
                              .width = r->width,
                              .height = r->height,
                              .samples = samples,
                              .usage = TUFF_USAGE_TARGET | TUFF_USAGE_SAMPLED};
    targets->color = tuff_texture_create(f->rec->device, &desc);
    if (!recorder_check_made(f->rec, targets->color.id)) return false;
    desc.format = forward_pipeline.depth_format;
    targets->depth = tuff_texture_create(f->rec->device, &desc);
    if (!recorder_check_made(f->rec, targets->depth.id)) return false;
    *targets = (forward_targets){targets->color, targets->depth, r->width, r->height, samples};
    return true;
}

static void set_pipeline(frame *f, const vertex_draw *draw, uint32_t samples) {
    bool is_masked = draw->material_flags & CLASS_MASKED;
    tuff_graphics_desc desc = forward_pipeline;
    desc.topology = draw->topology;
    desc.samples = samples;
    // A mask's edges lie inside triangles, where multisampling alone would leave them jagged.
    desc.sample_shading =
        is_masked && samples > 1 && (tuff_device_info(f->rec->device)->features & TUFF_FEATURE_SAMPLE_SHADING);
    uint32_t variant = shade_variant(f, f->scene->materials.opaque_features) | (is_masked ? FORWARD_MASKED : 0);
    record_graphics_pipeline(f->rec, &forward_pipeline,
                             (uint64_t)samples << 40 | (uint64_t)draw->topology << 32 | variant, desc);
    tuff_cmd_set_cull(f->rec->cmd, draw->material_flags & MATERIAL_DOUBLE_SIDED ? TUFF_CULL_NONE : TUFF_CULL_BACK,
                      false);
}

// The last element drawn wins a tie, as the greatest id does in the visibility buffer.
static void draw_world(frame *f, const view *seen, const forward_targets *targets, gpu_forward_args args) {
    bool is_reversed = !seen->pinhole.orthographic;
    tuff_cmd_barrier(f->rec->cmd, TUFF_STAGE_ALL, TUFF_STAGE_ALL);
    tuff_cmd_begin_pass(f->rec->cmd, &(tuff_pass_desc){.name = "forward",
                                                       .colors = {{targets->color}},
                                                       .depth = {targets->depth, .clear = is_reversed ? 0.f : 1.f}});
    tuff_cmd_set_depth(f->rec->cmd, &(tuff_depth_state){.compare = is_reversed ? TUFF_COMPARE_GREATER_EQUAL
                                                                               : TUFF_COMPARE_LESS_EQUAL});
    for (args.draw = seen->world.first_draw; args.draw < seen->world.first_draw + seen->world.draw_count; args.draw++) {
        vertex_draw draw;
        if (!hardware_describe_draw(f, args.draw, CLASS_OPAQUE | CLASS_MASKED, &draw)) continue;
        set_pipeline(f, &draw, targets->samples);
        tuff_cmd_draw(f->rec->cmd, RECORD_ARGS(f->rec, args), draw.vertex_count, 1);
    }
    tuff_cmd_end_pass(f->rec->cmd);
    tuff_cmd_barrier(f->rec->cmd, TUFF_STAGE_ALL, TUFF_STAGE_ALL);
    record_lap(f->rec, forward_pipeline.name);
}

void forward_record(frame *f, const batch *b, const gpu_shade_args *args) {
    forward_targets *targets = &f->renderer->forward;
    uint32_t samples = forward_multisamples(f) ? FORWARD_SAMPLES : 1;
    if (!have_targets(f, targets, samples)) return;
    gpu_shade_args shade = *args;
    if (samples > 1) shade.batch.footprint = 1;
    gpu_forward_args pass = {.shade = RECORD_ARGS(f->rec, shade)};
    gpu_unpack_args unpack = {b->gpu, args->visibility, args->colors,
                              .color_texture = tuff_texture_index(f->rec->device, targets->color),
                              .depth_texture = tuff_texture_index(f->rec->device, targets->depth)};

    for (; pass.slice < b->gpu.slice_count; pass.slice += samples) {
        const view *seen = &f->views[b->first_view + pass.slice / b->gpu.samples];
        double nearest, farthest;
        view_depths(seen, &nearest, &farthest);
        pass.depth_scale = unpack.depth_scale = farthest > 0 ? (float)(0.5 / farthest) : 1;
        // Multisampling offsets the samples by itself.
        pass.center[0] = samples > 1 ? (float)seen->pinhole.cx : b->slices[pass.slice].center[0];
        pass.center[1] = samples > 1 ? (float)seen->pinhole.cy : b->slices[pass.slice].center[1];
        draw_world(f, seen, targets, pass);
        unpack.first_slice = pass.slice;
        record_pixels(f->rec, &unpack_kernel, samples, RECORD_ARGS(f->rec, unpack), b->gpu.size, samples);
    }
}
