// The compute rasteriser's triangles: snapping, edge functions with the top-left rule, and depth.
#ifndef TUFF_RENDER_TRIANGLE_GLSL
#define TUFF_RENDER_TRIANGLE_GLSL

#include "render/cull/queue.glsl"

KERNEL_ARGS(gpu_raster_args);
#define RASTER args

#include "render/cull/cull.glsl"
#include "render/raster/fragment.glsl"
#include "render/shared/occupancy.glsl"

const int SMALL_SIDE = 16; // the widest triangle that one thread fills
const int TILE_SIDE = 32;

// `depth` is linear on screen: the inverse of the depth in perspective.
struct Corner {
    ivec2 at;
    float depth;
};
const int NEEDS_CLIPPING = 0x7fffffff;

// How far the guard band extends around an image, in pixels. It is narrow because clipping far out loses precision.
float guard_width(gpu_slice slice) {
    return 0.5 * float(max(slice.size.x, slice.size.y)) + 32.0;
}

// In 1/256 pixels, and then the linear depth.
vec3 to_subpixels(gpu_slice slice, vec4 p) {
    precise float inverse_w = 1.0 / p.w;
    precise vec2 at = p.xy * (inverse_w * float(PIXEL));
    return vec3(at, is_orthographic(slice) ? p.z : inverse_w);
}

Corner snap(vec3 subpixels) {
    return Corner(ivec2(roundEven(subpixels.xy)), subpixels.z);
}

Corner snap_if_inside(gpu_slice slice, vec4 p) {
    vec3 subpixels = to_subpixels(slice, p);
    vec2 middle = vec2(slice.size) * float(PIXEL / 2);
    bool inside =
        all(lessThanEqual(abs(subpixels.xy - middle), middle + guard_width(slice) * float(PIXEL))) && p.z >= slice.near;
    return inside ? snap(subpixels) : Corner(ivec2(NEEDS_CLIPPING), 0.0);
}

float true_depth(bool orthographic, float linear_depth) {
    return orthographic ? linear_depth : 1.0 / linear_depth;
}

bool needs_clipping(Corner a, Corner b, Corner c) {
    return max(a.at.x, max(b.at.x, c.at.x)) == NEEDS_CLIPPING;
}

bool is_small(Corner a, Corner b, Corner c) {
    return all(lessThanEqual(max(a.at, max(b.at, c.at)) - min(a.at, min(b.at, c.at)), ivec2(SMALL_SIDE * PIXEL)));
}

ivec4 bounds_of(ivec2 a, ivec2 b, ivec2 c) {
    return ivec4(min(a, min(b, c)), max(a, max(b, c)));
}

// The first and last pixels of an image whose centres lie within bounds in 1/256 pixels.
ivec4 pixel_box(uvec2 size, ivec4 bounds) {
    return ivec4(max((bounds.xy + (PIXEL / 2 - 1)) >> SUBPIXEL_BITS, 0),
                 min((bounds.zw - PIXEL / 2) >> SUBPIXEL_BITS, ivec2(size) - 1));
}

// Those with any sample there.
ivec4 box_of_all_samples(uvec2 size, ivec4 bounds) {
    return pixel_box(size, bounds + ivec2(-SAMPLE_REACH, SAMPLE_REACH).xxyy);
}

void mark_triangle(uint slice, ivec4 bounds) {
    if (!has_feature(RASTER_MARKS_CELLS)) return;
    uint view = IS_MULTISAMPLED || slice >= args.first_center ? slice - args.first_center : slice / args.batch.samples;
    mark_occupied(args.batch, view, bounds >> SUBPIXEL_BITS);
}

// Moved so that the pixels' centres take the place of their sample `i`.
gpu_triangle triangle_for_sample(gpu_triangle t, uint i) {
    return gpu_triangle(t.a - sample_offset(i), t.b - sample_offset(i), t.c - sample_offset(i), t.slopes, t.base);
}

ivec4 triangle_box(uvec2 size, gpu_triangle t) {
    return pixel_box(size, bounds_of(t.a, t.b, t.c));
}

// Positive for p to the right of a -> b on screen. 32 bits are enough for small triangles.
int edge(ivec2 a, ivec2 b, ivec2 p) {
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}
int64_t wide_edge(ivec2 a, ivec2 b, ivec2 p) {
    return int64_t(b.x - a.x) * int64_t(p.y - a.y) - int64_t(b.y - a.y) * int64_t(p.x - a.x);
}

// Component i belongs to the edge opposite corner i.
ivec3 edge_steps_x(gpu_triangle t) {
    return ivec3(t.b.y - t.c.y, t.c.y - t.a.y, t.a.y - t.b.y);
}
ivec3 edge_steps_y(gpu_triangle t) {
    return ivec3(t.c.x - t.b.x, t.a.x - t.c.x, t.b.x - t.a.x);
}

// The least value that counts as inside: a sample on an edge belongs to the triangle if that is a top or left edge.
ivec3 edge_thresholds(ivec3 step_x, ivec3 step_y) {
    return ivec3(lessThanEqual(2 * sign(step_x) + sign(step_y), ivec3(0)));
}

// How much the linear depth changes across a pixel.
float depth_slope(gpu_triangle t) {
    return (abs(dot(vec3(edge_steps_x(t)), t.slopes)) + abs(dot(vec3(edge_steps_y(t)), t.slopes))) * float(PIXEL);
}

float depth_slack(bool orthographic, float depth, float slope) {
    return DEPTH_ROUNDING * depth + DEPTH_SNAPPING * slope * (orthographic ? 1.0 : depth * depth);
}

// For the signed area that a triangle's snapped corners enclose.
bool is_back_facing(uint draw_flags, bool has_positive_area) {
    return has_positive_area != ((draw_flags & DRAW_MIRRORED) != 0u);
}

// Measuring from the least depth makes a triangle at one depth exactly so, and adds only positive terms.
gpu_triangle set_up_triangle(uint draw_flags, Corner a, Corner b, Corner c, float area) {
    vec3 depths = vec3(a.depth, b.depth, c.depth);
    float base = smallest(depths);
    vec3 slopes = (depths - base) / abs(area);
    gpu_triangle t =
        area > 0.0 ? gpu_triangle(a.at, b.at, c.at, slopes, base) : gpu_triangle(a.at, c.at, b.at, slopes.xzy, base);
    if (TARGET != TARGET_SHADOW && is_back_facing(draw_flags, area > 0.0)) {
        float bias = BACK_FACE_BIAS * (DEPTH_ROUNDING * largest(depths) + DEPTH_SNAPPING * depth_slope(t));
        t.base += (draw_flags & DRAW_ORTHOGRAPHIC) != 0u ? bias : -min(bias, 0.5 * base);
    }
    return t;
}

// An element of a visible meshlet.
struct Task {
    gpu_visible_meshlet meshlet;
    gpu_visible_draw draw;
    uint element;
};

// `name` is the meshlet's place in the queue, and then the element's in the meshlet.
Task task_of(uint name) {
    gpu_visible_meshlet meshlet = args.visible_meshlets.at[name >> ELEMENT_BITS];
    return Task(meshlet, args.visible_draws.at[meshlet.visible_draw & COUNTED_MASK],
                name & ((1u << ELEMENT_BITS) - 1u));
}

Destination task_destination(Task task) {
    return destination_of(task.draw.slice, (task.draw.first_meshlet + (task.meshlet.meshlet & COUNTED_MASK))
                                                   << ELEMENT_BITS |
                                               task.element);
}

Source task_source(Task task) {
    return source_of(task_destination(task), task.draw.draw);
}

// In the mesh's space.
mat3 task_corners(Task task) {
    uvec3 local = task.meshlet.first_vertex +
                  (uvec3(task.draw.elements.at[task.meshlet.first_element + task.element]) >> uvec3(0, 8, 16) & 255u);
    ReadWords vertices = task.draw.meshlet_vertices;
    return CORNER_VALUES(mat3, task.draw.positions,
                         uvec3(vertices.at[local.x], vertices.at[local.y], vertices.at[local.z]));
}

mat3 task_corners_in_view(Task task) {
    mat3 p = task_corners(task);
    return mat3(draw_to_view(task.draw, p[0]), draw_to_view(task.draw, p[1]), draw_to_view(task.draw, p[2]));
}

bool is_culled_by_facing(uint draw_flags, bool has_positive_area) {
    return (draw_flags & DRAW_SHOWS_BACKS) == 0u && is_back_facing(draw_flags, has_positive_area);
}

// Snapping can turn a sliver over. Cones cull by true facing, and must not decide whether it shows.
bool is_turned_over(Task task, gpu_triangle t, float area) {
    ivec3 lengths = abs(edge_steps_x(t)) + abs(edge_steps_y(t));
    if ((task.draw.flags & DRAW_SHOWS_BACKS) != 0u || abs(area) > float(lengths.x + lengths.y + lengths.z))
        return false;
    mat3 p = task_corners(task);
    return dot(unit_or(cross(p[1] - p[0], p[2] - p[0]), vec3(0)), unit_or(sight_in_mesh(task.draw, p[0]), vec3(0))) >=
           0.5 * CONE_MARGIN;
}

// The first and last pixels of one tile of a box.
ivec4 tile_pixels(ivec4 box, uint tile) {
    uint columns = uint(box.z - box.x) / uint(TILE_SIDE) + 1u;
    ivec2 first = box.xy + ivec2(tile % columns, tile / columns) * TILE_SIDE;
    return ivec4(first, min(box.zw, first + TILE_SIDE - 1));
}

uint tile_count(ivec4 box) {
    if (IS_MULTISAMPLED && is_empty(box)) return 0u;
    uvec2 tiles = uvec2(box.zw - box.xy) / uint(TILE_SIDE) + 1u;
    return tiles.x * tiles.y;
}

// A triangle within one tile.
struct Tile {
    ivec2 first, last; // the last pixel is relative to the first, and negative if the triangle misses the tile
    ivec3 inside, step_x, step_y;
    vec3 start, slopes;
    float base, slope;
    bool orthographic;
};

bool misses_tile(ivec3 inside, ivec3 step_x, ivec3 step_y, ivec2 last) {
    return any(lessThan(inside + max(step_x, 0) * last.x + max(step_y, 0) * last.y, ivec3(0)));
}

Tile set_up_tile(gpu_triangle t, bool orthographic, ivec4 pixels) {
    ivec2 first = pixels.xy, last = pixels.zw - first, point = first * PIXEL + PIXEL / 2;
    ivec3 step_x = edge_steps_x(t), step_y = edge_steps_y(t);
    i64vec3 start = i64vec3(wide_edge(t.b, t.c, point), wide_edge(t.c, t.a, point), wide_edge(t.a, t.b, point));

    // Whole pixels change an edge function by multiples of PIXEL, so within a tile its sign needs only 32 bits.
    ivec3 inside =
        ivec3(clamp((start - i64vec3(edge_thresholds(step_x, step_y))) >> SUBPIXEL_BITS, -(1l << 30), 1l << 30));
    if (misses_tile(inside, step_x, step_y, last)) last = ivec2(-1);
    return Tile(first, last, inside, step_x, step_y, vec3(start), t.slopes, t.base, depth_slope(t), orthographic);
}

// The columns between which a row's edge functions may all be positive. `per_step` is the inverse of their steps.
ivec2 row_span(Tile tile, int y, vec3 per_step) {
    vec3 crossings = -vec3(tile.inside + tile.step_y * y) * per_step;
    float first = largest(mix(vec3(0), crossings, greaterThan(tile.step_x, ivec3(0))));
    float last = smallest(mix(vec3(TILE_SIDE), crossings, lessThan(tile.step_x, ivec3(0))));
    ivec2 span = ivec2(clamp(vec2(first + 1.99, last + 1.01), 0.0, float(2 * TILE_SIDE))) - 1;
    return ivec2(max(span.x, 0), min(span.y, tile.last.x));
}

// Fills every `stride`th pixel of a tile's rows, starting `offset` into them.
void fill_tile(Tile tile, Source source, ivec2 offset, ivec2 stride) {
    vec3 per_step = 1.0 / vec3(tile.step_x);
    for (int y = offset.y; y <= tile.last.y; y += stride.y) {
        ivec2 span = row_span(tile, y, per_step);
        for (int x = span.x + offset.x; x <= span.y; x += stride.x) {
            ivec3 change = tile.step_x * x + tile.step_y * y, edges = tile.inside + change;
            if ((edges.x | edges.y | edges.z) < 0) continue;
            vec3 weights = max(tile.start + vec3(change) * float(PIXEL), 0.0);
            float depth = true_depth(tile.orthographic, tile.base + dot(weights, tile.slopes));
            put_fragment(source, uvec2(tile.first + ivec2(x, y)), depth,
                         depth_slack(tile.orthographic, depth, tile.slope));
        }
    }
}

#endif
