// Number types, float rules, atomics, derivatives and subgroups.
#include <stdio.h>

#include "kit.h"

#include "numbers_atomics.comp.h"
#include "numbers_derivatives.comp.h"
#include "numbers_float16_t.comp.h"
#include "numbers_float32_t.comp.h"
#include "numbers_float64_t.comp.h"
#include "numbers_subgroups.comp.h"
#include "numbers_uint16_t.comp.h"
#include "numbers_uint8_t.comp.h"
#include "shape_stores.frag.h"

static void compute_in_place(tuff_compute_desc desc, tuff_features needs, void *values, uint64_t size) {
    tuff_device *gpu = test_gpu();
    test_gpu_need(gpu, needs);
    tuff_memory memory = make_memory(gpu, size, TUFF_MEMORY_GPU);
    assert_ok(tuff_upload(gpu, memory.gpu, values, size).status);
    assert_ok(tuff_run_dispatch(gpu, &(tuff_run_dispatch_desc){.pipeline = make_compute(gpu, &desc),
                                                               .args = &memory.gpu,
                                                               .args_size = sizeof memory.gpu,
                                                               .result = memory.gpu,
                                                               .result_size = size,
                                                               .output = values}));
}

#define SHADER(name) ((tuff_compute_desc){.shader = TUFF_SHADER(numbers_##name##_comp_spv)})

TEST(small_integers_wrap_at_their_width) {
    uint8_t bytes[9] = {200, 100, 17, 16};
    compute_in_place(SHADER(uint8_t), TUFF_FEATURE_INT8, bytes, sizeof bytes);
    assert_true(bytes[4] == 44 && bytes[5] == 16);
    uint16_t shorts[9] = {65000, 1000, 257, 256};
    compute_in_place(SHADER(uint16_t), TUFF_FEATURE_INT16, shorts, sizeof shorts);
    assert_true(shorts[4] == 464 && shorts[5] == 256);
}

// The bits of IEEE 754 at one width.
typedef struct width {
    tuff_compute_desc desc;
    tuff_features feature;
    tuff_float_rules specials;
    uint32_t bits;
    uint64_t infinity, one;
} width;

static void run_floats(const width *w, tuff_float_rules rules, uint64_t values[9]) {
    uint8_t packed[9 * 8];
    size_t size = w->bits / 8;
    for (size_t i = 0; i < 9; i++) memcpy(packed + i * size, &values[i], size);
    tuff_compute_desc desc = w->desc;
    desc.float_rules = rules;
    compute_in_place(desc, w->feature, packed, 9 * size);
    for (size_t i = 0; i < 9; i++) memcpy(&values[i], packed + i * size, size);
}

static void check_refusal(const width *w, tuff_float_rules rule, const char *what) {
    tuff_compute_desc desc = w->desc;
    desc.float_rules = rule;
    char expected[64];
    snprintf(expected, sizeof expected, "cannot keep %u-bit %s", w->bits, what);
    assert_int_equal(tuff_compute_pipeline_create(test_gpu(), &desc).id, 0);
    assert_fails(tuff_last_status(), TUFF_ERROR_UNSUPPORTED, expected);
    print_message("as it should, the device says: %s\n", tuff_last_error());
}

static void check_width(width w) {
    test_gpu_need(test_gpu(), w.feature);
    tuff_float_rules kept = tuff_device_info(test_gpu())->limits.float_rules,
                     denormals = w.specials * TUFF_KEEP_DENORMALS_16;
    uint64_t sign = (uint64_t)1 << (w.bits - 1);
    if (kept & w.specials) {
        uint64_t v[9] = {w.infinity, w.infinity | sign, sign, w.one};
        run_floats(&w, w.specials, v);
        assert_true((v[4] & ~sign) > w.infinity); // inf + -inf is NaN
        assert_int_equal(v[5], sign);             // -0 * 1 is -0
        assert_true((v[6] & ~sign) > w.infinity); // inf * 0 is NaN
        assert_int_equal(v[7], 0);                // -0 + 0 is +0
        assert_true((v[8] & ~sign) > w.infinity); // inf - inf is NaN
    } else {
        check_refusal(&w, w.specials, "signed zeros");
    }
    if (kept & denormals) {
        uint64_t v[9] = {3, 4, 5, w.one};
        run_floats(&w, denormals | (kept & w.specials), v);
        assert_true(v[4] == 7 && v[5] == 5);
    } else {
        check_refusal(&w, denormals, "denormals");
    }
}

TEST(halves_keep_what_is_asked_or_say_that_they_cannot) {
    check_width((width){SHADER(float16_t), TUFF_FEATURE_FLOAT16, TUFF_KEEP_SPECIALS_16, 16, 0x7c00, 0x3c00});
}

TEST(floats_keep_what_is_asked_or_say_that_they_cannot) {
    check_width((width){SHADER(float32_t), 0, TUFF_KEEP_SPECIALS_32, 32, 0x7f800000, 0x3f800000});
}

TEST(doubles_keep_what_is_asked_or_say_that_they_cannot) {
    check_width((width){SHADER(float64_t), TUFF_FEATURE_FLOAT64, TUFF_KEEP_SPECIALS_64, 64, 0x7ff0000000000000,
                        0x3ff0000000000000});
}

TEST(atomics_have_64_bits_in_memory_and_in_shared_memory) {
    uint64_t values[2] = {0};
    compute_in_place(SHADER(atomics), TUFF_FEATURE_ATOMICS_64 | TUFF_FEATURE_SHARED_ATOMICS_64, values, sizeof values);
    assert_int_equal(values[0], (uint64_t)63 << 40);
    assert_int_equal(values[1], (uint64_t)(63 * 64 / 2) << 32);
}

TEST(compute_shaders_have_derivatives) {
    float values[64] = {0};
    compute_in_place(SHADER(derivatives), TUFF_FEATURE_COMPUTE_DERIVATIVES, values, sizeof values);
    for (int i = 0; i < 64; i++) assert_float_equal(values[i], (float)(2 * (i & ~1) + 1), 0);
}

TEST(a_subgroup_has_the_width_that_is_required) {
    const tuff_limits *limits = &tuff_device_info(test_gpu())->limits;
    tuff_compute_desc desc = SHADER(subgroups);
    for (uint32_t size = 1; size <= 64; size *= 2) {
        desc.subgroup_width = size;
        if (size == limits->subgroup_width ||
            (size >= limits->pinned_subgroup_min && size <= limits->pinned_subgroup_max)) {
            uint32_t values[64] = {0};
            compute_in_place(desc, TUFF_FEATURE_SUBGROUP_ARITHMETIC, values, sizeof values);
            for (size_t i = 0; i < 64; i++) assert_int_equal(values[i], size);
        } else {
            assert_int_equal(tuff_compute_pipeline_create(test_gpu(), &desc).id, 0);
            assert_fails(tuff_last_status(), TUFF_ERROR_UNSUPPORTED, "no subgroups of");
        }
    }
}

TEST(a_shader_that_needs_a_feature_which_is_off_says_which) {
    tuff_device *gpu =
        test_gpu_create(&(tuff_device_desc){.optional_features = TUFF_FEATURE_INT16 | TUFF_FEATURE_WIREFRAME});
    const struct {
        tuff_compute_desc desc;
        const char *feature;
    } cases[] = {{SHADER(float64_t), "\"64-bit floats\""},
                 {SHADER(float16_t), "\"16-bit floats\""},
                 {SHADER(uint8_t), "\"8-bit integers\""},
                 {SHADER(atomics), "\"64-bit atomics\""},
                 {SHADER(derivatives), "\"compute derivatives\""}};
    for (size_t i = 0; i < TUFF_COUNT(cases); i++) {
        assert_int_equal(tuff_compute_pipeline_create(gpu, &cases[i].desc).id, 0);
        assert_fails(tuff_last_status(), TUFF_ERROR_UNSUPPORTED, cases[i].feature);
    }
    test_gpu_destroy(gpu);
}

TEST(features_that_no_capability_tells_of_are_named_too) {
    const tuff_features both = TUFF_FEATURE_ATOMICS_64 | TUFF_FEATURE_SHARED_ATOMICS_64;
    test_gpu_need(test_gpu(), both);
    const tuff_features each[] = {TUFF_FEATURE_ATOMICS_64, TUFF_FEATURE_SHARED_ATOMICS_64};
    for (size_t i = 0; i < TUFF_COUNT(each); i++) {
        tuff_device *gpu =
            test_gpu_create(&(tuff_device_desc){.disabled_features = each[i] | TUFF_FEATURE_FRAGMENT_STORES});
        assert_int_equal(tuff_compute_pipeline_create(gpu, &SHADER(atomics)).id, 0);
        assert_fails(tuff_last_status(), TUFF_ERROR_UNSUPPORTED,
                     i ? "\"64-bit shared atomics\"" : "\"64-bit atomics\"");
        tuff_graphics_desc desc = shape_desc();
        make_graphics(gpu, &desc);
        desc.fragment = (tuff_shader)TUFF_SHADER(shape_stores_frag_spv);
        assert_int_equal(tuff_graphics_pipeline_create(gpu, &desc).id, 0);
        assert_fails(tuff_last_status(), TUFF_ERROR_UNSUPPORTED, "\"fragment stores\"");
        test_gpu_destroy(gpu);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(small_integers_wrap_at_their_width),
        GPU_TEST(halves_keep_what_is_asked_or_say_that_they_cannot),
        GPU_TEST(floats_keep_what_is_asked_or_say_that_they_cannot),
        GPU_TEST(doubles_keep_what_is_asked_or_say_that_they_cannot),
        GPU_TEST(atomics_have_64_bits_in_memory_and_in_shared_memory),
        GPU_TEST(compute_shaders_have_derivatives),
        GPU_TEST(a_subgroup_has_the_width_that_is_required),
        GPU_TEST(a_shader_that_needs_a_feature_which_is_off_says_which),
        GPU_TEST(features_that_no_capability_tells_of_are_named_too),
    };
    return RUN_GPU_TESTS(tests);
}
