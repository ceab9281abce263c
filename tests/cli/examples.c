// The examples and the demo, run as a user would run them.
#include "cli/driver.h"
#include "models/julia.h"

static void julia_is_black_where_points_stay(void **state) {
    (void)state;
    require_device();
    succeeds("example_julia j.png");
    const tuff_image *image = load_picture("j.png");
    assert_true(image->width == 1920 && image->height == 1080);
    assert_true(julia_is_right(image));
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

// The camera looks at the origin, which the red pyramid hides at first, and shows the grey floor once it has risen.
static void the_live_scene_changes(void **state) {
    (void)state;
    require_device();
    succeeds("example_live_scene .");
    const size_t middle = (size_t)4 * (480 * 160 + 240), below = (size_t)4 * (480 * 180 + 240);
    const uint8_t *first = load_picture("frame0.png")->pixels;
    assert_true(first[middle] > 2 * first[middle + 2] && first[below] > 2 * first[below + 2]);
    const uint8_t *last = load_picture("frame7.png")->pixels;
    assert_true(last[below + 3] == 255 && last[below] < 2 * last[below + 2]);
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
        DRIVER_TEST(the_live_scene_changes),
        DRIVER_TEST(the_demo_fills_its_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
