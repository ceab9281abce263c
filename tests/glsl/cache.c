// GLSL through a device's shader cache: what it runs, and when it is compiled again.
#include <tuff/glsl.h>

#include "cli/driver.h"
#include "support/gpu.h"

static const char source[] = "#include <tuff.glsl>\n"
                             "#include \"value.glsl\"\n"
                             "TUFF_POINTER(Words, uint);\n"
                             "TUFF_ARGS(Words);\n"
                             "void main() { args.at[0] = VALUE + EXTRA; }\n";

static void assert_gives(tuff_device *device, const char *define, bool debug_info, uint32_t value,
                         uint64_t compilations) {
    const tuff_glsl_desc desc = {
        .path = "a.comp", .source = source, .defines = &define, .define_count = 1, .debug_info = debug_info};
    tuff_shader shader = tuff_glsl_shader(device, &desc);
    assert_ok(shader.code ? TUFF_OK : tuff_last_status());
    tuff_memory word = tuff_malloc(device, sizeof value, TUFF_MEMORY_READBACK);
    tuff_cmd *cmd = tuff_cmd_begin(device, TUFF_QUEUE_COMPUTE);
    tuff_cmd_set_pipeline(cmd, tuff_compute_pipeline_create(device, &(tuff_compute_desc){.shader = shader}));
    tuff_cmd_dispatch(cmd, tuff_cmd_args(cmd, &word.gpu, sizeof word.gpu), 1, 1, 1);
    assert_ok(test_run(device, cmd));
    assert_memory_equal(word.cpu, &value, sizeof value);
    assert_int_equal(tuff_device_statistics(device).shaders_translated, compilations);
}

static void only_a_change_compiles_again(void **state) {
    (void)state;
    const tuff_device_desc desc = {.name = "test", .cache_folder = "cache"};
    tuff_device *device = test_gpu_create(&desc);
    write_text("value.glsl", "#include \"deeper.glsl\"");
    write_text("deeper.glsl", "#define VALUE 10");
    assert_gives(device, "EXTRA=1", false, 11, 1);
    assert_gives(device, "EXTRA=1", false, 11, 1);
    assert_gives(device, "EXTRA=2", false, 12, 2);
    assert_gives(device, "EXTRA=2", true, 12, 3);
    write_text("deeper.glsl", "#define VALUE 20");
    assert_gives(device, "EXTRA=2", false, 22, 4);
    test_gpu_destroy(device);

    device = test_gpu_create(&desc);
    assert_gives(device, "EXTRA=2", false, 22, 0);
    write_text("deeper.glsl", "\n#error broken");
    assert_null(tuff_glsl_shader(device, &(tuff_glsl_desc){.path = "a.comp", .source = source}).code);
    assert_fails(tuff_last_status(), TUFF_ERROR_DATA, "deeper.glsl:2");
    test_gpu_destroy(device);
    test_gpu_check();
}

int main(void) {
    const struct CMUnitTest tests[] = {DRIVER_TEST(only_a_change_compiles_again)};
    return RUN_GPU_TESTS(tests);
}
