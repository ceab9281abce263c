// The swapchain's logic, on headless surfaces and a driver that returns each status.
#include "presenter.h"

#define MODE(name) (1u << VK_PRESENT_MODE_##name##_KHR)

static tuff_swapchain make(tuff_device *gpu, tuff_swapchain_desc desc) {
    desc.window = headless_window;
    if (!desc.width) desc.width = desc.height = 16;
    return tuff_swapchain_create(gpu, &desc);
}

static tuff_ticket paint(tuff_device *gpu, const tuff_frame *frame) {
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_pass(cmd, &(tuff_pass_desc){.colors = {{frame->texture, .clear = {1, 0.2159f, 0, 1}}}});
    tuff_cmd_end_pass(cmd);
    return tuff_submit(cmd);
}

static tuff_status show(tuff_device *gpu, tuff_swapchain chain) {
    tuff_frame frame;
    tuff_status status = tuff_swapchain_acquire(gpu, chain, TUFF_FOREVER, &frame);
    assert_int_equal(status == TUFF_OK, frame.texture.id != 0);
    return status == TUFF_OK ? tuff_swapchain_present(gpu, chain, paint(gpu, &frame)) : status;
}

static void assert_size(tuff_device *gpu, tuff_swapchain chain, uint32_t width, uint32_t height) {
    tuff_frame frame;
    tuff_texture_desc desc;
    assert_ok(tuff_swapchain_acquire(gpu, chain, TUFF_FOREVER, &frame));
    assert_ok(tuff_texture_describe(gpu, frame.texture, &desc));
    assert_true(frame.width == width && frame.height == height && desc.width == width && desc.height == height);
    assert_ok(tuff_swapchain_present(gpu, chain, paint(gpu, &frame)));
}

static void frames_are_srgb_by_default(void **state) {
    (void)state;
    tuff_device *gpu = presenter_device((fake_presenter){0});
    tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){.width = 3, .height = 2});
    assert_int_equal(tuff_swapchain_describe(gpu, chain).format, TUFF_FORMAT_BGRA8_SRGB);
    assert_int_equal(tuff_swapchain_describe(gpu, chain).mode, TUFF_PRESENT_FIFO);
    tuff_frame frame;
    assert_ok(tuff_swapchain_acquire(gpu, chain, TUFF_FOREVER, &frame));
    tuff_ticket drawn = paint(gpu, &frame);
    uint8_t pixels[6][4];
    assert_ok(tuff_download_texture(gpu, pixels, sizeof pixels, &(tuff_texture_region){.texture = frame.texture}));
    assert_memory_equal(pixels[5], ((uint8_t[]){0, 128, 255, 255}), 4);
    assert_ok(tuff_swapchain_present(gpu, chain, drawn));

    presenter.only_format = VK_FORMAT_R8G8B8A8_SRGB;
    assert_int_equal(tuff_swapchain_describe(gpu, make(gpu, (tuff_swapchain_desc){0})).format, TUFF_FORMAT_RGBA8_SRGB);
    presenter.only_format = VK_FORMAT_B8G8R8A8_UNORM;
    assert_not_made(make(gpu, (tuff_swapchain_desc){0}), TUFF_ERROR_UNSUPPORTED, "cannot show");
    assert_made(make(gpu, (tuff_swapchain_desc){.format = TUFF_FORMAT_RGBA8_UNORM}));
    test_gpu_destroy(gpu); // with its swapchains
}

static void modes_fall_back(void **state) {
    (void)state;
    enum { FIFO, RELAXED, MAILBOX, IMMEDIATE };
    const VkPresentModeKHR vulkan[] = {VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_FIFO_RELAXED_KHR,
                                       VK_PRESENT_MODE_MAILBOX_KHR, VK_PRESENT_MODE_IMMEDIATE_KHR};
    const struct {
        uint32_t offered, used[4];
    } cases[] = {{MODE(FIFO_RELAXED) | MODE(MAILBOX) | MODE(IMMEDIATE), {FIFO, RELAXED, MAILBOX, IMMEDIATE}},
                 {MODE(MAILBOX), {FIFO, FIFO, MAILBOX, MAILBOX}},
                 {MODE(IMMEDIATE), {FIFO, FIFO, IMMEDIATE, IMMEDIATE}},
                 {MODE(FIFO_RELAXED), {FIFO, RELAXED, FIFO, FIFO}}};
    tuff_device *gpu = presenter_device((fake_presenter){0});
    for (size_t i = 0; i < 4; i++) {
        presenter.modes = MODE(FIFO) | cases[i].offered;
        tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){.mode = TUFF_PRESENT_IMMEDIATE});
        assert_int_equal(tuff_swapchain_describe(gpu, chain).mode, cases[i].used[IMMEDIATE]);
        for (tuff_present_mode wanted = 0; wanted <= TUFF_PRESENT_IMMEDIATE; wanted++) {
            assert_ok(tuff_swapchain_set_mode(gpu, chain, wanted));
            assert_ok(show(gpu, chain));
            assert_int_equal(tuff_swapchain_describe(gpu, chain).mode, cases[i].used[wanted]);
            assert_int_equal(presenter.created.presentMode, vulkan[cases[i].used[wanted]]);
        }
        assert_ok(tuff_swapchain_destroy(gpu, chain));
    }
    test_gpu_destroy(gpu);
}

static void the_image_count_keeps_to_the_surface(void **state) {
    (void)state;
    const struct {
        uint32_t frames, least, most, expected;
    } cases[] = {{0, 1, 0, 2}, {2, 3, 0, 3}, {6, 2, 0, 6}, {8, 2, 5, 5}, {1, 2, 2, 2}};
    tuff_device *gpu = presenter_device((fake_presenter){0});
    for (size_t i = 0; i < 5; i++) {
        presenter.min_images = cases[i].least;
        presenter.max_images = cases[i].most;
        tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){.frames_in_flight = cases[i].frames});
        assert_int_equal(presenter.created.minImageCount, cases[i].expected);
        assert_true(tuff_swapchain_describe(gpu, chain).image_count >= cases[i].expected);
        for (size_t frame = 0; frame < 20; frame++) assert_ok(show(gpu, chain));
    }
    test_gpu_destroy(gpu);
}

static void semaphores_are_a_ring_and_one_for_each_image(void **state) {
    (void)state;
    tuff_device *gpu = presenter_device((fake_presenter){0});
    tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){.frames_in_flight = 3});
    for (size_t i = 0; i < 30; i++) {
        assert_ok(show(gpu, chain));
        for (size_t j = 0; j < i; j++) {
            assert_int_equal(presenter.acquire_semaphores[i] == presenter.acquire_semaphores[j], i % 3 == j % 3);
            assert_int_equal(presenter.present_semaphores[i] == presenter.present_semaphores[j],
                             presenter.presented_images[i] == presenter.presented_images[j]);
        }
    }
    test_gpu_destroy(gpu);
}

static void the_timeline_paces_frames(void **state) {
    (void)state;
    tuff_device *gpu = presenter_device((fake_presenter){0});
    for (uint32_t frames = 1; frames <= 3; frames++) {
        tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){.frames_in_flight = frames});
        presenter.timeline_cap = tuff_submit(tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS)).value;
        for (uint32_t i = 0; i < frames; i++) assert_ok(show(gpu, chain));
        assert_fails(tuff_swapchain_acquire(gpu, chain, 1000, &(tuff_frame){0}), TUFF_TIMEOUT, "not finished");
        presenter.timeline_cap = 0;
        assert_ok(show(gpu, chain));
    }
    test_gpu_destroy(gpu);
}

static void a_resize_skips_one_frame_and_a_minimised_window_all(void **state) {
    (void)state;
    for (int has_size = 0; has_size < 2; has_size++) {
        tuff_device *gpu = presenter_device((fake_presenter){.has_size = has_size, .size = {16, 16}});
        tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){0});
        assert_size(gpu, chain, 16, 16);
        for (uint32_t i = 1; i <= 100; i++) {
            presenter.size = (VkExtent2D){i, 101 - i};
            assert_ok(tuff_swapchain_resize(gpu, chain, has_size ? 7 : i, 101 - i));
            assert_fails(show(gpu, chain), TUFF_SKIP_FRAME, "resized");
            assert_size(gpu, chain, i, 101 - i);
        }
        assert_int_equal(tuff_swapchain_describe(gpu, chain).builds, 101);

        uint32_t shown = 0;
        for (uint32_t i = 1; i <= 10; i++) { // as when its edge is dragged
            presenter.size = (VkExtent2D){i, i};
            assert_ok(tuff_swapchain_resize(gpu, chain, i, i));
            shown += show(gpu, chain) == TUFF_OK;
        }
        assert_int_equal(shown, 5);

        presenter.size = (VkExtent2D){0, 0};
        assert_ok(tuff_swapchain_resize(gpu, chain, 0, 0));
        for (size_t i = 0; i < 3; i++) assert_fails(show(gpu, chain), TUFF_SKIP_FRAME, "minimised");
        tuff_swapchain born_small = make(gpu, (tuff_swapchain_desc){0});
        assert_int_equal(tuff_swapchain_describe(gpu, born_small).width, has_size ? 0 : 16);
        presenter.size = (VkExtent2D){10, 10};
        assert_ok(tuff_swapchain_resize(gpu, chain, 10, 10));
        assert_size(gpu, chain, 10, 10);
        assert_ok(show(gpu, born_small));
        test_gpu_destroy(gpu);
    }
}

static void each_status_has_its_answer(void **state) {
    (void)state;
    VkResult *query = &presenter.query_result, *acquire = &presenter.acquire_result;
    VkResult *present = &presenter.present_result, *create = &presenter.create_result;
    const struct {
        VkResult *call, result;
        tuff_status expected;
        uint64_t rebuilds;
    } cases[] = {{acquire, VK_ERROR_OUT_OF_DATE_KHR, TUFF_SKIP_FRAME, 1},
                 {acquire, VK_SUBOPTIMAL_KHR, TUFF_SKIP_FRAME, 1},
                 {acquire, VK_TIMEOUT, TUFF_TIMEOUT, 0},
                 {acquire, VK_NOT_READY, TUFF_TIMEOUT, 0},
                 {acquire, VK_ERROR_OUT_OF_HOST_MEMORY, TUFF_ERROR_OUT_OF_MEMORY, 0},
                 {present, VK_ERROR_OUT_OF_DATE_KHR, TUFF_SKIP_FRAME, 1},
                 {present, VK_SUBOPTIMAL_KHR, TUFF_SKIP_FRAME, 1},
                 {present, VK_ERROR_OUT_OF_DEVICE_MEMORY, TUFF_ERROR_OUT_OF_MEMORY, 1},
                 {create, VK_ERROR_OUT_OF_DATE_KHR, TUFF_SKIP_FRAME, 1},
                 {create, VK_ERROR_OUT_OF_DEVICE_MEMORY, TUFF_ERROR_OUT_OF_MEMORY, 1},
                 {query, VK_ERROR_SURFACE_LOST_KHR, TUFF_ERROR_SURFACE_LOST, 0},
                 {create, VK_ERROR_SURFACE_LOST_KHR, TUFF_ERROR_SURFACE_LOST, 0},
                 {acquire, VK_ERROR_SURFACE_LOST_KHR, TUFF_ERROR_SURFACE_LOST, 0},
                 {present, VK_ERROR_SURFACE_LOST_KHR, TUFF_ERROR_SURFACE_LOST, 0}};
    tuff_device *gpu = presenter_device((fake_presenter){0});
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){0});
        assert_ok(show(gpu, chain));
        *cases[i].call = cases[i].result;
        if (cases[i].call == create) assert_ok(tuff_swapchain_resize(gpu, chain, 9, 9));
        assert_fails(show(gpu, chain), cases[i].expected, NULL);
        *cases[i].call = VK_SUCCESS;
        tuff_status later = cases[i].expected == TUFF_ERROR_SURFACE_LOST ? TUFF_ERROR_SURFACE_LOST : TUFF_OK;
        for (size_t frame = 0; frame < 10; frame++) assert_fails(show(gpu, chain), later, NULL);
        assert_int_equal(tuff_swapchain_describe(gpu, chain).builds, 1 + cases[i].rebuilds);
        assert_ok(tuff_swapchain_destroy(gpu, chain));
    }
    tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){0});
    presenter.present_result = VK_ERROR_DEVICE_LOST;
    assert_fails(show(gpu, chain), TUFF_ERROR_DEVICE_LOST, NULL);
    assert_ok(tuff_swapchain_destroy(gpu, chain)); // so that the window can go
    test_gpu_destroy(gpu);
}

static void a_window_that_is_always_suboptimal_still_shows_frames(void **state) {
    (void)state;
    tuff_device *gpu = presenter_device((fake_presenter){0});
    tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){0});
    assert_ok(show(gpu, chain));
    presenter.acquire_result = presenter.present_result = VK_SUBOPTIMAL_KHR;
    assert_fails(show(gpu, chain), TUFF_SKIP_FRAME, NULL);
    for (size_t i = 0; i < 10; i++) assert_ok(show(gpu, chain));
    assert_int_equal(tuff_swapchain_describe(gpu, chain).builds, 2);
    test_gpu_destroy(gpu);
}

static void another_family_presents(void **state) {
    (void)state;
    tuff_device *gpu = presenter_device((fake_presenter){.presents_apart = true});
    tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){0});
    assert_made(chain);
    assert_int_equal(presenter.created.imageSharingMode, VK_SHARING_MODE_CONCURRENT);
    for (size_t i = 0; i < 10; i++) assert_ok(show(gpu, chain));
    assert_int_equal(presenter.presents_from_apart, 10);
    presenter.presents_nowhere = true;
    assert_not_made(make(gpu, (tuff_swapchain_desc){0}), TUFF_ERROR_UNSUPPORTED, "choose another adapter");
    test_gpu_destroy(gpu);
}

static void several_windows_share_a_device_and_its_queues(void **state) {
    (void)state;
    tuff_device *gpu = presenter_device((fake_presenter){0});
    tuff_swapchain first = make(gpu, (tuff_swapchain_desc){0});
    tuff_swapchain second =
        make(gpu, (tuff_swapchain_desc){.format = TUFF_FORMAT_BGRA8_UNORM, .usage = TUFF_USAGE_STORAGE});
    for (size_t i = 0; i < 10; i++) {
        tuff_frame frame;
        assert_ok(tuff_swapchain_acquire(gpu, second, TUFF_FOREVER, &frame));
        assert_int_not_equal(tuff_texture_storage_index(gpu, frame.texture), 0);
        tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_COMPUTE);
        tuff_cmd_wait(cmd, frame.ready);
        tuff_cmd_clear_texture(cmd, &(tuff_texture_region){.texture = frame.texture}, &(tuff_clear_value){{0}});
        if (i < 5) assert_ok(show(gpu, first));
        if (i == 5) assert_ok(tuff_swapchain_destroy(gpu, first));
        assert_ok(tuff_swapchain_present(gpu, second, tuff_submit(cmd)));
    }
    test_gpu_destroy(gpu);
}

static uint64_t no_surface(void *user, void *instance) {
    (void)user, (void)instance;
    return 0;
}

static void mistakes_are_errors(void **state) {
    (void)state;
    tuff_device *gpu = presenter_device((fake_presenter){0});
    assert_not_made(tuff_swapchain_create(gpu, &(tuff_swapchain_desc){0}), TUFF_ERROR_USAGE, "one of xlib");
    assert_not_made(tuff_swapchain_create(gpu, &(tuff_swapchain_desc){.window.create_surface = no_surface}),
                    TUFF_ERROR_SYSTEM, "gave no surface");
    assert_not_made(make(gpu, (tuff_swapchain_desc){.frames_in_flight = 9}), TUFF_ERROR_USAGE, "at most 8");
    assert_not_made(make(gpu, (tuff_swapchain_desc){.usage = TUFF_USAGE_STORAGE}), TUFF_ERROR_UNSUPPORTED, "usage");
    presenter.modes_result = VK_ERROR_UNKNOWN;
    assert_not_made(make(gpu, (tuff_swapchain_desc){0}), TUFF_ERROR_UNSUPPORTED, "/dev/nvidia-modeset");
    presenter.modes_result = VK_SUCCESS;

    tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){.name = "main"});
    tuff_frame frame;
    assert_fails(tuff_swapchain_present(gpu, chain, (tuff_ticket){0}), TUFF_ERROR_USAGE, "(\"main\"): no frame");
    assert_ok(tuff_swapchain_acquire(gpu, chain, TUFF_FOREVER, &frame));
    assert_fails(show(gpu, chain), TUFF_ERROR_USAGE, "present the last frame first");
    assert_fails(tuff_texture_destroy(gpu, frame.texture), TUFF_ERROR_USAGE, "belongs to a swapchain");
    assert_not_made(tuff_texture_view_create(gpu, frame.texture, NULL), TUFF_ERROR_USAGE, "views");
    assert_ok(tuff_swapchain_present(gpu, chain, paint(gpu, &frame)));

    for (size_t i = 0; i < 10; i++) { // more than there are images, so dropped frames must come back
        assert_ok(tuff_swapchain_acquire(gpu, chain, TUFF_FOREVER, &(tuff_frame){0}));
        assert_fails(tuff_swapchain_present(gpu, chain, paint(gpu, &frame)), TUFF_ERROR_USAGE, "texture is stale");
    }
    assert_ok(show(gpu, chain));
    assert_ok(tuff_swapchain_destroy(gpu, chain));
    assert_fails(show(gpu, chain), TUFF_ERROR_USAGE, "swapchain is stale");
    test_gpu_destroy(gpu);

    gpu = test_gpu_create(&(tuff_device_desc){.disabled_features = TUFF_FEATURE_PRESENT});
    assert_not_made(make(gpu, (tuff_swapchain_desc){0}), TUFF_ERROR_UNSUPPORTED, "\"present\"");
    test_gpu_destroy(gpu);
}

static void destroying_in_the_middle_of_a_frame_is_safe(void **state) {
    (void)state;
    tuff_device *gpu = presenter_device((fake_presenter){0});
    tuff_swapchain chain = make(gpu, (tuff_swapchain_desc){0});
    tuff_frame frame;
    assert_ok(tuff_swapchain_acquire(gpu, chain, TUFF_FOREVER, &frame));
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_clear_texture(cmd, &(tuff_texture_region){.texture = frame.texture}, &(tuff_clear_value){{0}});
    assert_ok(tuff_swapchain_destroy(gpu, chain));
    assert_int_equal(tuff_device_statistics(gpu).destruction_backlog, 1);
    assert_ok(test_run(gpu, cmd));
    assert_ok(tuff_wait_idle(gpu));
    assert_int_equal(tuff_device_statistics(gpu).destruction_backlog, 0);
    assert_ok(tuff_swapchain_acquire(gpu, make(gpu, (tuff_swapchain_desc){0}), TUFF_FOREVER, &frame));
    test_gpu_destroy(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(frames_are_srgb_by_default),
        GPU_TEST(modes_fall_back),
        GPU_TEST(the_image_count_keeps_to_the_surface),
        GPU_TEST(semaphores_are_a_ring_and_one_for_each_image),
        GPU_TEST(the_timeline_paces_frames),
        GPU_TEST(a_resize_skips_one_frame_and_a_minimised_window_all),
        GPU_TEST(each_status_has_its_answer),
        GPU_TEST(a_window_that_is_always_suboptimal_still_shows_frames),
        GPU_TEST(another_family_presents),
        GPU_TEST(several_windows_share_a_device_and_its_queues),
        GPU_TEST(mistakes_are_errors),
        GPU_TEST(destroying_in_the_middle_of_a_frame_is_safe),
    };
    return RUN_GPU_TESTS(tests);
}
