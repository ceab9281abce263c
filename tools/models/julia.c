#include "models/julia.h"

#include <complex.h>

typedef enum fate { LEAVES, STAYS, CHAOTIC } fate;

// The derivative says how far rounding in floats could have moved the orbit. Past a point, either end is fair.
static fate follow(double complex z) {
    double doubt = 1e-6;
    for (int step = 0; step < 256; step++) {
        if (cabs(z) > 2.5) return step < 250 ? LEAVES : CHAOTIC;
        doubt = 2 * cabs(z) * doubt + 1e-6;
        if (doubt > 0.05) return CHAOTIC;
        z = z * z + (-0.8 + 0.156 * I);
    }
    return STAYS;
}

bool julia_is_right(const tuff_image *image) {
    uint32_t stride = image->height / 150 + 1, staying = 0;
    for (uint32_t y = 0; y < image->height; y += stride)
        for (uint32_t x = 0; x < image->width; x += stride) {
            const uint8_t *pixel = (const uint8_t *)image->pixels + 4 * ((size_t)image->width * y + x);
            fate end = follow((2.0 * x + 1 - image->width - (2.0 * y + 1 - image->height) * I) / image->height);
            if (end == (pixel[0] || pixel[1] || pixel[2] ? STAYS : LEAVES)) return false;
            staying += end == STAYS;
        }
    return staying > 0;
}
