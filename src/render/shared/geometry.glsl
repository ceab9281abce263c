// From ids to vertices, and between mesh, world, view and pixel space.
#ifndef TUFF_RENDER_GEOMETRY_GLSL
#define TUFF_RENDER_GEOMETRY_GLSL

#include "render/shared/lens.glsl"

// `precise` makes every shader give a shared vertex the same bits, which watertight edges rest on.
vec3 transform_point(vec4 rows[3], vec3 p) {
    precise vec3 result =
        fma(vec3(rows[0].x, rows[1].x, rows[2].x), p.xxx,
            fma(vec3(rows[0].y, rows[1].y, rows[2].y), p.yyy,
                fma(vec3(rows[0].z, rows[1].z, rows[2].z), p.zzz, vec3(rows[0].w, rows[1].w, rows[2].w))));
    return result;
}

mat3 linear_part(vec4 rows[3]) {
    return transpose(mat3(rows[0].xyz, rows[1].xyz, rows[2].xyz));
}

// The inverse transpose times the determinant. It exists for flattened transforms too.
mat3 cofactors(mat3 m) {
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

bool is_mirrored(gpu_instance instance) {
    return (instance.flags & INSTANCE_MIRRORED) != 0u;
}

vec3 to_world(gpu_instance instance, vec3 position) {
    precise vec3 local = position - instance.pivot;
    return transform_point(instance.rows, local);
}

// The result is not of unit length.
vec3 normal_to_world(gpu_instance instance, vec3 normal) {
    return cofactors(linear_part(instance.rows)) * (is_mirrored(instance) ? -normal : normal);
}

vec3 to_view(gpu_slice slice, vec3 world) {
    return transform_point(slice.rows, world);
}

bool is_orthographic(gpu_slice slice) {
    return (slice.flags & SLICE_ORTHOGRAPHIC) != 0u;
}
bool has_lens(gpu_slice slice) {
    return has_feature(FEATURE_LENSES) && (slice.flags & SLICE_HAS_LENS) != 0u;
}

// Without a lens: xy / w is the position in pixels, and z the depth.
vec4 project(gpu_slice slice, vec3 view) {
    float w = is_orthographic(slice) ? 1.0 : view.z;
    precise vec2 xy = fma(slice.focal, view.xy, slice.center * w);
    return vec4(xy, view.z, w);
}

// The same for any slice of a view whose lens is `lens`. A point that has no image gets a w of zero or less.
vec4 project_through(gpu_lens lens, gpu_slice slice, vec3 view) {
    if (!has_lens(slice)) return project(slice, view);
    vec3 direction = unit_or(view, vec3(0, 0, 1));
    return vec4(lens_project(lens, direction) * slice.focal + slice.center, safe_length(view),
                float(lens.model != LENS_DISTORTED || view.z > 0.0));
}

// Without a lens: the point in view space at a position in pixels.
vec3 unproject(gpu_slice slice, vec2 position, float depth) {
    vec2 offset = (position - slice.center) / slice.focal;
    return vec3(is_orthographic(slice) ? offset : offset * depth, depth);
}

// A lens's table is read for the nearest pixel inside the image.
vec3 lens_ray(gpu_slice slice, ivec2 pixel) {
    uvec2 at = uvec2(clamp(pixel, ivec2(0), ivec2(slice.size) - 1));
    return slice.rays.at[at.y * slice.size.x + at.x].xyz;
}

// The point in view space that a pixel's sample shows at a depth.
vec3 pixel_point(gpu_slice slice, ivec2 pixel, float depth) {
    return has_lens(slice) ? lens_ray(slice, pixel) * depth : unproject(slice, vec2(pixel) + 0.5, depth);
}

uint slice_pixel(gpu_slice slice, uvec2 pixel) {
    return slice.first_pixel + pixel.y * slice.size.x + pixel.x;
}

vec3 direction_to_world(gpu_slice slice, vec3 direction) {
    return direction * linear_part(slice.rows);
}

// The unit direction in the world of a pixel's ray; zero where a lens gives none.
vec3 ray_direction(gpu_slice slice, uvec2 pixel) {
    if (has_lens(slice)) return direction_to_world(slice, lens_ray(slice, ivec2(pixel)));
    return is_orthographic(slice) ? slice.rows[2].xyz
                                  : normalize(direction_to_world(slice, unproject(slice, vec2(pixel) + 0.5, 1.0)));
}

// The length that one pixel covers at a depth.
float pixel_size(gpu_slice slice, float depth) {
    return (is_orthographic(slice) ? 1.0 : depth) / slice.focal.y;
}

// Without a lens. Inward planes in view space through the left, right, top and bottom of a rectangle of pixels.
bool sphere_touches_rectangle(gpu_slice slice, vec3 center, float radius, vec2 low, vec2 high) {
    vec4 slopes = (vec4(low, high) - slice.center.xyxy) / slice.focal.xyxy;
    bool parallel = is_orthographic(slice);
    vec4 inside = (center.xyxy - slopes * (parallel ? 1.0 : center.z)) * vec4(1, 1, -1, -1);
    vec4 margin = parallel ? vec4(radius) : radius * sqrt(1.0 + slopes * slopes);
    return !any(lessThan(inside, -margin)) && !(center.z + radius < slice.near) && !(center.z - radius > slice.far);
}

// The draw of the slice's world that holds a meshlet.
uint find_draw(gpu_slice slice, uint meshlet) {
    uint low = 0u;
    FIND_LAST(low, slice.draw_count, i, slice.draws.at[i].first_meshlet <= meshlet)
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
    uint index; // among the primitive's elements
    uvec3 vertices;
};

Element element_of(gpu_draw draw, uint meshlet_index, uint element) {
    gpu_meshlet meshlet = draw.primitive.at[0].meshlets.at[meshlet_index];
    uvec3 corners = local_corners(draw.primitive, meshlet, element);
    return Element(draw.primitive, draw.instance, meshlet.first_element + element,
                   uvec3(meshlet_vertex(draw.primitive, meshlet, corners.x),
                         meshlet_vertex(draw.primitive, meshlet, corners.y),
                         meshlet_vertex(draw.primitive, meshlet, corners.z)));
}

Element named_element(gpu_draw draw, uint id) {
    return element_of(draw, (id >> ELEMENT_BITS) - draw.first_meshlet, id & ((1u << ELEMENT_BITS) - 1u));
}

uint material_index(Primitives primitive, gpu_instance instance) {
    return instance.material != NO_INDEX ? instance.material : primitive.at[0].material;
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

// Where a pixel's ray meets an element: the corners' weights, how they change from one pixel to the next, and the depth
// in the slice's terms.
struct Hit {
    vec3 weights, weights_dx, weights_dy;
    float depth;
};

Hit hit_line(mat3 corners, vec3 depths, vec3 origin, vec3 direction) {
    vec3 along = cross(corners[1] - corners[0], direction), to_ray = cross(origin - corners[0], direction);
    float t = dot(along, along) > 0.0 ? saturate(dot(to_ray, along) / dot(along, along)) : 0.0;
    return Hit(vec3(1.0 - t, t, 0), vec3(0), vec3(0), mix(depths.x, depths.y, t));
}

// How a lens's ray changes along an axis of the image, on whichever side there is a ray.
vec3 lens_ray_step(gpu_slice slice, ivec2 pixel, vec3 ray, ivec2 axis) {
    vec3 ahead = lens_ray(slice, pixel + axis), behind = lens_ray(slice, pixel - axis);
    return ahead != ray && ahead != vec3(0) ? ahead - ray : behind != vec3(0) ? ray - behind : vec3(0);
}

// `corners` are in view space.
Hit hit_element(gpu_slice slice, bool is_triangle, mat3 corners, uvec2 pixel) {
    vec3 through = pixel_point(slice, ivec2(pixel), 1.0);
    bool parallel = is_orthographic(slice);
    vec3 origin = vec3(parallel ? through.xy : vec2(0), 0), direction = parallel ? vec3(0, 0, 1) : through;
    vec3 depths = has_lens(slice) ? direction * corners : vec3(corners[0].z, corners[1].z, corners[2].z);
    if (!is_triangle) return hit_line(corners, depths, origin, direction);

    vec3 edge1 = corners[1] - corners[0], edge2 = corners[2] - corners[0], area = cross(edge1, edge2);
    vec3 normal = unit_or(area, vec3(0));
    float facing = dot(direction, normal), size = dot(area, normal);
    if (!(abs(facing) > 1e-12 && size > 1e-37)) return Hit(vec3(1.0 / 3.0), vec3(0), vec3(0), depths.x);

    float depth = dot(corners[0] - origin, normal) / facing;
    vec3 gradient1 = cross(edge2, normal) / size, gradient2 = cross(normal, edge1) / size;
    mat3 gradients = mat3(-gradient1 - gradient2, gradient1, gradient2);
    vec2 step = (parallel ? 1.0 : depth) / slice.focal;
    vec3 dx = vec3(step.x, 0, 0), dy = vec3(0, step.y, 0);
    if (has_lens(slice)) {
        dx = depth * lens_ray_step(slice, ivec2(pixel), direction, ivec2(1, 0));
        dy = depth * lens_ray_step(slice, ivec2(pixel), direction, ivec2(0, 1));
    }

    // Snapping lets a pixel lie just outside, which on a sliver would extrapolate wildly.
    vec3 weights = max(vec3(1, 0, 0) + (origin + depth * direction - corners[0]) * gradients, 0.0);
    return Hit(weights / (weights.x + weights.y + weights.z), (dx - direction * (dot(normal, dx) / facing)) * gradients,
               (dy - direction * (dot(normal, dy) / facing)) * gradients,
               clamp(depth, max(smallest(depths), slice.near), max(largest(depths), slice.near)));
}

#endif
