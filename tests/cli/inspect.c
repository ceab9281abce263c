// tuff inspect, as JSON and as text.
#include "cli/batch_support.h"

static const json_t *inspect(const char *options) {
    write_text("facts.json", succeeds(text("tuff inspect --json %s", options))->out);
    return read_json("facts.json");
}

TEST(json_has_counts_bounds_cameras_animations_and_extensions) {
    write_square();
    const json_t *facts = inspect("square.gltf");
    assert_string_equal(text_at(facts, "format"), "glTF");
    assert_string_equal(text_at(facts, "cameras.0.name"), "near");
    assert_string_equal(text_at(facts, "animations.0.name"), "away");
    assert_string_equal(text_at(facts, "scenes.1"), "moved");
    assert_string_equal(text_at(facts, "extensions_used.0"), "KHR_materials_unlit");
    CHECK_VALUES(((double[]){number_at(facts, "counts.triangles"), number_at(facts, "counts.nodes"),
                             number_at(facts, "bounds.min.0"), number_at(facts, "bounds.radius"),
                             number_at(facts, "cameras.0.height"), number_at(facts, "animations.0.duration")}),
                 2, 3, -0.5, sqrt(0.5), 4, 2);
    CHECK_VALUES((double[]){number_at(inspect("square.gltf --time 0.5"), "bounds.max.2")}, -0.5);
    CHECK_VALUES((double[]){number_at(inspect("square.gltf --scene moved"), "bounds.max.2")}, -5);
}

TEST(text_says_the_same_and_keeps_control_characters_from_the_terminal) {
    write_text("a.obj", "mtllib gone\033[2J.mtl\nv 0 0 0\nv 6 8 0\nv 0 1 0\nf 1 2 3\n");
    const char *printed = succeeds("tuff inspect a.obj")->out;
    CHECK_HAS(printed, "triangles   1\n");
    CHECK_HAS(printed, "max         6,8,0\n");
    CHECK_HAS(printed, "gone?[2J.mtl");
    CHECK_HAS(text_at(inspect("a.obj"), "warnings.0"), "gone\033[2J.mtl");
}

TEST(a_bad_model_is_refused) {
    write_text("a.obj", "v 0 0 0\nf 1 2 3\n");
    fails("tuff inspect a.obj --json", 1, "a.obj: the index 3 is out of range");
    fails("tuff inspect", 2, "MODEL is missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FILE_TEST(json_has_counts_bounds_cameras_animations_and_extensions),
        FILE_TEST(text_says_the_same_and_keeps_control_characters_from_the_terminal),
        FILE_TEST(a_bad_model_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
