// Accessors, primitives and compression.
#include <meshoptimizer.h>

#include "io/support.h"

#define QUAD 0, 0, 0, 2, 0, 0, 2, 1, 0, 0, 1, 0

TEST(both_containers_give_the_quad) {
    save_glb("model.glb");
    save_gltf("model.gltf");
    for (int binary = 0; binary < 2; binary++) {
        CHECK_OK(load_path(binary ? "model.glb" : "model.gltf"));
        assert_string_equal(scene->source->format, binary ? "GLB" : "glTF");
        CHECK_VALUES(first_primitive()->positions, QUAD);
        CHECK_VALUES(first_primitive()->indices, 0, 1, 2, 0, 2, 3);
        assert_null(first_primitive()->normals);
        assert_int_equal(first_primitive()->meshlets->element_count, 2);
        assert_string_equal(warnings, "");
    }
}

TEST(memory_is_copied_and_needs_no_name) {
    save_glb("model.glb");
    tuff_bytes file = read_bytes("model.glb");
    scene = tuff_scene_load_memory(file.data, file.size, NULL, NULL);
    memset((void *)file.data, 0xFF, file.size);
    CHECK_VALUES(first_primitive()->positions, QUAD);
}

static const float *uvs_from(int accessor) {
    set(PRIMITIVE ".attributes.TEXCOORD_0", "%d", accessor);
    CHECK_OK(load_document());
    return first_primitive()->uvs[0];
}

TEST(integers_become_floats_as_the_specification_says) {
    CHECK_VALUES(uvs_from(normalized(ADD("VEC2", U8, uint8_t, 0, 255, 51, 0, 0, 0, 0, 0))), 0, 1, 0.2);
    CHECK_VALUES(uvs_from(normalized(ADD("VEC2", I8, int8_t, -128, -127, 127, 0, 0, 0, 0, 0))), -1, -1, 1, 0);
    CHECK_VALUES(uvs_from(normalized(ADD("VEC2", U16, uint16_t, 0, 65535, 13107, 0, 0, 0, 0, 0))), 0, 1, 0.2);
    CHECK_VALUES(uvs_from(normalized(ADD("VEC2", I16, int16_t, -32768, -32767, 32767, 0, 0, 0, 0, 0))), -1, -1, 1, 0);
    CHECK_VALUES(uvs_from(ADD("VEC2", I8, int8_t, -128, 5, 127, 0, 0, 0, 0, 0)), -128, 5, 127);
    CHECK_VALUES(uvs_from(ADD("VEC2", U16, uint16_t, 65535, 5, 0, 0, 0, 0, 0, 0)), 65535, 5);
}

TEST(indices_have_any_unsigned_type) {
    const int accessors[] = {ADD("SCALAR", U8, uint8_t, 3, 1, 2), ADD("SCALAR", U32, uint32_t, 3, 1, 2)};
    for (size_t i = 0; i < TUFF_COUNT(accessors); i++) {
        set(PRIMITIVE ".indices", "%d", accessors[i]);
        CHECK_OK(load_document());
        CHECK_VALUES(first_primitive()->indices, 3, 1, 2);
    }
}

TEST(interleaved_views_end_without_padding) {
    const float values[] = {9, 0, 0, 0, 9, 9, 2, 0, 0, 9, 9, 2, 1, 0, 9, 9, 0, 1, 0};
    int view = add_view(values, sizeof values);
    set("bufferViews.2.byteStride", "20");
    set("accessors.0", "{'bufferView': %d, 'byteOffset': 4, 'type': 'VEC3', 'componentType': 5126.0, 'count': 4e0}",
        view);
    CHECK_OK(load_document());
    CHECK_VALUES(first_primitive()->positions, QUAD);
}

TEST(sparse_values_replace_a_view_or_zeros) {
    int indices = add_view((uint8_t[]){1, 3}, 2), values = add_view((float[]){5, 6, 7, 8, 9, 10}, 24);
    set("accessors.0.sparse",
        "{'count': 2, 'indices': {'bufferView': %d, 'componentType': 5121}, 'values': {'bufferView': %d}}", indices,
        values);
    CHECK_OK(load_document());
    CHECK_VALUES(first_primitive()->positions, 0, 0, 0, 5, 6, 7, 2, 1, 0, 8, 9, 10);
    set("accessors.0.bufferView", "%s", "");
    CHECK_OK(load_document());
    CHECK_VALUES(first_primitive()->positions, 0, 0, 0, 5, 6, 7, 0, 0, 0, 8, 9, 10);
    set("accessors.0.count", "3");
    CHECK_FAILS(load_document(), TUFF_ERROR_DATA, "accessors[0].sparse.indices: the index 3 is out of range");
}

static const uint32_t *list_from(int mode, tuff_shape shape, uint32_t element_count) {
    set(PRIMITIVE ".mode", "%d", mode);
    CHECK_OK(load_document());
    assert_int_equal(first_primitive()->shape, shape);
    assert_int_equal(tuff_primitive_element_count(first_primitive()), element_count);
    assert_int_equal(first_primitive()->meshlets->element_count, element_count);
    return first_primitive()->indices;
}

TEST(all_seven_modes_become_lists) {
    set(PRIMITIVE ".indices", "%d", ADD("SCALAR", U8, uint8_t, 3, 2, 1, 0));
    CHECK_VALUES(list_from(0, TUFF_SHAPE_POINTS, 4), 3, 2, 1, 0);
    CHECK_VALUES(list_from(1, TUFF_SHAPE_LINES, 2), 3, 2, 1, 0);
    CHECK_VALUES(list_from(2, TUFF_SHAPE_LINES, 4), 3, 2, 2, 1, 1, 0, 0, 3);
    CHECK_VALUES(list_from(3, TUFF_SHAPE_LINES, 3), 3, 2, 2, 1, 1, 0);
    CHECK_VALUES(list_from(5, TUFF_SHAPE_TRIANGLES, 2), 3, 2, 1, 2, 0, 1);
    CHECK_VALUES(list_from(6, TUFF_SHAPE_TRIANGLES, 2), 2, 1, 3, 1, 0, 3);
    set(PRIMITIVE ".indices", "%s", "");
    CHECK_VALUES(list_from(5, TUFF_SHAPE_TRIANGLES, 2), 0, 1, 2, 1, 3, 2);
    set("accessors.0.count", "3");
    assert_null(list_from(4, TUFF_SHAPE_TRIANGLES, 1));
}

TEST(colors_get_an_alpha) {
    set(PRIMITIVE ".attributes.COLOR_0", "%d",
        normalized(ADD("VEC3", U8, uint8_t, 255, 51, 0, 0, 0, 102, 0, 0, 0, 0, 0, 0)));
    CHECK_OK(load_document());
    CHECK_VALUES(first_primitive()->colors, 1, 0.2, 0, 1, 0, 0, 0.4, 1);
}

TEST(morph_targets_move_colors_and_uvs) {
    set(PRIMITIVE ".attributes.COLOR_0", "0");
    set(PRIMITIVE ".attributes.TEXCOORD_2", "%d", ADD_FLOATS("VEC2", 0, 0, 0, 0, 0, 0, 0, 0));
    set("materials.0.normalTexture", "{'index': %d, 'texCoord': 2}", add_texture(1, 2, 3));
    set(PRIMITIVE ".targets.0.COLOR_0", "%d",
        normalized(ADD("VEC3", I8, int8_t, -127, 0, 127, 127, 0, 0, 0, 0, 0, 0, 0, 0)));
    set(PRIMITIVE ".targets.0.TEXCOORD_2", "%d", ADD_FLOATS("VEC2", -2, 3, 0, 0, 0, 0, 0, 0));
    set(PRIMITIVE ".targets.1.COLOR_0", "%d", ADD_FLOATS("VEC4", [3] = -0.5f, [15] = 0));
    CHECK_OK(load_document());
    const tuff_morph_target *targets = first_primitive()->targets;
    CHECK_VALUES(targets[0].colors, -1, 0, 1, 0, 1, 0, 0, 0);
    CHECK_VALUES(targets[0].uvs[first_material()->maps[TUFF_MAP_NORMAL].uv_set], -2, 3);
    CHECK_VALUES(targets[1].colors, 0, 0, 0, -0.5);
    assert_string_equal(warnings, "");
    set(PRIMITIVE ".targets.0.TEXCOORD_2", "0");
    CHECK_FAILS(load_document(), TUFF_ERROR_DATA, "targets[0].TEXCOORD_2: its accessor's type has 3 components");
}

TEST(tangents_count_only_with_normals) {
    set(PRIMITIVE ".attributes.TANGENT", "%d", ADD_FLOATS("VEC4", 1, 0, 0, -1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1));
    CHECK_OK(load_document());
    assert_null(first_primitive()->tangents);
    set(PRIMITIVE ".attributes.NORMAL", "%d", ADD_FLOATS("VEC3", NAN, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1));
    CHECK_OK(load_document());
    CHECK_VALUES(first_primitive()->tangents, 1, 0, 0, -1);
    CHECK_VALUES(first_primitive()->normals, 0, 0, 1);
    CHECK_HAS(warnings, "accessors[3]: it holds values that are not finite");
}

TEST(shared_accessors_share_arrays_and_meshlets) {
    set("meshes.0.primitives.1", "{'attributes': {'POSITION': 0}, 'indices': 1}");
    set("meshes.0.primitives.2", "{'attributes': {'POSITION': 0}, 'indices': 1, 'mode': 1}");
    set("meshes.0.primitives.3", "{'attributes': {}}");
    CHECK_OK(load_document());
    const tuff_primitive *all = first_primitive();
    assert_int_equal(scene->meshes[0].primitive_count, 3);
    assert_ptr_equal(all[0].indices, all[1].indices);
    assert_ptr_equal(all[0].meshlets, all[1].meshlets);
    assert_ptr_equal(all[0].positions, all[2].positions);
    assert_ptr_not_equal(all[0].meshlets, all[2].meshlets);
    assert_int_equal(all[1].material, 1);
    CHECK_VALUES(scene->materials[1].base_color, 1, 1, 1, 1);
}

// Flat ones only repeat what the faces say, so dropping them fills the meshlets; tilted ones must stay.
TEST(only_face_normals_are_dropped) {
    enum { COUNT = 3 * 100 };
    float positions[COUNT][3] = {0}, normals[COUNT][3] = {0};
    for (int i = 0; i < COUNT; i++) {
        int triangle = i / 3;
        positions[i][0] = (float)(triangle + (i % 3 == 1));
        positions[i][1] = (float)(i % 3 == 2);
        normals[i][2] = 1;
    }
    for (int tilted = 0; tilted < 2; tilted++) {
        normals[COUNT - 1][0] = tilted ? 0.01f : 0;
        set(PRIMITIVE, "{'attributes': {'POSITION': %d}}", add_accessor("VEC3", F32, positions, sizeof positions));
        set(PRIMITIVE ".attributes.NORMAL", "%d", add_accessor("VEC3", F32, normals, sizeof normals));
        CHECK_OK(load_document());
        assert_int_equal(first_primitive()->normals != NULL, tilted);
    }
}

TEST(draco_streams_stand_in_for_accessors) {
    use_draco();
    CHECK_OK(load_document());
    const tuff_primitive *quad = first_primitive();
    assert_int_equal(quad->index_count, 6);
    double area = 0;
    for (size_t i = 0; i < 6; i++) {
        const float *a = quad->positions + 3 * (size_t)quad->indices[i];
        const float *b = quad->positions + 3 * (size_t)quad->indices[i / 3 * 3 + (i + 1) % 3];
        area += (a[0] * b[1] - a[1] * b[0]) / 2;
        CHECK_VALUES(quad->uvs[0] + 2 * (size_t)quad->indices[i], a[0] / 2, a[1]);
    }
    CHECK_VALUES(&area, 2);
    set(PRIMITIVE ".extensions.KHR_draco_mesh_compression.attributes.POSITION", "7");
    CHECK_FAILS(load_document(), TUFF_ERROR_DATA, "attributes.POSITION: the Draco data has no attribute");
    set("bufferViews.2.byteLength", "40");
    CHECK_FAILS(load_document(), TUFF_ERROR_DATA, "the Draco data is broken or truncated");
}

static void compress_view(const char *path, const char *extension, const uint8_t *packed, size_t size,
                          const char *fields) {
    set(path, "{'%s': {'buffer': %d, 'byteLength': %zu, %s}}", extension, add_view(packed, size), size, fields);
}

TEST(meshopt_views_are_decoded_and_their_fallbacks_never_read) {
    static const char *const extensions[] = {"EXT_meshopt_compression", "KHR_meshopt_compression"};
    for (int version = 0; version < 2; version++) {
        reset_document();
        uint8_t packed[1024];
        // A mantissa and an exponent of -1 for each value.
        uint32_t halves[12] = {0, 0, 0, 4, 0, 0, 4, 2, 0, 0, 2, 0};
        for (size_t i = 0; i < TUFF_COUNT(halves); i++) halves[i] |= 0xFF000000u;
        size_t size = meshopt_encodeVertexBufferLevel(packed, sizeof packed, halves, 4, 12, 2, version);
        compress_view("bufferViews.0.extensions", extensions[version], packed, size,
                      "'count': 4, 'byteStride': 12, 'mode': 'ATTRIBUTES', 'filter': 'EXPONENTIAL'");
        size = (version ? meshopt_encodeIndexSequence : meshopt_encodeIndexBuffer)(packed, sizeof packed,
                                                                                   (unsigned[]){0, 1, 2, 0, 2, 3}, 6);
        compress_view("bufferViews.1.extensions", extensions[version], packed, size,
                      version ? "'count': 6, 'byteStride': 2, 'mode': 'INDICES'"
                              : "'count': 6, 'byteStride': 2, 'mode': 'TRIANGLES'");
        set("buffers.0.uri", "%s", "");
        set("buffers.1.uri", "'absent.bin'");
        CHECK_OK(load_document());
        CHECK_VALUES(first_primitive()->positions, QUAD);
        CHECK_VALUES(first_primitive()->indices, 0, 1, 2, 0, 2, 3);
    }
    set("bufferViews.0.extensions.KHR_meshopt_compression.byteLength", "20");
    CHECK_FAILS(load_document(), TUFF_ERROR_DATA, "the compressed data is broken or truncated");
    set("bufferViews.0.extensions.KHR_meshopt_compression.filter", "'QUATERNION'");
    CHECK_FAILS(load_document(), TUFF_ERROR_DATA, "do not fit together");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FILE_TEST(both_containers_give_the_quad),
        FILE_TEST(memory_is_copied_and_needs_no_name),
        FILE_TEST(integers_become_floats_as_the_specification_says),
        FILE_TEST(indices_have_any_unsigned_type),
        FILE_TEST(interleaved_views_end_without_padding),
        FILE_TEST(sparse_values_replace_a_view_or_zeros),
        FILE_TEST(all_seven_modes_become_lists),
        FILE_TEST(colors_get_an_alpha),
        FILE_TEST(morph_targets_move_colors_and_uvs),
        FILE_TEST(tangents_count_only_with_normals),
        FILE_TEST(shared_accessors_share_arrays_and_meshlets),
        FILE_TEST(only_face_normals_are_dropped),
        FILE_TEST(draco_streams_stand_in_for_accessors),
        FILE_TEST(meshopt_views_are_decoded_and_their_fallbacks_never_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
