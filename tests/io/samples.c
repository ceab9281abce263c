// Real models, from $TUFF_ASSETS or ../shared/assets. The counts are those of that folder's index.
#include "io/support.h"

static char *assets;

static void every_sample_has_its_triangles(void **state) {
    (void)state;
    static const struct {
        const char *path;
        uint32_t triangles;
    } samples[] = {
        {"gltf/Box.glb", 12},
        {"gltf/BoxInterleaved.glb", 12},
        {"gltf/BoxTextured.gltf", 12},
        {"gltf/BoxVertexColors.glb", 12},
        {"gltf/Box-Draco/Box.gltf", 12},
        {"gltf/BoxMeshopt.glb", 12},
        {"gltf/BoxTexturedWebp/BoxTexturedWebp.gltf", 12},
        {"gltf/BoxTexturedWebp/BoxTexturedWebpExt.gltf", 12},
        {"gltf/AnimatedMorphCube-Quantized/AnimatedMorphCube.gltf", 12},
        {"gltf/SimpleSparseAccessor.gltf", 12},
        {"gltf/TriangleWithoutIndices.gltf", 1},
        {"gltf/MeshPrimitiveModes.gltf", 16},
        {"gltf/MultiUVTest.glb", 12},
        {"gltf/TextureTransformTest/TextureTransformTest.gltf", 24},
        {"gltf/TextureSettingsTest.glb", 72},
        {"gltf/AlphaBlendModeTest.glb", 61},
        {"gltf/NegativeScaleTest.glb", 7724},
        {"gltf/NormalTangentMirrorTest.glb", 5240},
        {"gltf/OrientationTest.glb", 524},
        {"gltf/Cameras.gltf", 2},
        {"gltf/MetalRoughSpheresNoTextures.glb", 1040409},
        {"gltf/EmissiveStrengthTest.glb", 90},
        {"gltf/UnlitTest.glb", 88},
        {"gltf/AttenuationTest.glb", 292},
        {"gltf/ClearCoatTest.glb", 37116},
        {"gltf/Fox.glb", 576},
        {"gltf/InterpolationTest.glb", 110},
        {"gltf/SimpleInstancing.glb", 1500},
        {"gltf/Unicode❤♻Test/Unicode❤♻Test.gltf", 2},
        {"gltf/ToyCar/ToyCar.gltf", 108936},
        {"gltf/GlassVaseFlowers.glb", 14036},
        {"gltf/LightsPunctualLamp/LightsPunctualLamp.gltf", 6000},
        {"generator/Mesh_Primitives/Mesh_Primitives_00.gltf", 2},
        {"other/spider/spider.obj", 1368},
        {"other/octagonal_pocket.ply", 3262},
        {"other/idler_riser.STL", 1572},
    };
    if (!assets) {
        print_message("the sample models are absent; TUFF_ASSETS names their folder\n");
        skip();
    }
    for (size_t i = 0; i < TUFF_COUNT(samples); i++) {
        char *path = tuff_os_format("%s/%s", assets, samples[i].path);
        CHECK_OK(load_path(path));
        free(path);
        assert_string_equal(warnings, "");
        assert_int_equal(tuff_scene_count(scene).triangles, samples[i].triangles);
    }
}

int main(void) {
    const char *chosen = getenv("TUFF_ASSETS");
    assets = tuff_os_real_path(chosen ? chosen : "../shared/assets");
    const struct CMUnitTest tests[] = {FILE_TEST(every_sample_has_its_triangles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
