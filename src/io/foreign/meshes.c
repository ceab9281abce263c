// assimp's meshes as primitives.
#include <meshoptimizer.h>

#include "base/sizes.h"
#include "io/foreign/import.h"
#include "io/geometry.h"
#include "io/srgb.h"
#include "scene/primitive.h"

enum { MAX_INFLUENCES = 64 };

// The attributes that are used; any but the first may be NULL.
typedef struct attributes {
    const struct aiVector3D *positions, *normals, *uvs[2];
    const struct aiColor4D *colors;
} attributes;

static bool has_any_normal(const struct aiMesh *mesh) {
    for (uint32_t i = 0; mesh->mNormals && i < mesh->mNumVertices; i++)
        if (fabsf(mesh->mNormals[i].x) + fabsf(mesh->mNormals[i].y) + fabsf(mesh->mNormals[i].z) > 0) return true;
    return false;
}

static bool has_any_color(const struct aiMesh *mesh) {
    for (uint32_t i = 0; mesh->mColors[0] && i < mesh->mNumVertices; i++)
        if (mesh->mColors[0][i].r != NO_COLOR) return true;
    return false;
}

// Some programs write bytes where colours run from 0 to 1. Then all are whole numbers and some are above 1, or, if
// they have been blended since, they are far above 1 on the whole.
float import_color_scale(const struct aiScene *source) {
    float largest = 0;
    double excess = 0;
    bool are_whole = true;
    for (uint32_t i = 0; i < source->mNumMeshes; i++) {
        const struct aiMesh *mesh = source->mMeshes[i];
        for (uint32_t j = 0; mesh->mColors[0] && j < mesh->mNumVertices; j++) {
            struct aiColor4D color = mesh->mColors[0][j];
            float brightest = fmaxf(color.r, fmaxf(color.g, color.b));
            are_whole &= color.r == floorf(color.r) && color.g == floorf(color.g) && color.b == floorf(color.b);
            largest = fmaxf(largest, brightest);
            if (color.r != NO_COLOR) excess += fminf(brightest, UINT8_MAX) - 2;
        }
    }
    return (are_whole && largest > 1) || excess > 0 ? 1.0f / UINT8_MAX : 1;
}

// assimp gives every corner of OBJ, STL and FBX a vertex of its own, which would take six times the memory.
static uint32_t weld(import *from, const struct aiMesh *mesh, const attributes *in, imported_mesh *out) {
    if (mesh->mNumBones > 0 || mesh->mNumVertices <= mesh->mNumFaces || mesh->mNumFaces == 0) return mesh->mNumVertices;
    const void *arrays[] = {in->positions, in->normals, in->uvs[0], in->uvs[1], in->colors};
    struct meshopt_Stream streams[TUFF_COUNT(arrays)];
    size_t stream_count = 0;
    for (size_t i = 0; i < TUFF_COUNT(arrays); i++) {
        size_t size = arrays[i] == in->colors ? sizeof *in->colors : sizeof *in->positions;
        if (arrays[i]) streams[stream_count++] = (struct meshopt_Stream){arrays[i], size, size};
    }
    uint32_t *remap = loader_scratch(from->load, mesh->mNumVertices, sizeof *remap);
    out->remap = remap;
    // Without indices meshoptimizer expects whole triangles, so it is given a list that covers each vertex.
    size_t index_count = tuff_align_up(mesh->mNumVertices, 3);
    uint32_t *indices = loader_scratch(from->load, index_count, sizeof *indices);
    if (!indices) return 0;
    for (uint32_t i = 0; i < mesh->mNumVertices; i++) indices[i] = i;
    return (uint32_t)meshopt_generateVertexRemapMulti(remap, indices, index_count, mesh->mNumVertices, streams,
                                                      stream_count);
}

static size_t welded(const imported_mesh *mesh, uint32_t vertex) {
    return mesh->remap ? mesh->remap[vertex] : vertex;
}

static float finite_or_zero(float value) {
    return isfinite(value) ? value : 0;
}

// These formats have v running up, and colours in sRGB.
static void copy_vertices(import *from, uint32_t source_count, const attributes *in, const imported_mesh *mesh,
                          tuff_primitive *out) {
    loader *load = from->load;
    float *positions = loader_alloc(load, out->vertex_count, 3 * sizeof(float));
    float *normals = in->normals ? loader_alloc(load, out->vertex_count, 3 * sizeof(float)) : NULL;
    float *colors = in->colors ? loader_alloc(load, out->vertex_count, 4 * sizeof(float)) : NULL, *uvs[2];
    for (int set = 0; set < 2; set++)
        out->uvs[set] = uvs[set] = in->uvs[set] ? loader_alloc(load, out->vertex_count, 2 * sizeof(float)) : NULL;
    out->positions = positions;
    out->normals = normals;
    out->colors = colors;
    // Welding numbers the vertices in the order of their first use.
    for (size_t i = 0, to = 0; i < source_count && loader_ok(load); i++) {
        if (welded(mesh, (uint32_t)i) != to) continue;
        float position[3], normal[3], color[4];
        memcpy(position, &in->positions[i], sizeof position);
        if (normals) memcpy(normal, &in->normals[i], sizeof normal);
        if (colors) memcpy(color, &in->colors[i], sizeof color);
        for (size_t j = 0; j < 3; j++) {
            if (!isfinite(position[j]))
                LOADER_FAIL(load, TUFF_ERROR_DATA, "the position of vertex %zu is not finite", i);
            positions[3 * to + j] = position[j];
            if (normals) normals[3 * to + j] = finite_or_zero(normal[j]);
            if (colors)
                colors[4 * to + j] =
                    color[0] == NO_COLOR ? 1 : srgb_to_linear(fminf(fmaxf(color[j] * from->color_scale, 0), 1));
        }
        if (colors) colors[4 * to + 3] = 1;
        for (int set = 0; set < 2; set++) {
            if (!uvs[set]) continue;
            uvs[set][2 * to] = finite_or_zero(in->uvs[set][i].x);
            uvs[set][2 * to + 1] = 1 - finite_or_zero(in->uvs[set][i].y);
        }
        to++;
    }
}

static void add_shape(import *from, const struct aiMesh *mesh, tuff_primitive primitive, imported_mesh *out) {
    uint32_t corners = shape_corners(primitive.shape);
    uint64_t count = 0;
    for (uint32_t i = 0; i < mesh->mNumFaces; i++) count += mesh->mFaces[i].mNumIndices == corners;
    if (count == 0 || !loader_within(from->load, count, from->load->desc.limits.triangles, "triangles", "triangles"))
        return;
    uint32_t *indices = loader_alloc(from->load, count * corners, sizeof *indices);
    for (const struct aiFace *face = mesh->mFaces; indices && face < mesh->mFaces + mesh->mNumFaces; face++) {
        for (uint32_t i = 0; face->mNumIndices == corners && i < corners; i++) {
            if (face->mIndices[i] < mesh->mNumVertices)
                indices[primitive.index_count++] = (uint32_t)welded(out, face->mIndices[i]);
            else
                LOADER_FAIL(from->load, TUFF_ERROR_DATA, "the index %u is out of range: there are %u vertices",
                            face->mIndices[i], mesh->mNumVertices);
        }
    }
    primitive.indices = indices;
    out->primitives[out->primitive_count++] = primitive;
}

const imported_mesh *import_mesh(import *from, uint32_t index) {
    imported_mesh *out = &from->meshes[index];
    const struct aiMesh *mesh = from->source->mMeshes[index];
    if (out->is_read || mesh->mNumVertices == 0 || !mesh->mVertices || !loader_ok(from->load)) return out;
    out->is_read = true;
    // An STL's normals are those of its faces at best, and often wrong. What assimp takes for its colours are spare
    // bytes, which programs fill in ways that contradict each other.
    attributes in = {.positions = mesh->mVertices,
                     .normals = from->format != FORMAT_STL && has_any_normal(mesh) ? mesh->mNormals : NULL,
                     .uvs = {mesh->mTextureCoords[0], mesh->mTextureCoords[1]},
                     .colors = from->format != FORMAT_STL && has_any_color(mesh) ? mesh->mColors[0] : NULL};
    tuff_primitive primitive = {.vertex_count = weld(from, mesh, &in, out),
                                .material = import_material(from, mesh, in.colors != NULL)};
    copy_vertices(from, mesh->mNumVertices, &in, out, &primitive);
    for (primitive.shape = TUFF_SHAPE_TRIANGLES; primitive.shape <= TUFF_SHAPE_POINTS; primitive.shape++)
        add_shape(from, mesh, primitive, out);
    if (mesh->mNumFaces == 0) {
        primitive.shape = TUFF_SHAPE_POINTS;
        out->primitives[out->primitive_count++] = primitive;
    }
    if (mesh->mNumAnimMeshes > 0)
        loader_warn(from->load, "the blend shapes of \"%.100s\" are ignored", mesh->mName.data);
    return out;
}

static bool counts(const struct aiMesh *mesh, const struct aiVertexWeight *weight) {
    return weight->mVertexId < mesh->mNumVertices && weight->mWeight > 0 && isfinite(weight->mWeight);
}

// Fills `used` for each vertex, and gives the largest count as a multiple of four.
static uint32_t count_influences(const struct aiMesh *mesh, uint8_t *used) {
    uint32_t most = 1;
    for (uint32_t i = 0; i < mesh->mNumBones; i++) {
        const struct aiBone *bone = mesh->mBones[i];
        for (const struct aiVertexWeight *weight = bone->mWeights; weight < bone->mWeights + bone->mNumWeights;
             weight++) {
            if (!counts(mesh, weight) || used[weight->mVertexId] == MAX_INFLUENCES) continue;
            uint32_t count = ++used[weight->mVertexId];
            most = TUFF_MAX(most, count);
        }
    }
    return (uint32_t)tuff_align_up(most, 4);
}

void import_influences(import *from, uint32_t index, uint32_t first_joint, tuff_primitive *primitives) {
    const struct aiMesh *mesh = from->source->mMeshes[index];
    uint32_t primitive_count = from->meshes[index].primitive_count;
    uint8_t *used = primitive_count > 0 ? loader_scratch(from->load, mesh->mNumVertices, 1) : NULL;
    if (!used) return;
    size_t each = count_influences(mesh, used), vertex_count = primitives[0].vertex_count;
    uint16_t *joints = loader_alloc(from->load, vertex_count * each, sizeof *joints);
    float *weights = loader_alloc(from->load, vertex_count * each, sizeof *weights);
    if (!weights) return;
    for (uint32_t i = 0; i < mesh->mNumBones; i++) {
        const struct aiBone *bone = mesh->mBones[i];
        for (const struct aiVertexWeight *weight = bone->mWeights; weight < bone->mWeights + bone->mNumWeights;
             weight++) {
            if (!counts(mesh, weight) || used[weight->mVertexId] == 0) continue;
            size_t slot = weight->mVertexId * each + --used[weight->mVertexId];
            joints[slot] = (uint16_t)(first_joint + i);
            weights[slot] = weight->mWeight;
        }
    }
    for (size_t first = 0; first < vertex_count * each; first += each)
        if (weights[first] == 0) joints[first] = (uint16_t)(first_joint + mesh->mNumBones);
    geometry_normalize_influences(joints, weights, vertex_count, each);
    for (uint32_t i = 0; i < primitive_count; i++) {
        primitives[i].influences = (uint32_t)each;
        primitives[i].joints = joints;
        primitives[i].weights = weights;
    }
}
