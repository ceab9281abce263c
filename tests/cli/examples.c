// The examples and the demo, run as a user would run them.
#include <complex.h>

#include "cli/driver.h"

// The step at which the point leaves the circle of radius 16, or `limit`.
static int escape_step(size_t x, size_t y, int limit) {
    double complex z = ((double)x + 0.5 - 960) / 540 - ((double)y + 0.5 - 540) / 540 * I;
    int step = 0;
    for (; step < limit && cabs(z) < 16; step++) z = z * z + (-0.8 + 0.156 * I);
    return step;
}

// Orbits near the set are chaotic, so floats and doubles part ways for some of those that stay long.
static void julia_is_black_where_points_stay(void **state) {
    (void)state;
    require_device();
    succeeds("example_julia j.png");
    const tuff_image *image = load_picture("j.png");
    assert_true(image->width == 1920 && image->height == 1080);
    size_t staying = 0, black = 0;
    for (size_t y = 0; y < 1080; y += 7)
        for (size_t x = 0; x < 1920; x += 7) {
            const uint8_t *pixel = (const uint8_t *)image->pixels + 4 * (1920 * y + x);
            bool is_black = !pixel[0] && !pixel[1] && !pixel[2];
            int step = escape_step(x, y, 256);
            if (step < 100) assert_false(is_black);
            staying += step == 256;
            black += step == 256 && is_black;
        }
    assert_true(staying > 500 && black > staying * 95 / 100);
}

// The square faces +Z, so only the first and the last of the four views see it.
static void the_render_example_saves_four_views(void **state) {
    (void)state;
    require_device();
    write_square();
    succeeds("example_render square.gltf .");
    const char *paths[] = {"view0.png", "view1.png", "view2.png", "view3.png"};
    for (size_t i = 0; i < 4; i++) {
        const uint8_t *pixels = load_picture(paths[i])->pixels;
        assert_int_equal(pixels[4 * (512 * 256 + 256) + 3], i == 0 || i == 3 ? 255 : 0);
    }
    fails("example_render absent.glb .", 1, "absent.glb");
}

static void the_demo_fills_its_picture(void **state) {
    (void)state;
    require_device();
    succeeds("demo_model demo.glb");
    succeeds("tuff render demo.glb -o demo.png --camera main --size 64x36 --spp 1");
    const uint8_t *pixel = load_picture("demo.png")->pixels;
    size_t lit = 0;
    for (size_t i = 0; i < (size_t)64 * 36; i++, pixel += 4) {
        assert_int_equal(pixel[3], 255);
        lit += pixel[0] + pixel[1] + pixel[2] > 30;
    }
    assert_true(lit > 64 * 36 / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DRIVER_TEST(julia_is_black_where_points_stay),
        DRIVER_TEST(the_render_example_saves_four_views),
        DRIVER_TEST(the_demo_fills_its_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
