// tuff info --check on a sound driver, and the program on a faulty one.
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "cli/driver.h"

static const program *run(const char *command) {
    start_command(command);
    return finish_command();
}

static void a_sound_device_passes_and_stays_anonymous(void **state) {
    (void)state;
    require_device();
    json_t *adapters = json_loads(succeeds("tuff info --json")->out, 0, NULL), *first = json_array_get(adapters, 0);
    const char *report = succeeds("tuff info --check --device 0")->out;
    assert_contains(report, json_string_value(json_object_get(first, "name")));
    assert_contains(report, json_string_value(json_object_get(first, "driver")));
    assert_contains(report, "deferred, compute rasteriser   passed\n");
    assert_contains(report, "path, compute tracer           passed\n");
    assert_contains(report, " passed.\n");
    assert_null(strstr(report, "FAILED"));
    assert_null(strstr(report, json_string_value(json_object_get(first, "uuid"))));
    assert_null(strstr(report, " /"));
    json_decref(adapters);
}

static void the_device_must_exist_and_is_only_for_the_check(void **state) {
    (void)state;
    fails("tuff info --device 0", 2, "--device is for --check");
    fails("tuff info --check --device no-such-card", 3, "");
}

static void use_faulty_driver(const char *fault) {
    unsetenv("VK_DRIVER_FILES");
    require_device();
    if (!strstr(succeeds("tuff info")->out, "llvmpipe")) skip();
    char *self = tuff_os_program_path();
    json_t *manifest =
        json_pack("{ss s{ss%+ ss}}", "file_format_version", "1.0.0", "ICD", "library_path", self,
                  (size_t)(strrchr(self, '/') - self), "/../lib/libfaulty_driver.so", "api_version", "1.4.0");
    assert_int_equal(json_dump_file(manifest, "driver.json", 0), 0);
    json_decref(manifest);
    free(self);
    setenv("VK_DRIVER_FILES", "./driver.json", true);
    setenv("TUFF_FAULT", fault, true);
}

static bool has_passed(const json_t *render, const char *topic) {
    const json_t *passed = json_object_get(json_object_get(json_object_get(render, "checks"), topic), "passed");
    assert_true(json_is_boolean(passed));
    return json_is_true(passed);
}

static void wrong_pictures_fail_their_own_checks(void **state) {
    (void)state;
    use_faulty_driver("pictures");
    const program *checked = run("tuff info --check --json");
    assert_int_equal(checked->status, 1);
    assert_contains(checked->err, "ways to render failed");
    assert_null(strstr(checked->out, "uuid"));
    json_t *report = json_loads(checked->out, 0, NULL), *render;
    assert_true(json_is_false(json_object_get(report, "passed")));
    assert_int_equal(json_array_size(json_object_get(report, "renders")), 9);
    size_t index;
    json_array_foreach(json_object_get(report, "renders"), index, render) {
        const char *name = json_string_value(json_object_get(render, "name"));
        const char *result = json_string_value(json_object_get(render, "result"));
        if (strstr(name, "hardware") && strcmp(result, "skipped") == 0) continue;
        assert_string_equal(result, "failed");
        assert_false(has_passed(render, "textures"));
        assert_false(has_passed(render, "blending"));
        assert_true(has_passed(render, "repeats"));
        const char *const of_geometry[] = {"coverage", "ids", "worlds", "depth", "normals", "lighting"};
        for (size_t i = 0; i < sizeof of_geometry / sizeof *of_geometry; i++)
            assert_int_equal(has_passed(render, of_geometry[i]), !strstr(name, "mesh"));
    }
    json_decref(report);
}

static void a_lost_device_is_reported(void **state) {
    (void)state;
    use_faulty_driver("loss");
    const program *checked = run("tuff info --check");
    assert_int_equal(checked->status, 1);
    assert_contains(checked->out, "deferred, compute rasteriser   FAILED: ");
    assert_contains(checked->out, "lost");
    assert_null(strstr(checked->out, "passed"));
}

static void no_thread_ends_under_a_closing_driver(void **state) {
    (void)state;
    use_faulty_driver("threads");
    write_square();
    succeeds("tuff render square.gltf -o square.png --size 8x8");
}

int main(void) {
    // The tests of faults come last, because they leave their driver chosen.
    const struct CMUnitTest tests[] = {
        DRIVER_TEST(a_sound_device_passes_and_stays_anonymous),
        DRIVER_TEST(the_device_must_exist_and_is_only_for_the_check),
        DRIVER_TEST(wrong_pictures_fail_their_own_checks),
        DRIVER_TEST(a_lost_device_is_reported),
        DRIVER_TEST(no_thread_ends_under_a_closing_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
