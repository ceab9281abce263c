#include "render/raster/hardware.h"

#include "elements.vert.h"
#include "mesh_groups.comp.h"
#include "meshlets.mesh.h"
#include "store.frag.h"
#include "store_mesh.frag.h"

static const kernel groups_kernel = KERNEL("mesh draw counts", mesh_groups);
static const tuff_graphics_desc mesh_pipeline = {.name = "meshlets to fragments",
                                                 .mesh = TUFF_SHADER(meshlets_mesh_spv),
                                                 .fragment = TUFF_SHADER(store_mesh_frag_spv)};
static const tuff_graphics_desc vertex_pipeline = {
    .name = "vertices to fragments", .vertex = TUFF_SHADER(elements_vert_spv), .fragment = TUFF_SHADER(store_frag_spv)};

static void begin_pass(recorder *rec, const gpu_raster_args *args) {
    tuff_cmd_barrier(rec->cmd, TUFF_STAGE_ALL, TUFF_STAGE_ALL);
    tuff_cmd_begin_pass(
        rec->cmd, &(tuff_pass_desc){.name = "rasterise", .width = args->batch.size[0], .height = args->batch.size[1]});
}

static void end_pass(recorder *rec) {
    tuff_cmd_end_pass(rec->cmd);
    tuff_cmd_barrier(rec->cmd, TUFF_STAGE_ALL, TUFF_STAGE_ALL);
    record_lap(rec, "hardware rasteriser");
}

void hardware_draw_meshlets(recorder *rec, const gpu_raster_args *args, tuff_address on_gpu, uint32_t variant,
                            uint64_t meshlets) {
    uint32_t size = rec->on_lavapipe ? LAVAPIPE_MESH_CHUNK : MESH_CHUNK;
    record_groups(rec, &groups_kernel, size, on_gpu, MESH_CHUNK / size);
    begin_pass(rec, args);
    record_graphics_pipeline(rec, &mesh_pipeline, variant, mesh_pipeline);
    tuff_cmd_set_cull(rec->cmd, TUFF_CULL_BACK, false);
    for (gpu_hardware_args chunk = {.raster = on_gpu}; chunk.first_meshlet < meshlets; chunk.first_meshlet += size)
        tuff_cmd_draw_mesh_indirect(rec->cmd, RECORD_ARGS(rec, chunk),
                                    args->mesh_groups + chunk.first_meshlet / size * sizeof(uvec3));
    end_pass(rec);
}

bool hardware_next_draw(const frame *f, uint32_t view, uint32_t classes, draw_cursor *cursor, vertex_draw *out) {
    static const tuff_topology topologies[] = {[SHAPE_TRIANGLES] = TUFF_TOPOLOGY_TRIANGLES,
                                               [SHAPE_LINES] = TUFF_TOPOLOGY_LINES,
                                               [SHAPE_POINTS] = TUFF_TOPOLOGY_POINTS};
    const resident_scene *scene = f->scene;
    const world *home = &scene->worlds.rows.items[f->views.plan->views.items[view].row];
    while (cursor->next < home->draws.count) {
        uint32_t index = cursor->next++;
        const resident_instance *instance = &scene->instances.items.items[home->draws.items[index].instance];
        const resident_mesh *mesh = mesh_at(&scene->meshes, instance->mesh);
        const resident_primitive *primitive = &mesh->primitives[cursor->primitive];
        cursor->primitive = (cursor->primitive + 1) % mesh->primitive_count;
        uint32_t shape = primitive->gpu.shape;
        *out = (vertex_draw){index, topologies[shape], shape,
                             primitive->gpu.meshlet_count * TUFF_MESHLET_ELEMENTS * (3 - shape),
                             material_at(&scene->materials, instance_material(instance, primitive))->flags};
        if (f->request->double_sided) out->material_flags |= MATERIAL_DOUBLE_SIDED;
        if ((out->material_flags & classes) && !instance->is_hidden) return true;
    }
    return false;
}

// A view of the world that a slice shows. The search goes on from `view`.
static uint32_t view_of_slice(const frame *f, const batch *b, const slice_layout *layout, uint32_t slice,
                              uint32_t view) {
    const gpu_shadow_maps *maps = layout->maps;
    if (!maps) return b->round->first_view + slice / b->gpu.samples;
    uint32_t map = layout->first_map + slice, run_slices = maps->run_count * maps->run_maps;
    if (map >= run_slices) return maps->first_view + (map - run_slices) / maps->view_maps;
    while (f->views.plan->views.items[view].run < maps->first_run + map / maps->run_maps) view++;
    return view;
}

// Draws a view's world into `slice_count` slices.
static void draw_world(const frame *f, uint32_t view, uint32_t slice_count, const gpu_raster_args *raster,
                       uint32_t variant, gpu_hardware_args args) {
    bool casts_shadows = (variant & TARGET_MASK) == TARGET_SHADOW;
    vertex_draw draw;
    for (draw_cursor cursor = {0}; hardware_next_draw(f, view, raster->classes, &cursor, &draw);) {
        if (!(raster->shapes >> draw.shape & 1)) continue;
        tuff_graphics_desc desc = vertex_pipeline;
        desc.topology = draw.topology;
        record_graphics_pipeline(f->rec, &vertex_pipeline, (uint64_t)draw.topology << 32 | variant, desc);
        bool draws_backs = casts_shadows || (draw.material_flags & raster->two_sided_flags);
        tuff_cmd_set_cull(f->rec->cmd, draws_backs ? TUFF_CULL_NONE : TUFF_CULL_BACK, false);
        args.draw = draw.index;
        tuff_cmd_draw(f->rec->cmd, RECORD_ARGS(f->rec, args), draw.vertex_count, slice_count);
    }
}

void hardware_draw_vertices(const frame *f, const batch *b, const slice_layout *layout, const gpu_raster_args *args,
                            uint32_t variant) {
    const gpu_view_world *views = f->views.plan->views.items;
    gpu_hardware_args pass = {.raster = RECORD_ARGS(f->rec, *args)};
    begin_pass(f->rec, args);
    for (uint32_t end = 0, view = b->round->first_view; pass.first_slice < b->gpu.slice_count; pass.first_slice = end) {
        view = view_of_slice(f, b, layout, pass.first_slice, view);
        uint32_t last = layout->takes_first_depths ? pass.first_slice + b->gpu.samples : b->gpu.slice_count;
        while (end < last && views[view_of_slice(f, b, layout, end, view)].row == views[view].row) end++;
        draw_world(f, view, layout->takes_first_depths ? 1 : end - pass.first_slice, args, variant, pass);
    }
    end_pass(f->rec);
}
