#include "models/model.h"

// Two triangles for each quad of a grid whose rows have columns + 1 vertices, from vertex `first` on.
static uint32_t *add_quads(uint32_t *indices, uint32_t first, uint32_t columns, uint32_t rows) {
    for (uint32_t y = 0; y < rows; y++)
        for (uint32_t x = 0; x < columns; x++, indices += 6) {
            uint32_t low = first + y * (columns + 1) + x, high = low + columns + 1;
            memcpy(indices, (uint32_t[]){low, low + 1, high + 1, low, high + 1, high}, 6 * sizeof(uint32_t));
        }
    return indices;
}

static vec3d surface_normal(model_surface_fn *surface, const void *shape, double u, double v) {
    const double step = 1e-5;
    v = fmin(fmax(v, 2 * step), 1 - 2 * step); // at a pole, u goes nowhere
    vec3d along_u = vec3d_sub(surface(shape, u + step, v).position, surface(shape, u - step, v).position);
    vec3d along_v = vec3d_sub(surface(shape, u, v + step).position, surface(shape, u, v - step).position);
    return vec3d_normalize(vec3d_cross(along_u, along_v));
}

tuff_primitive model_surface(model *m, uint32_t material, uint32_t columns, uint32_t rows, model_surface_fn *surface,
                             const void *shape) {
    uint32_t vertex_count = (columns + 1) * (rows + 1), index_count = 6 * columns * rows;
    float *positions = model_alloc(m, vertex_count, 3 * sizeof(float));
    float *normals = model_alloc(m, vertex_count, 3 * sizeof(float));
    float *uvs = model_alloc(m, vertex_count, 2 * sizeof(float));
    uint32_t *indices = model_alloc(m, index_count, sizeof(uint32_t));
    for (size_t y = 0, i = 0; y <= rows; y++)
        for (size_t x = 0; x <= columns; x++, i++) {
            double u = (double)x / columns, v = (double)y / rows;
            model_point point = surface(shape, u, v);
            vec3d_store_floats(positions + 3 * i, point.position);
            vec3d_store_floats(normals + 3 * i, surface_normal(surface, shape, u, v));
            uvs[2 * i] = (float)point.uv[0];
            uvs[2 * i + 1] = (float)point.uv[1];
        }
    add_quads(indices, 0, columns, rows);
    return (tuff_primitive){.material = material,
                            .vertex_count = vertex_count,
                            .index_count = index_count,
                            .indices = indices,
                            .positions = positions,
                            .normals = normals,
                            .uvs = {uvs}};
}

model_point model_square(const void *shape, double u, double v) {
    (void)shape;
    return (model_point){{2 * u - 1, 2 * v - 1, 0}, {u, 1 - v}};
}

model_point model_sphere(const void *shape, double u, double v) {
    (void)shape;
    double around = 2 * TUFF_PI * u, ring = sin(TUFF_PI * v);
    return (model_point){{ring * sin(around), -cos(TUFF_PI * v), ring * cos(around)}, {u, 1 - v}};
}

static void bumpy_vertex(vec3d d, float position[3], float normal[3]) {
    vec3d s = {sin(7 * d.x), sin(7 * d.y), sin(7 * d.z)};
    double radius = 1 + 0.08 * s.x * s.y * s.z;
    vec3d slope = {cos(7 * d.x) * s.y * s.z, s.x * cos(7 * d.y) * s.z, s.x * s.y * cos(7 * d.z)};
    slope = vec3d_scale(slope, 0.08 * 7 / radius);
    vec3d_store_floats(position, vec3d_scale(d, radius));
    vec3d_store_floats(normal, vec3d_normalize(vec3d_sub(vec3d_scale(d, 1 + vec3d_dot(slope, d)), slope)));
}

tuff_primitive model_bumpy_sphere(model *m, uint32_t material, uint32_t n) {
    uint32_t face_vertices = (n + 1) * (n + 1), index_count = 36 * n * n;
    float *positions = model_alloc(m, face_vertices, 18 * sizeof(float));
    float *normals = model_alloc(m, face_vertices, 18 * sizeof(float));
    uint32_t *indices = model_alloc(m, index_count, sizeof(uint32_t)), *next = indices;
    size_t i = 0;
    for (uint32_t face = 0; face < 6; face++) {
        double sign = face % 2 ? -1 : 1, on_cube[3];
        for (uint32_t y = 0; y <= n; y++)
            for (uint32_t x = 0; x <= n; x++, i++) {
                on_cube[face / 2] = sign * n;
                on_cube[(face / 2 + 1) % 3] = sign * (2.0 * x - n);
                on_cube[(face / 2 + 2) % 3] = 2.0 * y - n;
                bumpy_vertex(vec3d_normalize(vec3d_load(on_cube)), positions + 3 * i, normals + 3 * i);
            }
        next = add_quads(next, face * face_vertices, n, n);
    }
    return (tuff_primitive){.material = material,
                            .vertex_count = 6 * face_vertices,
                            .index_count = index_count,
                            .indices = indices,
                            .positions = positions,
                            .normals = normals};
}

static double lattice_value(int64_t x, int64_t y, int64_t z) {
    uint64_t hash =
        (uint64_t)x * 0x9e3779b97f4a7c15u + (uint64_t)y * 0xc2b2ae3d27d4eb4fu + (uint64_t)z * 0x165667b19e3779f9u;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93u;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93u;
    return (double)(hash >> 11) * 0x1p-53;
}

double model_noise(vec3d p) {
    const double at[3] = {p.x, p.y, p.z};
    int64_t cell[3];
    double weights[3][2], sum = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        cell[axis] = (int64_t)floor(at[axis]);
        double t = at[axis] - (double)cell[axis];
        weights[axis][1] = t * t * (3 - 2 * t);
        weights[axis][0] = 1 - weights[axis][1];
    }
    for (int corner = 0; corner < 8; corner++) {
        int x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;
        sum += weights[0][x] * weights[1][y] * weights[2][z] * lattice_value(cell[0] + x, cell[1] + y, cell[2] + z);
    }
    return sum;
}
