#version 460
// One group a meshlet, one thread a triangle. Fills the small ones, and passes on any meshlet that has others.
#include "render/raster/triangle.glsl"

layout(local_size_x = GROUP_SIZE) in;

// Two sets in turn, so that one barrier a meshlet is enough.
shared Corner corners[2][GROUP_SIZE];
shared uint passed_on[2];

void fill_small(gpu_job job, gpu_draw draw, uint element, Corner a, Corner b, Corner c, ivec4 box) {
    float area = float(edge(a.at, b.at, c.at));
    gpu_triangle t = clockwise_triangle(a, b, c, area);
    if (!is_drawn(job, draw, element, t, area)) return;

    Source source = source_in_draw(job.slice, draw, job.meshlet, element);
    bool orthographic = args.batch.slices.at[job.slice].orthographic != 0u;
    ivec2 pixel = box.xy, point = pixel * PIXEL + PIXEL / 2;
    ivec3 step_x = edge_steps_x(t) * PIXEL, step_y = edge_steps_y(t) * PIXEL;
    ivec3 thresholds = edge_thresholds(step_x, step_y);
    ivec3 row = ivec3(edge(t.b, t.c, point), edge(t.c, t.a, point), edge(t.a, t.b, point)), edges = row;
    // One loop rather than two, so that threads with boxes of different shapes stay in step.
    while (pixel.y <= box.w) {
        if (all(greaterThanEqual(edges, thresholds)))
            put_fragment(source, uvec2(pixel), true_depth(orthographic, t.base + dot(vec3(edges), t.slopes)));
        bool row_ends = pixel.x == box.z;
        row += row_ends ? step_y : ivec3(0);
        edges = row_ends ? row : edges + step_x;
        pixel = row_ends ? ivec2(box.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
    }
}

void draw_meshlet(uint job_index, uint set) {
    uint thread = gl_LocalInvocationID.x;
    gpu_job job = args.jobs.at[job_index];
    gpu_draw draw = args.batch.scene.draws.at[job.draw];
    gpu_meshlet meshlet = draw.primitive.at[0].meshlets.at[job.meshlet];
    uvec3 local = local_corners(draw.primitive, meshlet, min(thread, meshlet.element_count - 1u));
    if (thread < meshlet.vertex_count) {
        gpu_slice slice = args.batch.slices.at[job.slice];
        vec4 projected = project_vertex(slice, draw, meshlet_vertex(draw.primitive, meshlet, thread));
        corners[set][thread] = snap_if_inside(slice, projected);
    }
    barrier();
    if (thread >= meshlet.element_count || draw.primitive.at[0].shape != SHAPE_TRIANGLES) return;

    Corner a = corners[set][local.x], b = corners[set][local.y], c = corners[set][local.z];
    bool is_clipped = needs_clipping(a, b, c);
    ivec4 box = pixel_box(a.at, b.at, c.at);
    if (!is_clipped && is_empty(box)) return;
    if (!is_clipped && is_small(a, b, c)) fill_small(job, draw, thread, a, b, c, box);
    else if (atomicExchange(passed_on[set], job_index) != job_index)
        queue_coarse_job(Counters(args.counters), Words(args.coarse_jobs), job_index);
}

void main() {
    uint job_index = gl_WorkGroupID.x, job_count = args.counters.at[0].job_count, set = 0u;
    if (gl_LocalInvocationID.x < 2u) passed_on[gl_LocalInvocationID.x] = ~0u;
    if (gl_GlobalInvocationID.x == 0u) args.work_done.at[0].meshlets += uint64_t(job_count);
    if (job_index >= job_count) return;
    do {
        draw_meshlet(job_index, set);
        set ^= 1u;
        job_index += gl_NumWorkGroups.x;
    } while (job_index < job_count);
}
