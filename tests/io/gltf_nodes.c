// Scenes, nodes, lights, cameras, skins and animations, and so tuff_scene_pose too.
#include "io/support.h"

#define HALF_ROOT 0.70710678f
#define QUARTER_TURN_Z "[0, 0, 0.7071067811865476, 0.7071067811865476]"

static const double *posed_at(double time) {
    CHECK_OK(tuff_scene_pose(scene, 0, time));
    return scene->instances[0].transform;
}

static void animate(const char *path, const char *interpolation, int times, int values) {
    set("animations.0",
        "{'name': 'walk', 'samplers': [{'input': %d, 'output': %d, 'interpolation': '%s'}],"
        "'channels': [{'sampler': 0, 'target': {'node': 0, 'path': '%s'}}]}",
        times, values, interpolation, path);
    CHECK_OK(load_document());
}

TEST(children_inherit_from_parents_listed_after_them) {
    set("scenes.0.nodes", "[1]");
    set("nodes",
        "[{'mesh': 0, 'name': 'leaf', 'translation': [1, 0, 0], 'rotation': " QUARTER_TURN_Z ", 'scale': [2, 3, 4]},"
        "{'children': [0], 'matrix': [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1e9, 0.125, 0, 1]}]");
    CHECK_OK(load_document());
    assert_string_equal(scene->instances[0].name, "leaf");
    CHECK_VALUES(scene->instances[0].transform, 0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 4, 0, 999999999, 0.125, 0, 1);
}

TEST(one_scene_is_read) {
    set("nodes.1", "{'mesh': 0, 'name': 'second'}");
    set("scenes.1", "{'name': 'night', 'nodes': [1]}");
    set("scene", "1");
    const char *keys[] = {NULL, "0", "night"};
    for (uint32_t i = 0; i < TUFF_COUNT(keys); i++) {
        options.scene = keys[i];
        CHECK_OK(load_document());
        assert_int_equal(scene->instance_count, 1);
        assert_int_equal(scene->instances[0].name != NULL, i != 1);
    }
    options.scene = "2";
    CHECK_FAILS(load_document(), TUFF_ERROR_DATA, "no scene \"2\"; the model has 0 (unnamed), 1 (night)");
    options.scene = NULL;
    set("scene", "%s", "");
    set("scenes", "%s", "");
    CHECK_OK(load_document());
    assert_int_equal(scene->instance_count, 2);
}

TEST(gpu_instances_apply_before_their_node) {
    set("nodes.0.scale", "[10, 10, 10]");
    set("nodes.0.extensions.EXT_mesh_gpu_instancing.attributes.TRANSLATION", "%d",
        ADD_FLOATS("VEC3", 0, 0, 0, 1, 2, 3));
    set("nodes.0.extensions.EXT_mesh_gpu_instancing.attributes.ROTATION", "%d",
        normalized(ADD("VEC4", I8, int8_t, 0, 0, 0, 127, 0, 0, 90, 90)));
    CHECK_OK(load_document());
    assert_int_equal(scene->instance_count, 2);
    CHECK_VALUES(scene->instances[1].transform, 0, 10, 0, 0, -10, 0, 0, 0, 0, 0, 10, 0, 10, 20, 30, 1);
    set("nodes.0.extensions.EXT_mesh_gpu_instancing.attributes.SCALE", "0");
    CHECK_FAILS(load_document(), TUFF_ERROR_DATA, "attributes.SCALE: its accessor's count is 4, and it needs 2");
}

TEST(invisible_nodes_hide_their_children) {
    set("scenes.0.nodes", "[1]");
    set("nodes.1", "{'children': [0], 'extensions': {'KHR_node_visibility': {'visible': false}}}");
    CHECK_OK(load_document());
    assert_true(scene->instances[0].hidden && scene_bounds().empty);
}

TEST(lights_and_cameras_look_down_their_nodes_negative_z) {
    set("extensions.KHR_lights_punctual.lights",
        "[{'type': 'spot', 'color': [1, 0.5, 0], 'intensity': 7, 'range': 3, 'spot': {'innerConeAngle': 0.25}}]");
    set("cameras", "[{'type': 'orthographic', 'orthographic': {'xmag': 9, 'ymag': 2, 'znear': 0, 'zfar': 1}},"
                   "{'name': 'lens', 'type': 'perspective', 'perspective': {'yfov': 1.5707963267948966, 'znear': 1}}]");
    set("nodes.0", "{'name': 'tripod', 'camera': 1, 'translation': [1, 2, 3], 'scale': [5, 5, 5], 'rotation': "
                   "[0.7071067811865476, 0, 0, 0.7071067811865476],"
                   "'extensions': {'KHR_lights_punctual': {'light': 0}}}");
    CHECK_OK(load_document());
    const tuff_light *light = scene->lights;
    assert_true(scene->light_count == 1 && light->kind == TUFF_LIGHT_SPOT);
    CHECK_VALUES(light->position, 1, 2, 3);
    CHECK_VALUES(light->direction, 0, 1, 0);
    CHECK_VALUES(((float[]){light->color[1], light->intensity, light->range, light->inner_cone, light->outer_cone}),
                 0.5, 7, 3, 0.25, 0.7853982);
    CHECK_VALUES(&scene->cameras[0].height, 4);
    CHECK_VALUES(&scene->cameras[1].fov, 90);
    CHECK_VALUES(scene->cameras[1].target, 1, 3, 3);
    CHECK_VALUES(scene->cameras[1].up, 0, 0, 1);
    const char *keys[] = {"lens", "tripod", "1"};
    for (size_t i = 0; i < TUFF_COUNT(keys); i++) {
        uint32_t index = 0;
        CHECK_OK(tuff_scene_find_camera(scene, keys[i], &index));
        assert_int_equal(index, 1);
    }
}

TEST(linear_and_step_keys_are_clamped_to_their_ends) {
    int times = ADD_FLOATS("SCALAR", 0.1f, 0.3f, 1.3f), values = ADD_FLOATS("VEC3", 1, 0, 0, 2, 0, 0, 6, 0, 0);
    set("nodes.0.translation", "[-5, 0, 0]");
    animate("translation", "LINEAR", times, values);
    CHECK_VALUES(scene->instances[0].transform + 12, -5);
    CHECK_VALUES(posed_at(-1) + 12, 1);
    CHECK_VALUES(posed_at(0.55) + 12, 3);
    CHECK_VALUES(posed_at(INFINITY) + 12, 6);
    CHECK_OK(tuff_scene_pose(scene, TUFF_NONE, 0));
    CHECK_VALUES(scene->instances[0].transform + 12, -5);
    CHECK_VALUES((double[]){tuff_scene_animation(scene, 0).duration}, 1.3);
    CHECK_FAILS(tuff_scene_pose(scene, 1, 0), TUFF_ERROR_USAGE, "no animation 1");
    CHECK_FAILS(tuff_scene_find_animation(scene, "run", &(uint32_t){0}), TUFF_ERROR_DATA, "0 (walk)");
    animate("translation", "STEP", times, values);
    CHECK_VALUES(posed_at(0.29) + 12, 1);
    CHECK_VALUES(posed_at(0.3) + 12, 2); // although the float 0.3 is above the double
}

// With x = t^3 on 0 to 2, the keys are 0 and 8 and the slopes 0 and 12.
TEST(cubic_splines_scale_their_tangents_by_the_interval) {
    animate("translation", "CUBICSPLINE", ADD_FLOATS("SCALAR", 0, 2),
            ADD_FLOATS("VEC3", 99, 0, 0, 0, 0, 0, 0, 0, 0, 12, 0, 0, 8, 0, 0, 99, 0, 0));
    CHECK_VALUES(posed_at(0.5) + 12, 0.125);
    CHECK_VALUES(posed_at(1.5) + 12, 3.375);
    CHECK_VALUES(posed_at(9) + 12, 8);
}

// A third of the way is 30 degrees; blending the components would give 29.3.
TEST(rotations_take_the_short_arc_at_an_even_pace) {
    animate("rotation", "LINEAR", ADD_FLOATS("SCALAR", 0, 3),
            ADD_FLOATS("VEC4", 0, 0, 0, 1, 0, 0, -HALF_ROOT, -HALF_ROOT));
    CHECK_VALUES(posed_at(1), sqrt(3) / 2, 0.5, 0);
}

TEST(morph_weights_come_from_the_mesh_the_node_or_an_animation) {
    int along_z = ADD_FLOATS("VEC3", 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    set(PRIMITIVE ".targets", "[{'POSITION': %d}, {'POSITION': 0}]", along_z);
    set("meshes.0.weights", "[3, 0]");
    CHECK_OK(load_document());
    tuff_bounds bounds = scene_bounds();
    CHECK_VALUES(bounds.max, 2, 1, 3);
    set("nodes.0.weights", "[0, 1]");
    animate("weights", "LINEAR", ADD_FLOATS("SCALAR", 0, 1), ADD_FLOATS("SCALAR", 0, 0, 8, 2));
    bounds = scene_bounds();
    CHECK_VALUES(bounds.max, 4, 2, 0);
    posed_at(0.25);
    CHECK_VALUES(scene->instances[0].weights, 2, 0.5);
    bounds = scene_bounds();
    CHECK_VALUES(bounds.max, 3, 1.5, 2);
}

// The left corners follow joint 0, and the right ones both joints equally, the second through a further set.
static void add_skin(const char *root) {
    set("scenes.0.nodes", "[0, 1]");
    set("nodes",
        "[{'mesh': 0, 'skin': 0, 'translation': [50, 50, 50]}, {'children': [2], %s}, {'translation': [1, 0, 4]}]",
        root);
    set("skins.0", "{'joints': [1, 2], 'inverseBindMatrices': %d}",
        ADD_FLOATS("MAT4", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0,
                   1));
    set(PRIMITIVE ".attributes.JOINTS_0", "%d",
        ADD("VEC4", U8, uint8_t, 0, 200, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
    set(PRIMITIVE ".attributes.WEIGHTS_0", "%d",
        normalized(ADD("VEC4", U8, uint8_t, 255, 0, 0, 0, 127, 0, 0, 0, 127, 0, 0, 0, 255, 0, 0, 0)));
    set(PRIMITIVE ".attributes.JOINTS_1", "%d",
        ADD("VEC4", U16, uint16_t, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0));
    set(PRIMITIVE ".attributes.WEIGHTS_1", "%d",
        normalized(ADD("VEC4", U8, uint8_t, 0, 0, 0, 0, 127, 0, 0, 0, 127, 0, 0, 0, 0, 0, 0, 0)));
}

TEST(skins_ignore_their_node_and_stay_precise_far_away) {
    add_skin("'translation': [1e9, 0.25, 0]");
    CHECK_OK(load_document());
    assert_int_equal(first_primitive()->influences, 8);
    CHECK_VALUES(first_primitive()->weights + 8, 0.5, 0, 0, 0, 0.5);
    tuff_bounds bounds = scene_bounds();
    CHECK_VALUES(bounds.min, 1e9, 0.25, 0);
    CHECK_VALUES(bounds.max, 1e9 + 2, 1.25, 2);
    set("skins.0.joints", "[1]");
    CHECK_FAILS(load_document(), TUFF_ERROR_DATA, "nodes[0].skin: its mesh's joint index 1 is out of range");
}

TEST(a_mirrored_skeleton_mirrors_the_instance) {
    add_skin("'scale': [1, -1, 1]");
    CHECK_OK(load_document());
    const double *m = scene->instances[0].transform;
    assert_true(m[0] * m[5] * m[10] < 0);
    tuff_bounds bounds = scene_bounds();
    CHECK_VALUES(bounds.min, 0, -1, 0);
    CHECK_VALUES(bounds.max, 2, 0, 2);
}

TEST(a_hundred_thousand_nested_nodes_need_no_stack) {
    enum { DEPTH = 100000 };
    json_t *nodes = json_object_get(document, "nodes");
    for (int i = 0; i < DEPTH; i++)
        json_array_append_new(nodes, json_pack("{s[i] s[iii]}", "children", i, "translation", 1, 0, 0));
    set("scenes.0.nodes", "[%d]", DEPTH);
    CHECK_OK(load_document());
    CHECK_VALUES(scene->instances[0].transform + 12, DEPTH);
    options.limits.nesting = DEPTH;
    CHECK_FAILS(load_document(), TUFF_ERROR_LIMIT, "nodes[0]: 100001 levels of nested nodes are past the limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FILE_TEST(children_inherit_from_parents_listed_after_them),
        FILE_TEST(one_scene_is_read),
        FILE_TEST(gpu_instances_apply_before_their_node),
        FILE_TEST(invisible_nodes_hide_their_children),
        FILE_TEST(lights_and_cameras_look_down_their_nodes_negative_z),
        FILE_TEST(linear_and_step_keys_are_clamped_to_their_ends),
        FILE_TEST(cubic_splines_scale_their_tangents_by_the_interval),
        FILE_TEST(rotations_take_the_short_arc_at_an_even_pace),
        FILE_TEST(morph_weights_come_from_the_mesh_the_node_or_an_animation),
        FILE_TEST(skins_ignore_their_node_and_stay_precise_far_away),
        FILE_TEST(a_mirrored_skeleton_mirrors_the_instance),
        FILE_TEST(a_hundred_thousand_nested_nodes_need_no_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
