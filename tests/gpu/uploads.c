// The upload ring, and the order of uploads.
#include "driver.h"

static tuff_device *device_with_queues(uint64_t staging_size) {
    bool has_queues = tuff_queue_is_real(test_gpu(), TUFF_QUEUE_TRANSFER);
    tuff_device_desc desc = fake_desc();
    fake.has_nine_families = !has_queues;
    desc.staging_size = staging_size;
    return test_gpu_create(&desc);
}

TEST(an_upload_falls_between_the_command_buffers_around_it) {
    tuff_device *gpu = device_with_queues(0);
    // The larger size goes by way of the transfer queue.
    for (uint64_t size = 4; size <= 4 * TUFF_MIB; size *= 1024) {
        tuff_memory value = make_memory(gpu, size, TUFF_MEMORY_GPU), seen = make_memory(gpu, 12, TUFF_MEMORY_GPU);
        uint32_t *data = calloc(1, size);
        assert_non_null(data);
        for (uint32_t i = 0; i < 3; i++) {
            data[size / 4 - 1] = 10 + i;
            assert_ok(tuff_upload(gpu, value.gpu, data, size).status);
            tuff_cmd *cmd = tuff_cmd_begin(gpu, i < 2 ? TUFF_QUEUE_GRAPHICS : TUFF_QUEUE_COMPUTE);
            tuff_cmd_copy(cmd, seen.gpu + i * sizeof i, value.gpu + size - 4, 4);
            assert_ok(tuff_submit(cmd).status);
        }
        free(data);
        assert_words(gpu, seen.gpu, 3, 10, 1);
    }
    test_gpu_destroy(gpu);
}

TEST(large_uploads_use_the_transfer_queue_and_streaming_ones_hold_nobody_up) {
    test_gpu();
    tuff_device_desc desc = fake_desc();
    fake.has_nine_families = true;
    tuff_device *gpu = test_gpu_create(&desc);
    if (tuff_queue_is_real(gpu, TUFF_QUEUE_TRANSFER)) {
        uint8_t *data = random_bytes(2 * TUFF_MIB, 1);
        assert_ok(test_run(gpu, tuff_cmd_begin(gpu, TUFF_QUEUE_TRANSFER)));
        assert_ok(test_run(gpu, tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS)));
        tuff_memory memory = make_memory(gpu, 2 * TUFF_MIB, TUFF_MEMORY_GPU);
        atomic_uint *transfer_waits = &fake.cross_waits[FAKE_TRANSFER_FAMILY],
                    *graphics_waits = &fake.cross_waits[FAKE_GRAPHICS_FAMILY];
        *transfer_waits = *graphics_waits = 0;

        tuff_ticket ticket = tuff_upload(gpu, memory.gpu, data, memory.size);
        assert_int_equal(ticket.queue, TUFF_QUEUE_TRANSFER);
        assert_ok(test_run(gpu, tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS)));
        assert_true(*transfer_waits == 0 && *graphics_waits == 1); // no command buffer could name the memory yet
        assert_ok(tuff_upload(gpu, memory.gpu, data, memory.size).status);
        assert_ok(test_run(gpu, tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS)));
        assert_true(*transfer_waits == 1 && *graphics_waits == 2);

        ticket = tuff_upload_with(
            gpu, &(tuff_upload_desc){
                     .to = memory.gpu, .data = data, .size = 64, .queue = TUFF_QUEUE_TRANSFER, .streaming = true});
        assert_ok(test_run(gpu, tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS)));
        assert_int_equal(*graphics_waits, 2);
        tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
        tuff_cmd_wait(cmd, ticket);
        assert_ok(test_run(gpu, cmd));
        assert_int_equal(*graphics_waits, 3);
        assert_holds(gpu, memory.gpu, data, memory.size);
        free(data);
    }
    test_gpu_destroy(gpu);
}

TEST(random_overlapping_uploads_wrap_a_small_ring_and_match_a_model) {
    tuff_device *gpu = device_with_queues(TUFF_MIB);
    const uint64_t total = 3 * TUFF_MIB;
    uint8_t *model = random_bytes(total, 3), *source = random_bytes(2 * total, 4);
    tuff_memory memory = make_memory(gpu, total, TUFF_MEMORY_GPU);
    assert_ok(tuff_upload(gpu, memory.gpu, model, total).status);
    uint64_t seed = 5;
    for (uint32_t step = 1; step <= 1500; step++) {
        uint64_t size = 1 + random_below(&seed, (uint64_t)1 << random_below(&seed, step % 50 ? 16 : 22));
        uint64_t to = random_below(&seed, step % 3 || size > 4096 ? total - size : 4096),
                 from = random_below(&seed, total - size);
        tuff_upload_desc desc = {.to = memory.gpu + to, .size = size, .queue = (tuff_queue)(step / 100 % 3)};
        if (step % 7 == 0 && (to + size <= from || from + size <= to))
            desc.from = memory.gpu + from;
        else
            desc.data = source + from;
        assert_ok(tuff_upload_with(gpu, &desc).status);
        memcpy(model + to, (desc.from ? model : source) + from, size);
        if (step % 500 == 0) assert_holds(gpu, memory.gpu, model, total);
    }
    free(model);
    free(source);
    test_gpu_destroy(gpu);
}

typedef struct uploader {
    tuff_device *gpu;
    tuff_memory memory;
    uint8_t *data;
    tuff_queue queue;
    tuff_status status;
} uploader;

// Small uploads lie between the large ones, which are staged without the device's lock.
static void upload_in_parts(void *argument) {
    uploader *own = argument;
    for (uint64_t at = 0, size, i = 0; at < own->memory.size && own->status == TUFF_OK; at += size, i++) {
        size = TUFF_MIN(i % 2 ? 100 : 300000, own->memory.size - at);
        tuff_upload_desc desc = {.to = own->memory.gpu + at, .data = own->data + at, .size = size, .queue = own->queue};
        own->status = tuff_upload_with(own->gpu, &desc).status;
    }
}

TEST(more_threads_than_the_ring_has_pieces_upload_their_own_bytes) {
    enum { THREADS = 12 };
    tuff_device *gpu = device_with_queues(TUFF_MIB);
    uploader all[THREADS];
    tuff_thread threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        all[i] = (uploader){gpu, make_memory(gpu, 8 * TUFF_MIB, TUFF_MEMORY_GPU), random_bytes(8 * TUFF_MIB, i + 1),
                            .queue = i % 2 ? TUFF_QUEUE_GRAPHICS : TUFF_QUEUE_TRANSFER};
    for (size_t i = 0; i < THREADS; i++) assert_ok(tuff_thread_start(&threads[i], upload_in_parts, &all[i]));
    for (size_t i = 0; i < THREADS; i++) tuff_thread_join(&threads[i]);
    for (size_t i = 0; i < THREADS; i++) {
        assert_ok(all[i].status);
        assert_holds(gpu, all[i].memory.gpu, all[i].data, all[i].memory.size);
        free(all[i].data);
    }
    test_gpu_destroy(gpu);
}

TEST(many_small_uploads_go_through_a_shader) {
    tuff_device *gpu = test_gpu();
    enum { PIECES = 3000, STRIDE = 200 };
    uint8_t *model = calloc(PIECES, STRIDE), *source = random_bytes((uint64_t)PIECES * STRIDE, 6);
    assert_non_null(model);
    tuff_memory memory = make_memory(gpu, (uint64_t)PIECES * STRIDE, TUFF_MEMORY_GPU);
    assert_ok(tuff_wait(gpu, tuff_upload(gpu, memory.gpu, model, memory.size), TUFF_FOREVER));
    tuff_device_stats before = tuff_device_statistics(gpu);
    for (uint64_t i = 0; i < PIECES; i++) {
        uint64_t at = i * 7 % PIECES * STRIDE, size = i % 10 ? 4 + i % 49 * 4 : 3; // an odd size needs a copy command
        assert_ok(tuff_upload(gpu, memory.gpu + at, source + at, size).status);
        memcpy(model + at, source + at, size);
    }
    assert_holds(gpu, memory.gpu, model, memory.size);
    tuff_device_stats after = tuff_device_statistics(gpu);
    assert_int_equal(after.shader_uploads - before.shader_uploads, PIECES / 10 * 9);
    assert_int_equal(after.submissions - before.submissions, 2); // the batch, and the download
    free(model);
    free(source);
}

TEST(four_gibibytes_without_a_submit_take_no_more_memory) {
    tuff_device *gpu = test_gpu();
    const uint64_t size = 48 * TUFF_MIB + 12345; // more than the ring
    uint8_t *data = random_bytes(size, 7);
    tuff_memory memory = make_memory(gpu, size, TUFF_MEMORY_GPU);
    assert_ok(tuff_upload(gpu, memory.gpu, data, size).status);
    uint64_t before = bytes_reserved(gpu), sent = 0;
    for (; sent < 4 * TUFF_GIB; sent += size) {
        memcpy(data + sent % (size - 8), &sent, sizeof sent);
        assert_ok(tuff_upload(gpu, memory.gpu, data, size).status);
        assert_true(bytes_reserved(gpu) <= before);
    }
    assert_holds(gpu, memory.gpu, data, size);
    assert_ok(tuff_free(gpu, memory));
    free(data);
}

TEST(many_uploads_in_one_call_keep_their_order_and_share_a_ticket) {
    tuff_device *gpu = device_with_queues(0);
    tuff_memory small = make_memory(gpu, 8, TUFF_MEMORY_READBACK),
                large = make_memory(gpu, 2 * TUFF_MIB, TUFF_MEMORY_GPU);
    uint8_t *data = random_bytes(large.size, 8);
    tuff_upload_desc descs[] = {{.to = small.gpu, .size = 8, .data = "abcdefgh"},
                                {.to = large.gpu, .size = large.size, .data = data},
                                {.to = large.gpu + 5, .size = 2, .data = "XY"},
                                {.to = small.gpu + 1, .size = 2, .from = large.gpu + 5}};
    tuff_ticket ticket = tuff_upload_many(gpu, descs, TUFF_COUNT(descs));
    assert_ok(tuff_wait(gpu, ticket, TUFF_FOREVER));
    assert_memory_equal(small.cpu, "aXYdefgh", 8);
    descs[2].size = large.size;
    assert_fails(tuff_upload_many(gpu, descs, TUFF_COUNT(descs)).status, TUFF_ERROR_USAGE,
                 "tuff_upload_many: upload 2: the destination");
    free(data);
    test_gpu_destroy(gpu);
}

TEST(an_upload_can_be_cancelled_until_it_leaves) {
    tuff_device *gpu = test_gpu();
    tuff_memory memory = make_memory(gpu, 4, TUFF_MEMORY_GPU);
    tuff_ticket kept = tuff_upload(gpu, memory.gpu, "abcd", 4), dropped = tuff_upload(gpu, memory.gpu + 1, "XY", 2);
    tuff_ticket last = tuff_upload(gpu, memory.gpu + 3, "z", 1);
    assert_true(tuff_upload_cancel(gpu, &dropped));
    assert_fails(tuff_wait(gpu, dropped, 0), TUFF_CANCELLED, "cancelled");
    assert_ok(tuff_wait(gpu, last, TUFF_FOREVER));
    assert_false(tuff_upload_cancel(gpu, &kept));
    assert_ok(tuff_wait(gpu, kept, 0));
    assert_holds(gpu, memory.gpu, "abcz", 4);
}

TEST(many_uploads_are_cancelled_all_or_not_at_all) {
    tuff_device *gpu = test_gpu();
    enum { BATCH = 4096 };
    static tuff_upload_desc descs[BATCH + 1];
    static char ones[BATCH + 1];
    tuff_memory memory = make_memory(gpu, sizeof ones, TUFF_MEMORY_GPU);
    memset(ones, 1, sizeof ones);
    for (size_t i = 0; i <= BATCH; i++) descs[i] = (tuff_upload_desc){.to = memory.gpu + i, .size = 1, .data = ones};
    assert_ok(tuff_upload(gpu, memory.gpu, "abcd", 4).status);
    tuff_ticket ticket = tuff_upload_many(gpu, descs, 4);
    assert_ok(tuff_upload(gpu, memory.gpu + 2, "z", 1).status);
    assert_true(tuff_upload_cancel(gpu, &ticket));
    assert_holds(gpu, memory.gpu, "abzd", 4);

    ticket = tuff_upload_many(gpu, descs, BATCH + 1); // all but the last have left
    assert_false(tuff_upload_cancel(gpu, &ticket));
    assert_holds(gpu, memory.gpu, ones, sizeof ones);
}

TEST(an_upload_in_pieces_is_never_half_cancelled) {
    tuff_device *gpu = device_with_queues(TUFF_MIB);
    const uint64_t size = TUFF_MIB / 8 + 100; // its last bytes stay queued
    uint8_t *data = random_bytes(size, 10);
    tuff_memory memory = make_memory(gpu, size, TUFF_MEMORY_GPU);
    tuff_ticket ticket = tuff_upload(gpu, memory.gpu, data, size);
    assert_false(tuff_upload_cancel(gpu, &ticket));
    assert_holds(gpu, memory.gpu, data, size);
    free(data);
    test_gpu_destroy(gpu);
}

TEST(texture_uploads_clears_and_copies_can_be_cancelled) {
    tuff_device *gpu = test_gpu();
    tuff_texture_desc desc = {.width = 1, .format = TUFF_FORMAT_R32_UINT};
    const tuff_texture_region *a = WHOLE(make_texture(gpu, &desc)), *b = WHOLE(make_texture(gpu, &desc));
    assert_ok(tuff_upload_texture(gpu, a, &(uint32_t){1}, 0).status);
    assert_ok(tuff_upload_texture(gpu, b, &(uint32_t){2}, 0).status);
    const tuff_upload_desc unwanted[] = {{.to_texture = a, .data = &(uint32_t){3}},
                                         {.to_texture = a, .clear = &(tuff_clear_value){.uints = {4}}},
                                         {.to_texture = a, .from_texture = b}};
    for (size_t i = 0; i < TUFF_COUNT(unwanted); i++) {
        tuff_ticket ticket = tuff_upload_with(gpu, &unwanted[i]);
        assert_true(tuff_upload_cancel(gpu, &ticket));
    }
    uint32_t found;
    assert_ok(tuff_download_texture(gpu, &found, sizeof found, a));
    assert_int_equal(found, 1);
}

typedef struct layout {
    tuff_texture_desc desc;
    tuff_texture_region region;
} layout;

// Uploads a whole mip, then a part of it from padded rows, and compares with the same done by memcpy.
static void check_layout(tuff_device *gpu, layout given, tuff_queue queue) {
    tuff_format_info format = tuff_format_describe(given.desc.format);
    tuff_texture texture = tuff_texture_create(gpu, &given.desc);
    if (!texture.id && tuff_last_status() == TUFF_ERROR_UNSUPPORTED)
        return print_message("left out: %s\n", tuff_last_error());
    assert_made(texture);
    tuff_texture_desc desc;
    assert_ok(tuff_texture_describe(gpu, texture, &desc));
    tuff_texture_region part = given.region, whole = {.texture = part.texture = texture, .mip = part.mip};
    uint64_t row = tuff_divide_up(TUFF_MAX(desc.width >> part.mip, 1u), format.block_side) * format.block_size;
    uint64_t rows = tuff_divide_up(TUFF_MAX(desc.height >> part.mip, 1u), format.block_side);
    uint64_t size = row * rows * desc.layers * TUFF_MAX(desc.depth >> part.mip, 1u);
    uint64_t part_row = tuff_divide_up(part.width, format.block_side) * format.block_size, pitch = part_row + 5;
    uint64_t part_rows = tuff_divide_up(part.height, format.block_side), slices = (uint64_t)part.layers * part.depth;
    uint8_t *model = random_bytes(size, size), *padded = random_bytes(pitch * part_rows * slices, 9),
            *found = random_bytes(size, 0);

    assert_ok(
        tuff_upload(gpu, make_memory(gpu, 1, TUFF_MEMORY_GPU).gpu, "", 1).status); // leaves the ring at an odd offset
    assert_ok(tuff_upload_with(gpu, &(tuff_upload_desc){.to_texture = &whole, .data = model, .queue = queue}).status);
    assert_ok(tuff_upload_with(
                  gpu, &(tuff_upload_desc){.to_texture = &part, .data = padded, .row_pitch = pitch, .queue = queue})
                  .status);
    for (uint64_t slice = 0; slice < slices; slice++)
        for (uint64_t y = 0; y < part_rows; y++)
            memcpy(model + ((part.first_layer + part.z + slice) * rows + part.y / format.block_side + y) * row +
                       (uint64_t)part.x / format.block_side * format.block_size,
                   padded + (slice * part_rows + y) * pitch, part_row);
    for (int shift = 0; shift < 3; shift++) { // three allocations in a row differ in their remainder by 12
        make_memory(gpu, size, TUFF_MEMORY_READBACK);
        assert_ok(tuff_download_texture(gpu, found, size, &whole));
        assert_int_equal(memcmp(found, model, size), 0);
    }
    assert_fails(tuff_download_texture(gpu, found, size - 1, &whole), TUFF_ERROR_USAGE, "the texels need");
    free(model);
    free(padded);
    free(found);
}

TEST(textures_take_any_mip_layer_pitch_and_odd_size) {
    tuff_device *gpu = device_with_queues(TUFF_MIB);
#define BOX(x_, y_, z_, w, h, d) .x = (x_), .y = (y_), .z = (z_), .width = (w), .height = (h), .depth = (d)
    const layout layouts[] = {
        {{.format = TUFF_FORMAT_R8_UINT, .width = 7, .height = 5}, {.layers = 1, BOX(1, 2, 0, 3, 3, 1)}},
        {{.format = TUFF_FORMAT_RGB32_UINT, .width = 13, .height = 9, .mips = 2},
         {.mip = 1, .layers = 1, BOX(1, 1, 0, 5, 3, 1)}},
        {{.format = TUFF_FORMAT_RGB32_UINT, .width = 301, .height = 299}, {.layers = 1, BOX(7, 3, 0, 290, 295, 1)}},
        {{.format = TUFF_FORMAT_BC1_UNORM, .width = 37, .height = 23, .mips = 3},
         {.mip = 1, .layers = 1, BOX(8, 4, 0, 10, 7, 1)}},
        {{.format = TUFF_FORMAT_BC7_SRGB, .width = 9, .height = 5, .mips = 4},
         {.mip = 3, .layers = 1, BOX(0, 0, 0, 1, 1, 1)}},
        {{.format = TUFF_FORMAT_BC3_UNORM, .width = 1021, .height = 1023}, {.layers = 1, BOX(4, 4, 0, 1017, 1019, 1)}},
        {{.kind = TUFF_TEXTURE_2D_ARRAY, .format = TUFF_FORMAT_RGBA16_UINT, .width = 61, .height = 47, .layers = 17},
         {.first_layer = 2, .layers = 14, BOX(0, 1, 0, 60, 45, 1)}},
        {{.kind = TUFF_TEXTURE_3D, .format = TUFF_FORMAT_RGBA8_UINT, .width = 211, .height = 190, .depth = 9},
         {.layers = 1, BOX(1, 1, 3, 209, 180, 5)}},
        {{.kind = TUFF_TEXTURE_CUBE, .format = TUFF_FORMAT_RG8_UINT, .width = 10, .mips = 2},
         {.mip = 1, .first_layer = 4, .layers = 1, BOX(2, 2, 0, 3, 1, 1)}},
        {{.kind = TUFF_TEXTURE_1D, .format = TUFF_FORMAT_R16_UINT, .width = 33}, {.layers = 1, BOX(30, 0, 0, 3, 1, 1)}},
    };
    for (size_t i = 0; i < 2 * TUFF_COUNT(layouts); i++)
        check_layout(gpu, layouts[i / 2], i % 2 ? TUFF_QUEUE_TRANSFER : TUFF_QUEUE_GRAPHICS);
    test_gpu_destroy(gpu);
}

TEST(queued_clears_and_copies_keep_their_order) {
    tuff_device *gpu = test_gpu();
    tuff_texture_desc desc = {.width = 2, .format = TUFF_FORMAT_R32_UINT};
    tuff_texture a = make_texture(gpu, &desc), b = make_texture(gpu, &desc);
    assert_ok(
        tuff_upload_with(gpu, &(tuff_upload_desc){.to_texture = WHOLE(a), .clear = &(tuff_clear_value){.uints = {5}}})
            .status);
    assert_ok(tuff_upload_texture(gpu, &(tuff_texture_region){.texture = a, .x = 1}, &(uint32_t){6}, 0).status);
    assert_ok(tuff_upload_with(gpu, &(tuff_upload_desc){.to_texture = WHOLE(b), .from_texture = WHOLE(a)}).status);
    assert_ok(
        tuff_upload_with(gpu, &(tuff_upload_desc){.to_texture = WHOLE(a), .clear = &(tuff_clear_value){.uints = {9}}})
            .status);
    uint32_t found[4];
    assert_ok(tuff_download_texture(gpu, found, 8, WHOLE(a)));
    assert_ok(tuff_download_texture(gpu, found + 2, 8, WHOLE(b)));
    assert_memory_equal(found, ((uint32_t[]){9, 9, 5, 6}), sizeof found);
}

TEST(bad_uploads_are_refused_with_a_reason) {
    tuff_device *gpu = test_gpu();
    tuff_texture texture = make_texture(gpu, &(tuff_texture_desc){.name = "atlas", .width = 8, .height = 8});
    char data[256] = {0};
    tuff_ticket refused = tuff_upload_texture(gpu, WHOLE(texture), data, 31);
    assert_fails(tuff_upload_texture(gpu, WHOLE(texture), data, UINT64_MAX / 4).status, TUFF_ERROR_USAGE, "row pitch");
    assert_fails(tuff_upload_texture(gpu, WHOLE(texture), NULL, 0).status, TUFF_ERROR_USAGE, "one source");
    assert_fails(tuff_upload_texture(gpu, &(tuff_texture_region){.texture = texture, .mip = 1}, data, 0).status,
                 TUFF_ERROR_USAGE, "1 mips");
    assert_fails(tuff_upload_texture(gpu, &(tuff_texture_region){.texture = texture, .x = 9}, data, 0).status,
                 TUFF_ERROR_USAGE, "beyond");
    assert_fails(
        tuff_upload_texture(gpu, &(tuff_texture_region){.texture = texture, .y = 2, .height = UINT32_MAX}, data, 0)
            .status,
        TUFF_ERROR_USAGE, "beyond");
    assert_fails(tuff_wait(gpu, refused, 0), TUFF_ERROR_USAGE,
                 "tuff_upload_texture: the row pitch is 31 bytes, and a row of \"atlas\" has 32");
    assert_ok(tuff_upload(gpu, 0, NULL, 0).status);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(an_upload_falls_between_the_command_buffers_around_it),
        GPU_TEST(large_uploads_use_the_transfer_queue_and_streaming_ones_hold_nobody_up),
        GPU_TEST(random_overlapping_uploads_wrap_a_small_ring_and_match_a_model),
        GPU_TEST(more_threads_than_the_ring_has_pieces_upload_their_own_bytes),
        GPU_TEST(many_small_uploads_go_through_a_shader),
        GPU_TEST(four_gibibytes_without_a_submit_take_no_more_memory),
        GPU_TEST(many_uploads_in_one_call_keep_their_order_and_share_a_ticket),
        GPU_TEST(an_upload_can_be_cancelled_until_it_leaves),
        GPU_TEST(many_uploads_are_cancelled_all_or_not_at_all),
        GPU_TEST(an_upload_in_pieces_is_never_half_cancelled),
        GPU_TEST(texture_uploads_clears_and_copies_can_be_cancelled),
        GPU_TEST(textures_take_any_mip_layer_pitch_and_odd_size),
        GPU_TEST(queued_clears_and_copies_keep_their_order),
        GPU_TEST(bad_uploads_are_refused_with_a_reason),
    };
    return RUN_GPU_TESTS(tests);
}
