#include "io/gltf/draco_shim.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

static const draco::Mesh *unwrap(const draco_mesh *mesh) {
    return reinterpret_cast<const draco::Mesh *>(mesh);
}

bool draco_peek(const void *bytes, size_t size, draco_counts *counts) try {
    draco::DecoderBuffer buffer;
    buffer.Init(static_cast<const char *>(bytes), size, DRACO_BITSTREAM_VERSION(2, 2));
    draco::DracoHeader header;
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() || header.version_major != 2 ||
        header.version_minor != 2 || header.encoder_type != draco::TRIANGULAR_MESH)
        return false;
    draco::GeometryMetadata metadata;
    if (header.flags & METADATA_FLAG_MASK && !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))
        return false;
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
        return draco::DecodeVarint(&counts->triangles, &buffer) && draco::DecodeVarint(&counts->vertices, &buffer);
    uint8_t traversal;
    return buffer.Decode(&traversal) && draco::DecodeVarint(&counts->vertices, &buffer) &&
           draco::DecodeVarint(&counts->triangles, &buffer);
} catch (const std::exception &) {
    return false;
}

draco_mesh *draco_decode(const void *bytes, size_t size, draco_counts *counts) try {
    draco::DecoderBuffer buffer;
    buffer.Init(static_cast<const char *>(bytes), size);
    auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!result.ok()) return nullptr;
    std::unique_ptr<draco::Mesh> mesh = std::move(result).value();
    *counts = {mesh->num_points(), mesh->num_faces()};
    return reinterpret_cast<draco_mesh *>(mesh.release());
} catch (const std::exception &) {
    return nullptr;
}

void draco_free(draco_mesh *mesh) {
    delete unwrap(mesh);
}

void draco_copy_indices(const draco_mesh *mesh, uint32_t *out) {
    for (draco::FaceIndex face(0); face < unwrap(mesh)->num_faces(); ++face)
        for (const draco::PointIndex &point : unwrap(mesh)->face(face)) *out++ = point.value();
}

static uint32_t gl_type(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8: return 5120;
    case draco::DT_UINT8: return 5121;
    case draco::DT_INT16: return 5122;
    case draco::DT_UINT16: return 5123;
    case draco::DT_UINT32: return 5125;
    case draco::DT_FLOAT32: return 5126;
    default: return 0;
    }
}

bool draco_describe(const draco_mesh *mesh, uint32_t id, draco_attribute *attribute) {
    const draco::PointAttribute *found = unwrap(mesh)->GetAttributeByUniqueId(id);
    if (found) *attribute = {found->num_components(), gl_type(found->data_type())};
    return found != nullptr;
}

bool draco_copy_values(const draco_mesh *mesh, uint32_t id, void *out) {
    const draco::PointAttribute *attribute = unwrap(mesh)->GetAttributeByUniqueId(id);
    size_t size = attribute->num_components() * static_cast<size_t>(draco::DataTypeLength(attribute->data_type()));
    if (!attribute->is_mapping_identity() && attribute->indices_map_size() < unwrap(mesh)->num_points()) return false;
    for (draco::PointIndex point(0); point < unwrap(mesh)->num_points(); ++point) {
        draco::AttributeValueIndex value = attribute->mapped_index(point);
        if (value.value() >= attribute->size()) return false;
        memcpy(static_cast<char *>(out) + point.value() * size, attribute->GetAddress(value), size);
    }
    return true;
}
