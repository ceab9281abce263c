// What Tuff sends to Tracy. This program stands in for Tracy's client, and writes the calls down.
#include <stdio.h>
#include <tracy/TracyC.h>

#include "kit.h"

static char calls[256];
static int64_t latest_time, largest_backlog;
static bool has_gone_back;
static uint16_t awaited_query;

static void note(const char *text, size_t length) {
    size_t used = strlen(calls);
    snprintf(calls + used, sizeof calls - used, "%.*s", (int)length, text);
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name): the names are Tracy's
void ___tracy_emit_gpu_new_context_serial(const struct ___tracy_gpu_new_context_data data) {
    latest_time = data.gpuTime;
}

void ___tracy_emit_gpu_context_name_serial(const struct ___tracy_gpu_context_name_data data) {
    note(data.name, data.len);
    note(": ", 2);
}

uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *source, size_t source_size, const char *function,
                                    size_t function_size, const char *name, size_t name_size, uint32_t color) {
    (void)line, (void)source, (void)source_size, (void)function, (void)function_size, (void)color;
    note(name, name_size);
    return 1;
}

void ___tracy_emit_gpu_zone_begin_alloc_serial(const struct ___tracy_gpu_zone_begin_data data) {
    awaited_query = data.queryId;
    note("(", 1);
}

void ___tracy_emit_gpu_zone_end_serial(const struct ___tracy_gpu_zone_end_data data) {
    awaited_query = data.queryId;
    note(")", 1);
}

void ___tracy_emit_gpu_time_serial(const struct ___tracy_gpu_time_data data) {
    has_gone_back |= data.gpuTime < latest_time || data.queryId != awaited_query;
    latest_time = data.gpuTime;
}

void ___tracy_emit_plot_int(const char *name, int64_t value) {
    if (strstr(name, "backlog")) largest_backlog = TUFF_MAX(largest_backlog, value);
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

TEST(markers_become_nested_zones_and_the_backlog_a_plot) {
    tuff_device *gpu = test_gpu_create(&(tuff_device_desc){.alias_queues = true});
    tuff_pass_desc pass = {.name = "shadows", .colors = {{.texture = make_canvas(gpu)}}};
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_marker(cmd, "frame");
    tuff_cmd_begin_pass(cmd, &pass);
    tuff_cmd_end_pass(cmd);
    tuff_cmd_begin_marker(cmd, "post");
    tuff_cmd_end_marker(cmd);
    tuff_cmd_end_marker(cmd);
    tuff_cmd_begin_marker(cmd, "ui");
    tuff_cmd_end_marker(cmd);
    for (int i = 0; i < 5; i++) assert_ok(tuff_free(gpu, make_memory(gpu, 16, TUFF_MEMORY_GPU)));
    assert_ok(test_run(gpu, cmd));
    tuff_cmd_discard(tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS));
    assert_string_equal(calls, "graphics: frame(shadows()post())ui()");
    assert_false(has_gone_back);
    assert_int_equal(largest_backlog, 5);

    cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_marker(cmd, "last");
    tuff_cmd_end_marker(cmd);
    assert_ok(tuff_submit(cmd).status);
    test_gpu_destroy(gpu);
    assert_non_null(strstr(calls, "ui()last()"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(markers_become_nested_zones_and_the_backlog_a_plot),
    };
    return RUN_GPU_TESTS(tests);
}
