#include "models/julia.h"

#include <complex.h>

enum { MOST_STEPS = 256, EARLY_STEPS = 100 };

static int escape_step(double complex z) {
    int step = 0;
    for (; step < MOST_STEPS && cabs(z) < 16; step++) z = z * z + (-0.8 + 0.156 * I);
    return step;
}

// Orbits near the set are chaotic, so floats and doubles part ways for a few of those that stay long.
bool julia_is_right(const tuff_image *image) {
    uint32_t stride = image->height / 150 + 1, staying = 0, black = 0;
    for (uint32_t y = 0; y < image->height; y += stride)
        for (uint32_t x = 0; x < image->width; x += stride) {
            const uint8_t *pixel = (const uint8_t *)image->pixels + 4 * ((size_t)image->width * y + x);
            bool is_black = !pixel[0] && !pixel[1] && !pixel[2];
            int step = escape_step((2.0 * x + 1 - image->width - (2.0 * y + 1 - image->height) * I) / image->height);
            if (step < EARLY_STEPS && is_black) return false;
            staying += step == MOST_STEPS;
            black += step == MOST_STEPS && is_black;
        }
    return staying > 0 && black > staying * 0.95;
}
