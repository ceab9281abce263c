// Where a sample's layers are kept: see gpu_layers.
#ifndef TUFF_RENDER_LAYERS_GLSL
#define TUFF_RENDER_LAYERS_GLSL

#include "render/shared/math.glsl"

// The first window is never known to be empty. Passes without layers have no other, and no counters, so they read
// somewhere harmless: lavapipe would not skip so short a branch.
bool is_empty_window(gpu_batch batch, gpu_layers layers) {
    LayerCounters counters = LayerCounters(layers.window > 0u ? uint64_t(layers.counters) : uint64_t(batch.views));
    return counters.at[0].windows[layers.window].blend.x == 0u && layers.window > 0u;
}

uint strip_index(gpu_layers layers, uint slice, uvec2 pixel) {
    return pixel_index(layers.size, slice, uvec2(pixel.x / STRIP, pixel.y));
}

uint count_index(uint strip, uvec2 pixel) {
    return strip * STRIP + pixel.x % STRIP;
}

uint run_room(uvec2 run) {
    return run.y & MAX_SAMPLE_LAYERS;
}

// Any sample of the strip's pixels has layers, if not in this run.
bool is_layered(uvec2 run) {
    return run.y >= RUN_WINDOW;
}

bool is_in_window(gpu_layers layers, uvec2 run) {
    return run.y / RUN_WINDOW == layers.window + 1u;
}

// A sample's layers lie STRIP apart in the pool.
struct List {
    uint start, count;
};

List list_of(gpu_layers layers, uint strip, uvec2 pixel) {
    uvec2 run = layers.runs.at[strip];
    uint count = min(layers.counts.at[count_index(strip, pixel)], run_room(run));
    return List(run.x + pixel.x % STRIP, is_in_window(layers, run) ? count : 0u);
}

// The first slice of a pixel in one of the strips that have layers, and then the pixel.
uvec3 layered_pixel(gpu_layers layers, uint index) {
    uint strip = layers.strips.at[index / STRIP], row = strip / layers.size.x;
    return uvec3(row / layers.size.y, (strip - row * layers.size.x) * STRIP + index % STRIP, row % layers.size.y);
}

#endif
