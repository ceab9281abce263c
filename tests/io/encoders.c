// Encoding to memory: the readers, which are other libraries' code, get back what went in.
#include <png.h>
#include <tuff/io.h>

#include "io/checks.h"

enum { WIDTH = 37, HEIGHT = 35, COUNT = WIDTH * HEIGHT };

static uint32_t noise(uint32_t *state) {
    *state = *state * 1664525 + 1013904223;
    return *state >> 16;
}

// Noise does not compress, which is the worst case for the buffer, and a small image follows in the same one.
TEST(a_png_of_noise_comes_back_and_its_memory_serves_again) {
    enum { SIDE = 300 };
    static uint16_t pixels[SIDE * SIDE * 4];
    uint32_t state = 1;
    for (size_t i = 0; i < TUFF_COUNT(pixels); i++) pixels[i] = (uint16_t)noise(&state);
    tuff_encoded_image file = {0};
    for (uint32_t side = SIDE; side > 0; side /= 20) {
        tuff_image read, image = {side, side, 4, TUFF_PIXEL_U16, pixels};
        CHECK_OK(tuff_image_encode(".png", &image, NULL, &file));
        CHECK_OK(tuff_image_load_memory(file.bytes, file.size, NULL, &read));
        assert_memory_equal(read.pixels, pixels, tuff_image_size(&image));
        assert_memory_equal(file.bytes + file.size - 8, "IEND\xAE\x42\x60\x82", 8);
        tuff_image_free(&read);
    }
    tuff_encoded_image_free(&file);
}

static void append(png_structp png, png_bytep bytes, size_t size) {
    tuff_encoded_image *file = png_get_io_ptr(png);
    assert_true(file->size + size <= file->capacity);
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

// Tuff reads these without libpng's rows. Few values make the ties in Paeth's predictor common.
TEST(every_filter_that_libpng_writes_is_read) {
    static const int filters[] = {PNG_FILTER_NONE, PNG_FILTER_SUB,   PNG_FILTER_UP,
                                  PNG_FILTER_AVG,  PNG_FILTER_PAETH, PNG_ALL_FILTERS};
    static uint8_t pixels[4 * COUNT], bytes[16 * COUNT];
    uint32_t state = 1;
    for (size_t round = 0; round < 48; round++) {
        uint32_t channels = 3 + round % 2, width = round / 2 % 2 ? WIDTH : 2;
        for (size_t i = 0; i < sizeof pixels; i++) pixels[i] = (uint8_t)(noise(&state) % (round / 4 % 2 ? 256 : 7));
        tuff_encoded_image file = {bytes, .capacity = sizeof bytes};
        png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
        png_infop info = png_create_info_struct(png);
        png_set_write_fn(png, &file, append, NULL);
        png_set_compression_buffer_size(png, 100);
        png_set_filter(png, 0, filters[round / 8]);
        png_set_IHDR(png, info, width, HEIGHT, 8, channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, 0, 0, 0);
        png_write_info(png, info);
        for (size_t y = 0; y < HEIGHT; y++) png_write_row(png, pixels + y * width * channels);
        png_write_end(png, NULL);
        png_destroy_write_struct(&png, &info);
        tuff_image read;
        CHECK_OK(tuff_image_load_memory(bytes, file.size, NULL, &read));
        for (size_t i = 0; i < (size_t)4 * width * HEIGHT; i++)
            assert_int_equal(((const uint8_t *)read.pixels)[i],
                             i % 4 < channels ? pixels[i / 4 * channels + i % 4] : 255);
        tuff_image_free(&read);
        bytes[file.size - 30] ^= 1;
        CHECK_FAILS(tuff_image_load_memory(bytes, file.size, NULL, &read), TUFF_ERROR_DATA, "broken");
    }
}

// Runs and repeats of every length about deflate's limits, in more matches than one block takes.
TEST(a_png_of_runs_and_repeats_comes_back) {
    enum { LENGTH = 999999 };
    static uint8_t pixels[3 * LENGTH];
    uint32_t state = 1;
    for (size_t at = 0, round = 0; at < sizeof pixels; round++) {
        size_t length = noise(&state) % (round % 8 ? 30 : 800), distance = 1 + noise(&state) % (round % 2 ? 9 : 33000);
        for (size_t end = TUFF_MIN(at + length, sizeof pixels); at < end; at++)
            pixels[at] = round % 3 == 0                     ? 0
                         : round % 3 == 1 && distance <= at ? pixels[at - distance]
                                                            : (uint8_t)noise(&state);
    }
    tuff_encoded_image file = {0};
    for (uint32_t channels = 1; channels <= 3; channels += 2)
        for (uint32_t width = LENGTH; width > 0; width = width > 40 ? width / 7 : width - 1) {
            tuff_image read;
            CHECK_OK(tuff_image_encode(".png", &(tuff_image){width, 1, channels, TUFF_PIXEL_U8, pixels}, NULL, &file));
            CHECK_OK(tuff_image_load_memory(file.bytes, file.size, NULL, &read));
            for (size_t i = 0; i < width; i++)
                CHECK(memcmp((uint8_t *)read.pixels + 4 * i, pixels + channels * i, channels) == 0, "pixel %zu", i);
            tuff_image_free(&read);
        }
    tuff_encoded_image_free(&file);
}

// The encoder counts only some of a long noise's bytes. Those that it misses need codes too, which are the longest.
TEST(a_png_with_rare_bytes_in_noise_comes_back) {
    enum { LENGTH = 400000, BURST = 14 };
    static uint8_t pixels[LENGTH];
    uint32_t state = 1;
    tuff_encoded_image file = {0};
    for (size_t start = LENGTH / 2; start < LENGTH / 2 + 64; start += 8) {
        for (size_t i = 0; i < LENGTH; i++)
            pixels[i] = (uint8_t)(i - start < BURST ? 200 + i - start : noise(&state) % 64);
        tuff_image read;
        CHECK_OK(tuff_image_encode(".png", &(tuff_image){LENGTH, 1, 1, TUFF_PIXEL_U8, pixels}, NULL, &file));
        assert_true(file.size < LENGTH * 0.78); // six bits a byte, and what the unused codes cost
        CHECK_OK(tuff_image_load_memory(file.bytes, file.size, NULL, &read));
        for (size_t i = 0; i < LENGTH; i++) assert_int_equal(((const uint8_t *)read.pixels)[4 * i], pixels[i]);
        tuff_image_free(&read);
    }
    tuff_encoded_image_free(&file);
}

// Blocks that are held in between move the compressor's memory.
TEST(the_same_image_gives_the_same_bytes) {
    enum { IMAGES = 2000, SIDE = 12, HELD = 200 };
    tuff_encoded_image files[2] = {0};
    uint32_t state = 1;
    for (size_t i = 0; i < IMAGES; i++) {
        uint8_t pixels[SIDE * SIDE] = {0};
        for (size_t j = (size_t)4 * SIDE; j < sizeof pixels; j++) pixels[j] = (uint8_t)(noise(&state) % 5 ? 0 : j);
        const tuff_image image = {SIDE, SIDE, 1, TUFF_PIXEL_U8, pixels};
        CHECK_OK(tuff_image_encode(".png", &image, NULL, &files[0]));
        void *volatile held[HELD];
        for (size_t j = 0; j < HELD; j++) held[j] = malloc(j <= i % HELD ? 100000 : 1);
        CHECK_OK(tuff_image_encode(".png", &image, NULL, &files[1]));
        for (size_t j = 0; j < HELD; j++) free(held[j]);
        assert_int_equal(files[0].size, files[1].size);
        assert_memory_equal(files[0].bytes, files[1].bytes, files[0].size);
    }
    for (size_t i = 0; i < 2; i++) tuff_encoded_image_free(&files[i]);
}

static size_t check_exr(const float *pixels, bool half, double tolerance) {
    tuff_encoded_image file = {0};
    tuff_image read;
    CHECK_OK(tuff_image_encode("a.EXR", &(tuff_image){WIDTH, HEIGHT, 3, TUFF_PIXEL_F32, (float *)pixels},
                               &(tuff_encode_desc){.half = half}, &file));
    CHECK_OK(tuff_environment_load_memory(file.bytes, file.size, NULL, &read));
    for (size_t i = 0; i < (size_t)3 * COUNT; i++)
        CHECK_NEAR((const float *)read.pixels + i / 3 * 4 + i % 3, tolerance * pixels[i], pixels[i]);
    size_t size = file.size;
    tuff_image_free(&read);
    tuff_encoded_image_free(&file);
    return size;
}

TEST(an_exr_is_exact_or_rounded_to_halves) {
    static float pixels[3 * COUNT];
    uint32_t state = 1;
    for (size_t i = 0; i < TUFF_COUNT(pixels); i++) pixels[i] = 1 + (float)noise(&state) / 7;
    assert_true(check_exr(pixels, true, 0x1p-11) < check_exr(pixels, false, 0));
    for (size_t i = 0; i < TUFF_COUNT(pixels); i++) pixels[i] = (float)(i % 3);
    assert_true(check_exr(pixels, false, 0) < sizeof pixels / 10);

    tuff_encoded_image file = {0};
    CHECK_FAILS(tuff_image_encode(".exr", &(tuff_image){1, 1, 1, TUFF_PIXEL_F32, (float[]){-70000}},
                                  &(tuff_encode_desc){.half = true}, &file),
                TUFF_ERROR_LIMIT, "65504");
    assert_int_equal(file.size, 0);
    tuff_encoded_image_free(&file);
}

// The channel list follows its attribute's name, type and size, and an entry is a name and 16 bytes.
TEST(a_vector_of_two_is_red_and_green) {
    tuff_encoded_image file = {0};
    CHECK_OK(tuff_image_encode(".exr", &(tuff_image){1, 1, 2, TUFF_PIXEL_F32, (float[]){1, 2}},
                               &(tuff_encode_desc){.is_vector = true}, &file));
    static const char start[] = "channels\0chlist";
    size_t at = 0;
    while (at + sizeof start < file.size && memcmp(file.bytes + at, start, sizeof start) != 0) at++;
    assert_true(at + sizeof start < file.size);
    const char *list = (const char *)file.bytes + at + sizeof start + 4;
    assert_string_equal(list, "G");
    assert_string_equal(list + 18, "R");
    tuff_encoded_image_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_png_of_noise_comes_back_and_its_memory_serves_again),
        cmocka_unit_test(a_png_of_runs_and_repeats_comes_back),
        cmocka_unit_test(a_png_with_rare_bytes_in_noise_comes_back),
        cmocka_unit_test(every_filter_that_libpng_writes_is_read),
        cmocka_unit_test(the_same_image_gives_the_same_bytes),
        cmocka_unit_test(an_exr_is_exact_or_rounded_to_halves),
        cmocka_unit_test(a_vector_of_two_is_red_and_green),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
