// cmocka, and the assertions that the tests of the libraries without a GPU share.
#ifndef TUFF_TESTS_IO_CHECKS_H
#define TUFF_TESTS_IO_CHECKS_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <tuff/status.h>

#include <cmocka.h>

#include "base/sizes.h"

#define TEST(name)                                                                                                     \
    static void name##_body(void);                                                                                     \
    static void name(void **state) {                                                                                   \
        (void)state;                                                                                                   \
        name##_body();                                                                                                 \
    }                                                                                                                  \
    static void name##_body(void)

// cmocka leaves a failed test by a long jump, which static analysis cannot see without the abort.
#define CHECK(condition, ...)                                                                                          \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fail_msg(__VA_ARGS__);                                                                                     \
            abort();                                                                                                   \
        }                                                                                                              \
    } while (0)

#define CHECK_OK(call) CHECK((call) == TUFF_OK, "%s", tuff_last_error())
#define CHECK_SOME(pointer) CHECK((pointer) != NULL, "%s is NULL: %s", #pointer, tuff_last_error())
#define CHECK_HAS(text, part) CHECK(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

// The call fails with this status, and its error holds `part`.
#define CHECK_FAILS(call, status, part)                                                                                \
    do {                                                                                                               \
        tuff_status got_ = (call);                                                                                     \
        CHECK(got_ == (status), "%s, not %s with \"%s\"; the last error: %s", tuff_status_name(got_), #status, part,   \
              tuff_last_error());                                                                                      \
        CHECK_HAS(tuff_last_error(), part);                                                                            \
    } while (0)

// The first values of an array of any number type are those listed.
#define CHECK_NEAR(values, tolerance, ...)                                                                             \
    do {                                                                                                               \
        const double wanted_[] = {__VA_ARGS__};                                                                        \
        const __typeof__(*(values)) *got_ = (values);                                                                  \
        CHECK_SOME(got_);                                                                                              \
        for (size_t i_ = 0; i_ < TUFF_COUNT(wanted_); i_++)                                                            \
            CHECK(fabs((double)got_[i_] - wanted_[i_]) <= (tolerance), "%s[%zu] is %.9g, not %.9g", #values, i_,       \
                  (double)got_[i_], wanted_[i_]);                                                                      \
    } while (0)

#define CHECK_VALUES(values, ...) CHECK_NEAR(values, 1e-6, __VA_ARGS__)

#endif
