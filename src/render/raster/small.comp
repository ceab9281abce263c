#version 460
// One group a meshlet, whose vertices it transforms once, and one thread a triangle. It fills the small ones, and
// passes on a meshlet that has others.
#include "render/raster/triangle.glsl"

layout(local_size_x = GROUP_SIZE) in;

const bool HAS_COSTLY_FRAGMENTS = has_feature(RASTER_READS_ALPHA) || TARGET >= TARGET_LAYER_COUNTS;

// Two sets in turn, so that one barrier a meshlet is enough.
shared Corner corners[2][GROUP_SIZE];
shared uint cells[2][GROUP_SIZE], passed_on[2];

void advance(inout ivec2 pixel, inout ivec3 edges, ivec4 box, ivec3 step_x, ivec3 step_to_row) {
    bool row_ends = pixel.x == box.z;
    edges += row_ends ? step_to_row : step_x;
    pixel = row_ends ? ivec2(box.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
}

void fill_sample(gpu_triangle t, bool orthographic, Source source, uvec2 size) {
    ivec4 box = triangle_box(size, t);
    float slope = depth_slope(t);
    ivec2 pixel = box.xy, point = pixel * PIXEL + PIXEL / 2;
    ivec3 step_x = edge_steps_x(t) * PIXEL, step_y = edge_steps_y(t) * PIXEL;
    // The edge functions are kept less their thresholds, so that their signs say what is inside.
    ivec3 thresholds = edge_thresholds(step_x, step_y), step_to_row = step_y - step_x * (box.z - box.x);
    ivec3 edges = ivec3(edge(t.b, t.c, point), edge(t.c, t.a, point), edge(t.a, t.b, point)) - thresholds;
    float base = t.base + dot(vec3(thresholds), t.slopes);
    // One loop rather than two, so that threads with boxes of different shapes stay in step.
    if (box.x > box.z) return;
    while (pixel.y <= box.w) {
        // Where fragments are costly, each thread goes on to its next one, and they all deal with those together.
        while (HAS_COSTLY_FRAGMENTS && (edges.x | edges.y | edges.z) < 0 && pixel.y <= box.w)
            advance(pixel, edges, box, step_x, step_to_row);
        if (HAS_COSTLY_FRAGMENTS ? pixel.y <= box.w : (edges.x | edges.y | edges.z) >= 0) {
            float depth = true_depth(orthographic, base + dot(vec3(edges), t.slopes));
            put_fragment(source, uvec2(pixel), depth, depth_slack(orthographic, depth, slope));
        }
        advance(pixel, edges, box, step_x, step_to_row);
    }
}

// `samples` has a bit for each that the triangle may cover.
void fill_small(Task task, Corner a, Corner b, Corner c, float area, uint samples) {
    gpu_triangle t = set_up_triangle(task.draw.flags, a, b, c, area);
    if (is_turned_over(task, t, area)) return;
    Source source = task_source(task);
    uvec2 size = args.batch.slices.at[task.draw.slice].size;
    do {
        uint i = uint(findLSB(samples));
        fill_sample(triangle_for_sample(t, i), (task.draw.flags & DRAW_ORTHOGRAPHIC) != 0u,
                    source_for_sample(source, i), size);
    } while (IS_MULTISAMPLED && (samples &= samples - 1u) != 0u);
}

// The column and row of the next sample, right and down. A triangle whose corners agree in either covers none: the
// top-left rule leaves out a sample that it only touches there.
ivec2 cell_of(ivec2 at) {
    return (at + (PIXEL / 2 - 1)) >> SUBPIXEL_BITS;
}

// Corners that need clipping agree with no other.
uint packed_cell(Corner corner, uint vertex) {
    uvec2 cell = uvec2(cell_of(corner.at) + 16384);
    return corner.at.x == NEEDS_CLIPPING ? 0xff00ff00u + vertex * 0x10001u : cell.x | cell.y << 16;
}

uint samples_between(ivec4 bounds) {
    uint samples = 0u;
    [[unroll]] for (uint i = 0u; i < SAMPLE_COUNT; i++)
        samples |= uint(all(notEqual(cell_of(bounds.xy - sample_offset(i)), cell_of(bounds.zw - sample_offset(i)))))
                   << i;
    return samples;
}

// Most small triangles cover no sample or face away, and end here.
void draw_triangle(uint place, uint samples, uint set, uint slice, uint flags, uint corner_bytes) {
    uvec3 local = uvec3(corner_bytes) >> uvec3(0, 8, 16) & 255u;
    if (!IS_MULTISAMPLED) {
        uint differences = (cells[set][local.x] ^ cells[set][local.y]) | (cells[set][local.x] ^ cells[set][local.z]);
        if ((differences & 0xffffu) == 0u || differences <= 0xffffu) return;
    }
    Corner a = corners[set][local.x], b = corners[set][local.y], c = corners[set][local.z];
    if (needs_clipping(a, b, c) || !is_small(a, b, c)) {
        // Storing layers goes by the queues that counting them left.
        if (TARGET != TARGET_LAYERS && (samples & 1u) != 0u && atomicExchange(passed_on[set], place) != place)
            queue_coarse_meshlet(QueueCounters(args.counters), Words(args.coarse_meshlets), place);
        return;
    }
    int area = edge(a.at, b.at, c.at);
    if (area == 0 || is_culled_by_facing(flags, area > 0)) return;
    if ((samples & 1u) != 0u) mark_triangle(slice, bounds_of(a.at, b.at, c.at));
    if (IS_MULTISAMPLED) samples &= samples_between(bounds_of(a.at, b.at, c.at));
    if (samples != 0u)
        fill_small(task_of(place << ELEMENT_BITS | gl_LocalInvocationID.x), a, b, c, float(area), samples);
}

// `samples` has a bit for each that this group draws.
void draw_meshlet(uint place, uint samples, uint set) {
    gpu_visible_meshlet meshlet = args.visible_meshlets.at[place];
    gpu_visible_draw draw = args.visible_draws.at[meshlet.visible_draw & COUNTED_MASK];
    gpu_slice slice = args.batch.slices.at[draw.slice];
    uint i = gl_LocalInvocationID.x, last_vertex = meshlet.visible_draw >> COUNT_SHIFT,
         last_element = meshlet.meshlet >> COUNT_SHIFT;
    // Both loads come first, so that they wait for memory together.
    uint corner_bytes = draw.elements.at[meshlet.first_element + min(i, last_element)];
    vec3 position = draw.positions.at[draw.meshlet_vertices.at[meshlet.first_vertex + min(i, last_vertex)]];
    if (i <= last_vertex) {
        Corner corner = snap_if_inside(slice, project(slice, draw_to_view(draw, position)));
        corners[set][i] = corner;
        if (!IS_MULTISAMPLED) cells[set][i] = packed_cell(corner, i);
    }
    barrier();
    if (i <= last_element && draw_shape(draw.flags) == SHAPE_TRIANGLES && !draw_has_lens(draw.flags))
        draw_triangle(place, samples, set, draw.slice, draw.flags, corner_bytes);
}

void main() {
    uint task = gl_WorkGroupID.x, count = args.counters.at[0].meshlet_count, set = 0u;
    if (gl_GlobalInvocationID.x == 0u && TARGET != TARGET_LAYERS) args.batch.report.at[0].meshlets += uint64_t(count);
    // With few meshlets the slowest thread sets the time, so each sample gets a group. The pixels are the same.
    bool splits = IS_MULTISAMPLED && count < MAX_QUEUE_GROUPS;
    uint task_count = splits ? SAMPLE_COUNT * count : count;
    if (task >= task_count) return;
    if (gl_LocalInvocationID.x < 2u) passed_on[gl_LocalInvocationID.x] = NO_INDEX;
    do {
        draw_meshlet(splits ? task / SAMPLE_COUNT : task,
                     splits ? 1u << task % SAMPLE_COUNT : (1u << SAMPLE_COUNT) - 1u, set);
        set ^= 1u;
    } while ((task += gl_NumWorkGroups.x) < task_count);
}
