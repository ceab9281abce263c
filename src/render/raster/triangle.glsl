// The compute rasteriser's triangles: snapping, edge functions with the top-left rule, and depth.
#ifndef TUFF_RENDER_TRIANGLE_GLSL
#define TUFF_RENDER_TRIANGLE_GLSL

#include "render/cull/queue.glsl"

TUFF_ARGS(gpu_raster_args);
#define RASTER args

#include "render/cull/cull.glsl"
#include "render/raster/fragment.glsl"

const int SUBPIXEL_BITS = 8, PIXEL = 1 << SUBPIXEL_BITS;
const int SMALL_SIDE = 16; // the widest triangle that one thread fills
const int TILE_SIDE = 32;

// `depth` is linear on screen: the inverse of the depth in perspective.
struct Corner {
    ivec2 at;
    float depth;
};
const int NEEDS_CLIPPING = 0x7fffffff;

// Distances inside the guard band's sides. It is narrow because clipping far out loses precision.
vec4 guard_distances(vec4 p) {
    vec2 size = vec2(args.batch.size);
    float guard = 0.5 * max(size.x, size.y) + 32.0;
    precise vec4 distances = vec4(p.xy + guard * p.w, (size + guard) * p.w - p.xy);
    return distances;
}

Corner snap(gpu_slice slice, vec4 p) {
    precise float inverse_w = 1.0 / p.w;
    precise vec2 at = p.xy * inverse_w * float(PIXEL);
    return Corner(ivec2(roundEven(at)), slice.orthographic != 0u ? p.z : inverse_w);
}

Corner snap_if_inside(gpu_slice slice, vec4 p) {
    bool inside = all(greaterThanEqual(guard_distances(p), vec4(0))) && p.z >= slice.near;
    return inside ? snap(slice, p) : Corner(ivec2(NEEDS_CLIPPING), 0.0);
}

float true_depth(bool orthographic, float linear_depth) { return orthographic ? linear_depth : 1.0 / linear_depth; }

bool needs_clipping(Corner a, Corner b, Corner c) { return max(a.at.x, max(b.at.x, c.at.x)) == NEEDS_CLIPPING; }

bool is_small(Corner a, Corner b, Corner c) {
    return all(lessThanEqual(max(a.at, max(b.at, c.at)) - min(a.at, min(b.at, c.at)), ivec2(SMALL_SIDE * PIXEL)));
}

// The first and last pixels that may be written.
ivec4 target_pixels() {
    ivec4 pixels = ivec4(0, 0, args.batch.size - 1u);
    if (TARGET == TARGET_LAYERS) pixels.yw = int(args.layers.first_row) + ivec2(0, args.layers.row_count - 1u);
    return pixels;
}

// The first and last of them whose samples lie in the box of three points.
ivec4 pixel_box(ivec2 a, ivec2 b, ivec2 c) {
    ivec4 limits = target_pixels();
    return ivec4(max((min(a, min(b, c)) + (PIXEL / 2 - 1)) >> SUBPIXEL_BITS, limits.xy),
                 min((max(a, max(b, c)) - PIXEL / 2) >> SUBPIXEL_BITS, limits.zw));
}

bool is_empty(ivec4 box) { return box.x > box.z || box.y > box.w; }

// Positive for p to the right of a -> b on screen. 32 bits are enough for small triangles.
int edge(ivec2 a, ivec2 b, ivec2 p) { return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x); }
int64_t wide_edge(ivec2 a, ivec2 b, ivec2 p) {
    return int64_t(b.x - a.x) * int64_t(p.y - a.y) - int64_t(b.y - a.y) * int64_t(p.x - a.x);
}

// Component i belongs to the edge opposite corner i.
ivec3 edge_steps_x(gpu_triangle t) { return ivec3(t.b.y - t.c.y, t.c.y - t.a.y, t.a.y - t.b.y); }
ivec3 edge_steps_y(gpu_triangle t) { return ivec3(t.c.x - t.b.x, t.a.x - t.c.x, t.b.x - t.a.x); }

// The least value that counts as inside: a sample on an edge belongs to the triangle if that is a top or left edge.
ivec3 edge_thresholds(ivec3 step_x, ivec3 step_y) { return ivec3(lessThanEqual(2 * sign(step_x) + sign(step_y), ivec3(0))); }

// Measuring from the least depth makes a triangle at one depth exactly so, and adds only positive terms.
gpu_triangle clockwise_triangle(Corner a, Corner b, Corner c, float area) {
    vec3 depths = vec3(a.depth, b.depth, c.depth);
    float base = smallest(depths);
    vec3 slopes = (depths - base) / abs(area);
    return area > 0.0 ? gpu_triangle(a.at, b.at, c.at, slopes, base) : gpu_triangle(a.at, c.at, b.at, slopes.xzy, base);
}

// Whether to draw a triangle whose snapped corners enclose the signed `area`.
bool is_drawn(gpu_job job, gpu_draw draw, uint element, gpu_triangle t, float area) {
    if (area == 0.0) return false;
    if (draws_back_faces(args.batch.scene, draw.primitive)) return true;
    if ((area < 0.0) == is_mirrored(args.batch.scene.instances.at[draw.instance])) return false;

    // Snapping can turn a sliver over. Cones cull by true facing, and must not decide whether it shows.
    ivec3 lengths = abs(edge_steps_x(t)) + abs(edge_steps_y(t));
    if (abs(area) > float(lengths.x + lengths.y + lengths.z)) return true;
    mat3 p = corners_in_mesh(element_of(draw, job.meshlet, element));
    vec3 sight = sight_in_mesh(args.batch.slices.at[job.slice], args.batch.scene.instances.at[draw.instance], p[0]);
    return dot(unit_or(cross(p[1] - p[0], p[2] - p[0]), vec3(0)), unit_or(sight, vec3(0))) < 0.5 * CONE_MARGIN;
}

// Fills every `stride`th pixel of one tile of a triangle's box, starting `offset` into it.
void fill_tile(gpu_triangle t, Source source, ivec4 box, uint tile, ivec2 offset, int stride) {
    uint columns = uint(box.z - box.x) / uint(TILE_SIDE) + 1u;
    ivec2 first = box.xy + ivec2(tile % columns, tile / columns) * TILE_SIDE;
    ivec2 last = min(box.zw - first, TILE_SIDE - 1), point = first * PIXEL + PIXEL / 2;
    ivec3 step_x = edge_steps_x(t), step_y = edge_steps_y(t);
    i64vec3 start = i64vec3(wide_edge(t.b, t.c, point), wide_edge(t.c, t.a, point), wide_edge(t.a, t.b, point));

    // Whole pixels change an edge function by multiples of PIXEL, so within a tile its sign needs only 32 bits.
    ivec3 inside = ivec3(clamp((start - i64vec3(edge_thresholds(step_x, step_y))) >> SUBPIXEL_BITS, -(1l << 30), 1l << 30));
    if (any(lessThan(inside + max(step_x, 0) * last.x + max(step_y, 0) * last.y, ivec3(0)))) return;

    bool orthographic = args.batch.slices.at[source.slice].orthographic != 0u;
    for (int y = offset.y; y <= last.y; y += stride) {
        for (int x = offset.x; x <= last.x; x += stride) {
            ivec3 change = step_x * x + step_y * y, edges = inside + change;
            if ((edges.x | edges.y | edges.z) < 0) continue;
            vec3 weights = max(vec3(start) + vec3(change) * float(PIXEL), 0.0);
            put_fragment(source, uvec2(first + ivec2(x, y)), true_depth(orthographic, t.base + dot(weights, t.slopes)));
        }
    }
}

uint tile_count(ivec4 box) {
    uvec2 tiles = uvec2(box.zw - box.xy) / uint(TILE_SIDE) + 1u;
    return tiles.x * tiles.y;
}

vec4 project_vertex(gpu_slice slice, gpu_draw draw, uint vertex) {
    vec3 world = to_world(args.batch.scene.instances.at[draw.instance], draw.primitive.at[0].positions.at[vertex]);
    return project(slice, to_view(slice, world));
}

#endif
