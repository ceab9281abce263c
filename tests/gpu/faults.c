// A driver that runs out of memory, and loses the device.
#include "driver.h"
#include "job.h"

// Validation reports any object that a failure leaks, and the sanitisers any memory.
TEST(each_allocating_call_fails_in_turn) {
    int failures = 0, stride = failure_stride();
    for (int nth = 1;; nth += stride) {
        tuff_device_desc desc = fake_desc();
        desc.staging_size = TUFF_MIB;
        desc.optional_features = TUFF_FEATURE_PIPELINE_LIBRARIES; // fewer features start faster
        desc = test_gpu_desc(&desc);
        fake.has_nine_families = true;
        fake.fail_in = nth;
        tuff_device *gpu = tuff_device_create(&desc);
        tuff_status status = gpu ? run_job(gpu) : tuff_last_status();
        if (gpu) tuff_pipelines_finish(gpu);
        bool has_failed = atomic_exchange(&fake.fail_in, 0) == 0;
        if (status != TUFF_OK) assert_fails(status, TUFF_ERROR_OUT_OF_MEMORY, "out of GPU memory");
        if (status != TUFF_OK && gpu) assert_ok(run_job(gpu));
        failures += status != TUFF_OK;
        test_gpu_destroy(gpu);
        if (!has_failed) break;
    }
    assert_true(failures >= 30 / stride); // Tuff gets over the others by trying again
}

static void assert_reported(const char *report, const char *part) {
    if (!strstr(report, part)) fail_msg("the report lacks '%s':\n%s", part, report);
}

static tuff_ticket submit_and_stop_in_lighting(tuff_device *gpu) {
    tuff_pass_desc pass = {.name = "shadows", .colors = {{.texture = make_canvas(gpu)}}};
    assert_ok(tuff_wait_idle(gpu));
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_pass(cmd, &pass);
    tuff_cmd_end_pass(cmd);
    tuff_cmd_begin_marker(cmd, "lighting");
    fake.drops_writes = true;
    tuff_cmd_end_marker(cmd);
    tuff_cmd_begin_marker(cmd, "bloom");
    tuff_cmd_end_marker(cmd);
    return tuff_submit(cmd);
}

static void check_crash(tuff_features disabled) {
    tuff_device_desc desc = fake_desc();
    desc.crash_diagnostics = fake.has_fault_reports = true;
    desc.disabled_features = disabled;
    tuff_device *gpu = test_gpu_create(&desc);
    assert_true(fake.saw_diagnostics);
    fake.fault_address = tuff_memory_create(gpu, &(tuff_memory_desc){.name = "light list", .size = 5000}).gpu + 4444;
    assert_null(tuff_crash_report(gpu));
    tuff_ticket ticket = submit_and_stop_in_lighting(gpu);
    fake.is_lost = true;
    assert_fails(tuff_wait(gpu, ticket, TUFF_FOREVER), TUFF_ERROR_DEVICE_LOST, "lost");
    const char *report = tuff_crash_report(gpu);
    assert_reported(report, "pass \"shadows\": finished");
    assert_reported(report, "marker \"lighting\": IN FLIGHT");
    assert_reported(report, "marker \"bloom\": not reached");
    assert_reported(report, "a staged fault");
    assert_reported(report, ", in \"light list\" (5000 bytes");
    assert_reported(report, "invalid read at 0x1000, in no allocation");
    assert_reported(report, "a vendor's detail (code 0xabc");
    test_gpu_destroy(gpu);
}

TEST(a_crash_report_names_the_pass_and_the_allocation) {
    if (tuff_device_info(test_gpu())->features & TUFF_FEATURE_BUFFER_MARKERS) check_crash(0);
    check_crash(TUFF_FEATURE_BUFFER_MARKERS);
}

TEST(after_a_loss_every_call_fails_at_once_and_a_new_device_works) {
    test_gpu();
    tuff_device_desc desc = fake_desc();
    tuff_device *gpu = test_gpu_create(&desc);
    tuff_memory memory = make_memory(gpu, 16, TUFF_MEMORY_GPU);
    tuff_cmd *open = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_ticket running = submit_and_stop_in_lighting(gpu), queued = tuff_upload(gpu, memory.gpu, "x", 1);
    fake.is_lost = true;
    tuff_compute_desc words = words_desc();
    const tuff_status statuses[] = {
        tuff_submit(open).status,
        tuff_wait(gpu, running, TUFF_FOREVER),
        tuff_wait(gpu, queued, TUFF_FOREVER),
        tuff_wait_idle(gpu),
        tuff_pace_frame(gpu, 1),
        tuff_upload(gpu, memory.gpu, "x", 1).status,
        tuff_download(gpu, &(char){0}, memory.gpu, 1),
        tuff_free(gpu, memory),
        tuff_malloc(gpu, 16, TUFF_MEMORY_GPU).id ? TUFF_OK : tuff_last_status(),
        tuff_texture_create(gpu, &(tuff_texture_desc){.width = 1}).id ? TUFF_OK : tuff_last_status(),
        tuff_compute_pipeline_create(gpu, &words).id ? TUFF_OK : tuff_last_status(),
        test_run(gpu, tuff_cmd_begin(gpu, TUFF_QUEUE_COMPUTE)),
    };
    for (size_t i = 0; i < TUFF_COUNT(statuses); i++) assert_int_equal(statuses[i], TUFF_ERROR_DEVICE_LOST);
    assert_reported(tuff_crash_report(gpu), "marker \"lighting\"\n");
    test_gpu_destroy(gpu);

    gpu = test_gpu_create(NULL);
    assert_ok(run_job(gpu));
    test_gpu_destroy(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(each_allocating_call_fails_in_turn),
        GPU_TEST(a_crash_report_names_the_pass_and_the_allocation),
        GPU_TEST(after_a_loss_every_call_fails_at_once_and_a_new_device_works),
    };
    return RUN_GPU_TESTS(tests);
}
