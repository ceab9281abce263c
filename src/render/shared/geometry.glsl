// From ids to vertices, and between mesh, world, view and pixel space.
#ifndef TUFF_RENDER_GEOMETRY_GLSL
#define TUFF_RENDER_GEOMETRY_GLSL

#include "render/shared/math.glsl"

// `precise` makes every shader give a shared vertex the same bits, which watertight edges rest on.
vec3 transform_point(vec4 rows[3], vec3 p) {
    precise vec3 result = fma(vec3(rows[0].x, rows[1].x, rows[2].x), p.xxx,
                              fma(vec3(rows[0].y, rows[1].y, rows[2].y), p.yyy,
                                  fma(vec3(rows[0].z, rows[1].z, rows[2].z), p.zzz,
                                      vec3(rows[0].w, rows[1].w, rows[2].w))));
    return result;
}

mat3 linear_part(vec4 rows[3]) { return transpose(mat3(rows[0].xyz, rows[1].xyz, rows[2].xyz)); }

// The inverse transpose times the determinant. It exists for flattened transforms too.
mat3 cofactors(mat3 m) { return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])); }

bool is_mirrored(gpu_instance instance) { return (instance.flags & INSTANCE_MIRRORED) != 0u; }

vec3 to_world(gpu_instance instance, vec3 position) {
    precise vec3 local = position - instance.pivot;
    return transform_point(instance.rows, local);
}

// The result is not of unit length.
vec3 normal_to_world(gpu_instance instance, vec3 normal) {
    return cofactors(linear_part(instance.rows)) * (is_mirrored(instance) ? -normal : normal);
}

vec3 to_view(gpu_slice slice, vec3 world) { return transform_point(slice.rows, world); }

// xy / w is the position in pixels, and z the depth.
vec4 project(gpu_slice slice, vec3 view) {
    float w = slice.orthographic != 0u ? 1.0 : view.z;
    precise vec2 xy = fma(slice.focal, view.xy, slice.center * w);
    return vec4(xy, view.z, w);
}

vec3 unproject(gpu_slice slice, vec2 position, float depth) {
    vec2 offset = (position - slice.center) / slice.focal;
    return vec3(slice.orthographic != 0u ? offset : offset * depth, depth);
}

vec3 direction_to_world(gpu_slice slice, vec3 direction) { return direction * linear_part(slice.rows); }

// The unit direction in the world of the ray through a position in pixels.
vec3 ray_direction(gpu_slice slice, vec2 position) {
    return slice.orthographic != 0u ? slice.rows[2].xyz
                                    : normalize(direction_to_world(slice, unproject(slice, position, 1.0)));
}

// The length that one pixel covers at a depth.
float pixel_size(gpu_slice slice, float depth) { return (slice.orthographic != 0u ? 1.0 : depth) / slice.focal.y; }

// Inward planes in view space through the left, right, top and bottom of a rectangle of pixels.
bool sphere_touches_rectangle(gpu_slice slice, vec3 center, float radius, vec2 low, vec2 high) {
    vec4 slopes = (vec4(low, high) - slice.center.xyxy) / slice.focal.xyxy;
    bool parallel = slice.orthographic != 0u;
    vec4 inside = (center.xyxy - slopes * (parallel ? 1.0 : center.z)) * vec4(1, 1, -1, -1);
    vec4 reach = parallel ? vec4(radius) : radius * sqrt(1.0 + slopes * slopes);
    return !any(lessThan(inside, -reach)) && !(center.z + radius < slice.near);
}

// The draw of the slice's world that holds a meshlet.
uint find_draw(gpu_scene scene, gpu_slice slice, uint meshlet) {
    uint low = slice.first_draw;
    FIND_LAST(low, slice.draw_count, i, scene.draws.at[i].first_meshlet <= meshlet)
    return low;
}

uint element_id(gpu_draw draw, uint meshlet, uint element) {
    return (draw.first_meshlet + meshlet) << ELEMENT_BITS | element;
}

uvec3 local_corners(Primitives primitive, gpu_meshlet meshlet, uint element) {
    return uvec3(primitive.at[0].elements.at[meshlet.first_element + element]) >> uvec3(0, 8, 16) & 255u;
}

uint meshlet_vertex(Primitives primitive, gpu_meshlet meshlet, uint corner) {
    return primitive.at[0].meshlet_vertices.at[meshlet.first_vertex + corner];
}

// A triangle, or a line or point with its last corner repeated.
struct Element {
    Primitives primitive;
    uint instance;
    uvec3 vertices;
};

Element element_of(gpu_draw draw, uint meshlet_index, uint element) {
    gpu_meshlet meshlet = draw.primitive.at[0].meshlets.at[meshlet_index];
    uvec3 corners = local_corners(draw.primitive, meshlet, element);
    return Element(draw.primitive, draw.instance,
                   uvec3(meshlet_vertex(draw.primitive, meshlet, corners.x),
                         meshlet_vertex(draw.primitive, meshlet, corners.y),
                         meshlet_vertex(draw.primitive, meshlet, corners.z)));
}

Element find_element(gpu_scene scene, gpu_slice slice, uint id) {
    gpu_draw draw = scene.draws.at[find_draw(scene, slice, id >> ELEMENT_BITS)];
    return element_of(draw, (id >> ELEMENT_BITS) - draw.first_meshlet, id & ((1u << ELEMENT_BITS) - 1u));
}

// An attribute's values at an element's corners, as the columns of a matrix.
#define CORNER_VALUES(matrix, pointer, vertices)                                                                       \
    matrix((pointer).at[(vertices).x], (pointer).at[(vertices).y], (pointer).at[(vertices).z])

mat3 corners_in_mesh(Element element) {
    ReadVec3s positions = element.primitive.at[0].positions;
    return CORNER_VALUES(mat3, positions, element.vertices);
}

mat3 corners_in_world(Element element, gpu_instance instance) {
    mat3 p = corners_in_mesh(element);
    return mat3(to_world(instance, p[0]), to_world(instance, p[1]), to_world(instance, p[2]));
}

mat3 corners_in_view(gpu_slice slice, mat3 world) {
    return mat3(to_view(slice, world[0]), to_view(slice, world[1]), to_view(slice, world[2]));
}

// Where a pixel's ray meets an element: the corners' weights, and how they change from one pixel to the next.
struct Hit {
    vec3 weights, weights_dx, weights_dy;
    float depth;
};

Hit hit_line(mat3 corners, vec3 origin, vec3 direction) {
    vec3 along = cross(corners[1] - corners[0], direction), to_ray = cross(origin - corners[0], direction);
    float share = dot(along, along) > 0.0 ? saturate(dot(to_ray, along) / dot(along, along)) : 0.0;
    return Hit(vec3(1.0 - share, share, 0), vec3(0), vec3(0), mix(corners[0].z, corners[1].z, share));
}

// `corners` are in view space.
Hit hit_element(gpu_slice slice, bool is_triangle, mat3 corners, uvec2 pixel) {
    vec3 through = unproject(slice, vec2(pixel) + 0.5, 1.0);
    bool parallel = slice.orthographic != 0u;
    vec3 origin = vec3(parallel ? through.xy : vec2(0), 0), direction = vec3(parallel ? vec2(0) : through.xy, 1);
    if (!is_triangle) return hit_line(corners, origin, direction);

    vec3 edge1 = corners[1] - corners[0], edge2 = corners[2] - corners[0], area = cross(edge1, edge2);
    vec3 normal = unit_or(area, vec3(0));
    float facing = dot(direction, normal), size = dot(area, normal);
    vec3 depths = vec3(corners[0].z, corners[1].z, corners[2].z);
    if (!(abs(facing) > 1e-12 && size > 1e-37)) return Hit(vec3(1.0 / 3.0), vec3(0), vec3(0), depths.x);

    float depth = dot(corners[0] - origin, normal) / facing;
    vec3 gradient1 = cross(edge2, normal) / size, gradient2 = cross(normal, edge1) / size;
    mat3 gradients = mat3(-gradient1 - gradient2, gradient1, gradient2);
    vec2 step = (parallel ? 1.0 : depth) / slice.focal;

    // Snapping lets a pixel lie just outside, which on a sliver would extrapolate wildly.
    vec3 weights = max(vec3(1, 0, 0) + (origin + depth * direction - corners[0]) * gradients, 0.0);
    return Hit(weights / (weights.x + weights.y + weights.z),
               (vec3(1, 0, 0) - direction * (normal.x / facing)) * step.x * gradients,
               (vec3(0, 1, 0) - direction * (normal.y / facing)) * step.y * gradients,
               clamp(depth, max(smallest(depths), slice.near), largest(depths)));
}

#endif
