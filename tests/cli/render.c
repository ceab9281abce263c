// That each option of tuff render reaches the picture, and that its files come whole or not at all.
#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/driver.h"

// The square covers pixels 4 to 11 each way.
#define FLAT "tuff render square.gltf --size 16x16 --eye 0,0,1 --target 0,0,0 --ortho 2 "
enum { MIDDLE = 8 * 16 + 8 };

static void prepare(void) {
    require_device();
    write_square();
}

static void assert_pixel(const char *path, size_t pixel, const uint8_t expected[4], int tolerance) {
    const uint8_t *found = (const uint8_t *)load_picture(path)->pixels + 4 * pixel;
    for (size_t c = 0; c < 4; c++)
        if (abs(found[c] - expected[c]) > tolerance)
            fail_msg("%s: channel %zu of pixel %zu is %d, not %d", path, c, pixel, found[c], expected[c]);
}

// Runs the command with a depth output, and checks the columns and rows that the square covers, and its distance.
static void assert_square(const char *options, const size_t first[2], const size_t last[2], float distance) {
    char command[256];
    snprintf(command, sizeof command, "tuff render square.gltf --size 16x16 -o a.png --aov depth=d.npy %s", options);
    succeeds(command);
    const float *depth = load_array("d.npy", 'f', 4, "16x16");
    for (size_t y = 0; y < 16; y++)
        for (size_t x = 0; x < 16; x++) {
            float expected = x >= first[0] && x <= last[0] && y >= first[1] && y <= last[1] ? distance : 0;
            if (!(fabsf(depth[16 * y + x] - expected) < 1e-3f))
                fail_msg("%s: the depth at %zu,%zu is %g, not %g", options, x, y, depth[16 * y + x], expected);
        }
}

#define AT(x, y)                                                                                                       \
    (const size_t[]) {                                                                                                 \
        x, y                                                                                                           \
    }

static void camera_options_place_the_square(void **state) {
    (void)state;
    prepare();
    assert_square("--eye=0,0,1 --target=0,0,0 --fov=90", AT(4, 4), AT(11, 11), 1);
    assert_square("--eye -0.5,0,2 --target -0.5,0,0 --ortho 2", AT(8, 4), AT(15, 11), 2);
    assert_square("--eye -0.5,0,2 --target -0.5,0,0 --ortho 2 --up 1,0,0", AT(4, 0), AT(11, 7), 2);
    assert_square("--eye 0,0,1 --intrinsics 4,8,2.5,9.5", AT(1, 6), AT(4, 13), 1);
    assert_square("--camera near", AT(6, 6), AT(9, 9), 3);
    assert_square("--camera 0 --ortho 2", AT(4, 4), AT(11, 11), 3);
}

static void model_options_choose_the_pose_and_scene(void **state) {
    (void)state;
    prepare();
    assert_square("--camera near --animation away --time 0.5", AT(6, 6), AT(9, 9), 3.5f);
    assert_square("--camera near --time 1", AT(6, 6), AT(9, 9), 4);
    assert_square("--scene moved --eye 0,0,1 --ortho 2", AT(4, 4), AT(11, 11), 6);
}

static void the_ending_chooses_the_colours(void **state) {
    (void)state;
    prepare();
    succeeds(FLAT "-o a.PNG --tonemap none");
    assert_pixel("a.PNG", MIDDLE, (uint8_t[]){255, 128, 0, 255}, 0);
    assert_pixel("a.PNG", 0, (uint8_t[]){0, 0, 0, 0}, 0);
    succeeds(FLAT "-o a.webp --tonemap none --background #102030");
    assert_pixel("a.webp", 0, (uint8_t[]){0x10, 0x20, 0x30, 255}, 0);
    succeeds("tuff render square.gltf --size 128x128 --camera near -o a.jpg");
    assert_pixel("a.jpg", 0, (uint8_t[]){255, 255, 255, 255}, 1);

    succeeds(FLAT "-o a.npy --exposure -1 --env 0.5,1,2 --background env");
    const float *color = load_array("a.npy", 'f', 4, "16x16x4");
    const float square[] = {0.5f, 0.2159f / 2, 0, 1}, sky[] = {0.25f, 0.5f, 1, 1};
    for (size_t c = 0; c < 4; c++) {
        assert_float_equal(color[(size_t)4 * MIDDLE + c], square[c], 1e-3f);
        assert_float_equal(color[c], sky[c], 1e-3f);
    }
}

// Looking down -Z shows u = 0.25 of the environment, and half a turn brings u = 0.75 there.
static void an_environment_file_is_read_and_turned(void **state) {
    (void)state;
    prepare();
    float sky[8][16][3] = {{{0}}};
    for (size_t y = 0; y < 8; y++)
        for (size_t x = 0; x < 16; x++) sky[y][x][x / 8] = 1;
    assert_int_equal(tuff_image_save("sky.exr", &(tuff_image){16, 8, 3, TUFF_PIXEL_F32, sky}), TUFF_OK);
    succeeds(FLAT "-o a.png --tonemap none --env sky.exr --background env");
    assert_pixel("a.png", 0, (uint8_t[]){255, 0, 0, 255}, 0);
    succeeds(FLAT "-o a.png --tonemap none --env sky.exr --background env --env-rotation 180");
    assert_pixel("a.png", 0, (uint8_t[]){0, 255, 0, 255}, 0);
}

#define ALL_AOVS                                                                                                       \
    "--aov depth=d.npy --aov normal=n.npy --aov instance=i.npy --aov material=m.npy --aov albedo=c.npy --aov "         \
    "position=p.npy "

static void each_aov_goes_to_its_file(void **state) {
    (void)state;
    prepare();
    succeeds(FLAT ALL_AOVS "-o a.exr");
    assert_string_equal(folder_names(), "a.exr c.npy d.npy i.npy m.npy n.npy p.npy square.bin square.gltf ");
    assert_float_equal(((const float *)load_array("d.npy", 'f', 4, "16x16"))[MIDDLE], 1, 1e-4f);
    assert_int_equal(((const uint32_t *)load_array("i.npy", 'u', 4, "16x16"))[MIDDLE], 1);
    assert_int_equal(((const uint32_t *)load_array("m.npy", 'u', 4, "16x16"))[MIDDLE], 1);
    const char *paths[] = {"n.npy", "c.npy", "p.npy"};
    const float expected[3][3] = {{0, 0, 1}, {1, 0.2159f, 0}, {0.0625f, -0.0625f, 0}};
    for (size_t aov = 0; aov < 3; aov++) {
        const float *values = load_array(paths[aov], 'f', 4, "16x16x3");
        for (size_t c = 0; c < 3; c++) assert_float_equal(values[(size_t)3 * MIDDLE + c], expected[aov][c], 1e-3f);
    }
}

static json_int_t rays_of(const char *command) {
    json_t *stats = json_loads(succeeds(command)->out, 0, NULL);
    json_int_t rays = -1;
    json_unpack(stats, "{s{sI}}", "counts", "rays_traced", &rays);
    json_decref(stats);
    return rays;
}

// Between two rough planes that face each other, a further bounce always finds a surface.
static void bounces_count_from_zero(void **state) {
    (void)state;
    prepare();
    if (!strstr(succeeds("tuff info --json")->out, "\"ray tracing\"")) skip();
    write_text("room.obj", "v -99 -99 0\nv 99 -99 0\nv 0 99 0\nv -99 -99 2\nv 99 -99 2\nv 0 99 2\nf 1 2 3\nf 4 5 6\n");
#define ROOM                                                                                                           \
    "tuff render room.obj -o a.npy --size 8x8 --eye 0,0,1 --target 0,0,0 --mode path --spp 1 --denoise none --stats "
    json_int_t direct = rays_of(ROOM "--bounces 0"), one = rays_of(ROOM "--bounces 1");
    assert_true(direct >= 64 && one > direct && rays_of(ROOM) > one);
}

static void stats_are_json_whatever_the_name(void **state) {
    (void)state;
    prepare();
    assert_int_equal(rename("square.gltf", "\"\xff\xc3\xa9.gltf"), 0);
    json_t *stats =
        json_loads(succeeds("tuff render \"\xff\xc3\xa9.gltf -o a.png --size 24x16 --spp 3 --stats")->out, 0, NULL);
    const char *model;
    int width, height, samples, triangles;
    double eye[3], total, render;
    assert_int_equal(json_unpack(stats, "{ss si si si s[FFF] s{si} s{sF sF}}", "model", &model, "width", &width,
                                 "height", &height, "samples", &samples, "eye", &eye[0], &eye[1], &eye[2], "counts",
                                 "triangles", &triangles, "milliseconds", "total", &total, "render", &render),
                     0);
    assert_string_equal(model, "\"\xef\xbf\xbd\xc3\xa9.gltf");
    assert_true(width == 24 && height == 16 && samples == 3 && triangles == 2 && render > 0 && total >= render);
    // The default eye lies along (1, 0.8, 1), where a sphere of 1.1 sqrt(0.5) fills 45 degrees.
    double along = 1.1 * sqrt(0.5) / sin(atan(1) / 2) / sqrt(2.64);
    assert_true(fabs(eye[0] - along) < 1e-6 && fabs(eye[1] - 0.8 * along) < 1e-6 && fabs(eye[2] - along) < 1e-6);
    json_decref(stats);
}

static void info_lists_a_device_that_render_takes(void **state) {
    (void)state;
    prepare();
    assert_contains(succeeds("tuff info")->out, "0: ");
    json_t *adapters = json_loads(succeeds("tuff info --json")->out, 0, NULL), *adapter = NULL;
    for (size_t i = json_array_size(adapters); i-- > 0;)
        if (json_is_null(json_object_get(json_array_get(adapters, i), "rejection")))
            adapter = json_array_get(adapters, i);
    const char *uuid, *name;
    assert_int_equal(json_unpack(adapter, "{ss ss}", "uuid", &uuid, "name", &name), 0);
    char command[256];
    snprintf(command, sizeof command, FLAT "-o a.png --stats --device %s", uuid);
    assert_contains(succeeds(command)->out, name);
    json_decref(adapters);
}

static void stale_folders_in_the_environment_do_no_harm(void **state) {
    (void)state;
    prepare();
    const char *variables[] = {"XDG_RUNTIME_DIR=absent", "XDG_CACHE_HOME=/dev/null/cache", "HOME=/dev/null", NULL};
    const char *arguments[] = {"render",         "square.gltf", "--size=16x16", "--camera=near",
                               "--tonemap=none", "-o",          "a.png",        NULL};
    if (program_run(&(program_desc){.name = "tuff", .arguments = arguments, .variables = variables}))
        fail_msg("%s", tuff_last_error());
    assert_pixel("a.png", MIDDLE, (uint8_t[]){255, 128, 0, 255}, 0);
}

static void references_stay_in_the_asset_root(void **state) {
    (void)state;
    prepare();
    assert_int_equal(mkdir("inner", 0700), 0);
    write_text("inner/a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    write_text("inner/a.mtl", "newmtl a\nKd 1 1 1\nmap_Kd ../green.png\n");
#define OBJ                                                                                                            \
    "tuff render inner/a.obj -o a.png --size 1x1 --eye 0.2,0.2,1 --target 0.2,0.2,0 --ortho 0.1 --aov albedo=c.npy "
    fails(OBJ "--asset-root .", 1, "green.png");
    start_command(OBJ "--asset-root . --lenient");
    const program *lenient = finish_command();
    assert_int_equal(lenient->status, 0);
    assert_contains(lenient->err, "tuff: warning");
    assert_memory_equal(load_array("c.npy", 'f', 4, "1x1x3"), ((float[]){1, 1, 1}), 3 * sizeof(float));

    assert_int_equal(tuff_image_save("green.png", &(tuff_image){1, 1, 3, TUFF_PIXEL_U8, (uint8_t[]){0, 255, 0}}),
                     TUFF_OK);
    fails(OBJ, 1, "--asset-root");
    succeeds(OBJ "--asset-root .");
    const float *albedo = load_array("c.npy", 'f', 4, "1x1x3");
    assert_true(albedo[0] == 0 && albedo[1] > 0.999f);

    fails(OBJ "--asset-root . -o green.png", 2, "green.png would replace an input");
    write_text("inner/a.mtl", "newmtl a\nbump ../green.png\n");
    fails(OBJ "--asset-root . -o green.png", 2, "green.png would replace an input");
    fails(OBJ "-o green.png", 2, "green.png would replace an input");
    assert_pixel("green.png", 0, (uint8_t[]){0, 255, 0, 255}, 0);
}

static void a_link_is_written_through(void **state) {
    (void)state;
    prepare();
    write_text("real", "old");
    assert_true(chmod("real", 0600) == 0 && symlink("real", "link.png") == 0 && symlink("new", "ahead.npy") == 0);
    assert_string_equal(succeeds(FLAT "-o link.png --aov depth=ahead.npy --quiet")->err, "");
    assert_int_equal(load_picture("real")->width, 16);
    load_array("new", 'f', 4, "16x16");
    struct stat facts;
    assert_true(stat("real", &facts) == 0 && (facts.st_mode & 0777) == 0600);
}

// The limit would also stop lavapipe's own memory files, so it comes once the depth has begun to arrive through a pipe.
// The picture fits in it, and the 768 KiB of normals do not.
static void a_full_disk_leaves_the_old_files(void **state) {
    (void)state;
    prepare();
    write_text("a.png", "old picture");
    assert_int_equal(mkfifo("pipe.npy", 0600), 0);
    int pipe = open("pipe.npy", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const program *started =
        start_command("tuff render square.gltf --size 256x256 -o a.png --aov normal=n.npy --aov depth=pipe.npy");
    size_t received = 0;
    for (bool running = true; running;) {
        running = program_is_running(started);
        char bytes[4096];
        for (ssize_t got; (got = read(pipe, bytes, sizeof bytes)) > 0; received += (size_t)got)
            if (!received) assert_true(program_limit_files(started, 500000));
        tuff_os_sleep_ns(1000000);
    }
    close(pipe);
    assert_int_equal(received % 64, 0); // NumPy's header is padded to that
    assert_int_equal(received / 1024, 256);
    const program *run = finish_command();
    assert_int_equal(run->status, 1);
    assert_contains(run->err, "cannot write n.npy");
    assert_string_equal(folder_names(), "a.png pipe.npy square.bin square.gltf ");
    assert_file_holds("a.png", "old picture");
}

static tuff_status find_staged(void *user, const char *name) {
    tuff_file_info info;
    if (name[0] == '.' && tuff_os_file_info(name, &info) == TUFF_OK && info.size > 0) *(bool *)user = true;
    return TUFF_OK;
}

// The signal nearly always arrives while the files are written. If it comes too late, all of them must be there.
static void ctrl_c_leaves_all_files_or_none(void **state) {
    (void)state;
    prepare();
    program *run = start_command("tuff render square.gltf --size 768x768 --spp 1 -o a.exr " ALL_AOVS);
    for (bool writing = false; !writing && program_is_running(run); tuff_os_sleep_ns(200000))
        tuff_os_folder_list(".", find_staged, &writing);
    kill(run->id, SIGINT);
    int status = finish_command()->status;
    if (strcmp(folder_names(), "a.exr c.npy d.npy i.npy m.npy n.npy p.npy square.bin square.gltf ") == 0) {
        load_array("p.npy", 'f', 4, "768x768x3");
    } else {
        assert_string_equal(folder_names(), "square.bin square.gltf ");
        assert_int_equal(status, 128 + SIGINT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DRIVER_TEST(camera_options_place_the_square),
        DRIVER_TEST(model_options_choose_the_pose_and_scene),
        DRIVER_TEST(the_ending_chooses_the_colours),
        DRIVER_TEST(an_environment_file_is_read_and_turned),
        DRIVER_TEST(each_aov_goes_to_its_file),
        DRIVER_TEST(bounces_count_from_zero),
        DRIVER_TEST(stats_are_json_whatever_the_name),
        DRIVER_TEST(info_lists_a_device_that_render_takes),
        DRIVER_TEST(stale_folders_in_the_environment_do_no_harm),
        DRIVER_TEST(references_stay_in_the_asset_root),
        DRIVER_TEST(a_link_is_written_through),
        DRIVER_TEST(a_full_disk_leaves_the_old_files),
        DRIVER_TEST(ctrl_c_leaves_all_files_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
