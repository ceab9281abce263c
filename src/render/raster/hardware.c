#include "render/raster/hardware.h"

#include "elements.vert.h"
#include "mesh_groups.comp.h"
#include "meshlets.mesh.h"
#include "store.frag.h"
#include "store_mesh.frag.h"

static const kernel groups_kernel = {"mesh draw counts", TUFF_SHADER(mesh_groups_comp_spv)};
static const tuff_graphics_desc mesh_pipeline = {.name = "meshlets to fragments",
                                                 .mesh = TUFF_SHADER(meshlets_mesh_spv),
                                                 .fragment = TUFF_SHADER(store_mesh_frag_spv)};
static const tuff_graphics_desc vertex_pipeline = {
    .name = "vertices to fragments", .vertex = TUFF_SHADER(elements_vert_spv), .fragment = TUFF_SHADER(store_frag_spv)};

static void begin_pass(frame *f, const gpu_raster_args *args, uint32_t variant) {
    tuff_cmd *cmd = f->rec->cmd;
    tuff_cmd_barrier(cmd, TUFF_STAGE_ALL, TUFF_STAGE_ALL);
    tuff_cmd_begin_pass(
        cmd, &(tuff_pass_desc){.name = "rasterise", .width = args->batch.size[0], .height = args->batch.size[1]});
    if ((variant & TARGET_MASK) == TARGET_LAYERS)
        tuff_cmd_set_scissor(cmd, &(tuff_rect){0, args->layers.first_row, args->batch.size[0], args->layers.row_count});
}

static void end_pass(frame *f) {
    tuff_cmd_end_pass(f->rec->cmd);
    tuff_cmd_barrier(f->rec->cmd, TUFF_STAGE_ALL, TUFF_STAGE_ALL);
    record_lap(f->rec, "hardware rasteriser");
}

void hardware_draw_meshlets(frame *f, const gpu_raster_args *args, tuff_address on_gpu, uint32_t variant,
                            uint64_t meshlets) {
    record_groups(f->rec, &groups_kernel, 0, on_gpu, 1);
    begin_pass(f, args, variant);
    record_graphics_pipeline(f->rec, &mesh_pipeline, variant, mesh_pipeline);
    tuff_cmd_set_cull(f->rec->cmd, TUFF_CULL_BACK, false);
    for (gpu_hardware_args chunk = {.raster = on_gpu}; chunk.first_job < meshlets; chunk.first_job += MESH_CHUNK)
        tuff_cmd_draw_mesh_indirect(f->rec->cmd, RECORD_ARGS(f->rec, chunk),
                                    args->mesh_groups + chunk.first_job / MESH_CHUNK * sizeof(uvec3));
    end_pass(f);
}

bool hardware_describe_draw(const frame *f, uint32_t draw, uint32_t classes, vertex_draw *out) {
    static const tuff_topology topologies[] = {[SHAPE_TRIANGLES] = TUFF_TOPOLOGY_TRIANGLES,
                                               [SHAPE_LINES] = TUFF_TOPOLOGY_LINES,
                                               [SHAPE_POINTS] = TUFF_TOPOLOGY_POINTS};
    const instances *set = &f->scene->instances;
    const gpu_primitive *primitive = &f->scene->meshes.primitives[set->layout.draw_primitives.items[draw]].gpu;
    *out = (vertex_draw){topologies[primitive->shape], primitive->shape,
                         primitive->meshlet_count * TUFF_MESHLET_ELEMENTS * (3 - primitive->shape),
                         f->scene->materials.items[primitive->material].flags};
    return (out->material_flags & classes) && !set->placed.items[set->layout.draws.items[draw].instance].hidden;
}

// Draws one world into `slice_count` slices.
static void draw_world(frame *f, const gpu_slice *slice, uint32_t slice_count, const gpu_raster_args *raster,
                       uint32_t variant, gpu_hardware_args args) {
    bool casts_shadows = (variant & TARGET_MASK) == TARGET_SHADOW;
    for (args.draw = slice->first_draw; args.draw < slice->first_draw + slice->draw_count; args.draw++) {
        vertex_draw draw;
        if (!hardware_describe_draw(f, args.draw, raster->classes, &draw) || !(raster->shapes >> draw.shape & 1))
            continue;
        tuff_graphics_desc desc = vertex_pipeline;
        desc.topology = draw.topology;
        record_graphics_pipeline(f->rec, &vertex_pipeline, (uint64_t)draw.topology << 32 | variant, desc);
        bool draws_backs = casts_shadows || (draw.material_flags & MATERIAL_DOUBLE_SIDED);
        tuff_cmd_set_cull(f->rec->cmd, draws_backs ? TUFF_CULL_NONE : TUFF_CULL_BACK, false);
        tuff_cmd_draw(f->rec->cmd, RECORD_ARGS(f->rec, args), draw.vertex_count, slice_count);
    }
}

void hardware_draw_vertices(frame *f, const batch *b, const gpu_raster_args *args, uint32_t variant) {
    gpu_hardware_args pass = {.raster = RECORD_ARGS(f->rec, *args)};
    begin_pass(f, args, variant);
    for (uint32_t end = 0; pass.first_slice < b->gpu.slice_count; pass.first_slice = end) {
        const gpu_slice *first = &b->slices[pass.first_slice];
        while (end < b->gpu.slice_count && b->slices[end].first_draw == first->first_draw &&
               b->slices[end].draw_count == first->draw_count)
            end++;
        draw_world(f, first, end - pass.first_slice, args, variant, pass);
    }
    end_pass(f);
}
