// What becomes of a fragment, whichever rasteriser made it. The including shader defines RASTER as its
// gpu_raster_args, TWO_PASS_WRITES_IDS if it has no 64-bit atomics, and HAS_SLOW_ATOMICS if a load costs less.
#ifndef TUFF_RENDER_FRAGMENT_GLSL
#define TUFF_RENDER_FRAGMENT_GLSL

#include "render/blend/layers.glsl"
#include "render/material/maps.glsl"
#include "render/raster/samples.glsl"

#ifndef HAS_SLOW_ATOMICS
#define HAS_SLOW_ATOMICS false
#endif

const uint TARGET = VARIANT & TARGET_MASK;

// How far rounding and snapping can part two surfaces that lie in one plane: a fraction of the depth, plus a fraction
// of its change across a pixel. A decal shows from that far behind. A back face is pushed twice as far, so that a twin
// which faces the eye hides it.
const float DEPTH_ROUNDING = 2e-6, DEPTH_SNAPPING = 0.01, BACK_FACE_BIAS = 2.0;

// An element's name in a slice, and where that slice's fragments go.
struct Destination {
    uint slice, id, first_pixel, width;
    float far;
};

Destination destination_of(uint slice_index, uint id) {
    gpu_slice slice = RASTER.batch.slices.at[slice_index];
    return Destination(slice_index, id, slice.first_pixel, slice.size.x, slice.far);
}

// From a drawn slice's, that of one of the samples that it stands for.
Destination destination_of_sample(Destination to, uint i) {
    to.first_pixel += sample_place_step(RASTER.batch.size, to.slice, RASTER.first_drawn, i);
    to.slice = sample_slice(to.slice, RASTER.first_drawn, i);
    return to;
}

// An element on its way there, with what its alpha needs.
struct Source {
    Destination to;
    Materials material;
    bool is_triangle;
    mat3 corners; // in view space
    mat3x4 uvs, colors;
};

// `draw` is the id's, or NO_INDEX to look for it.
Source source_of(Destination to, uint draw_index) {
    Source source;
    source.to = to;
    if (!has_feature(RASTER_READS_ALPHA)) return source;

    gpu_slice slice = RASTER.batch.slices.at[to.slice];
    gpu_draw draw = slice.draws.at[draw_index == NO_INDEX ? find_draw(slice, to.id >> ELEMENT_BITS) : draw_index];
    Element element = named_element(draw, to.id);
    gpu_instance instance = RASTER.batch.scene.instances.at[draw.instance];
    source.material = material_pointer(RASTER.batch.scene, material_index(draw.primitive, instance));
    source.is_triangle = draw.primitive.at[0].shape == SHAPE_TRIANGLES;
    source.corners = corners_in_view(slice, corners_in_world(element, instance));
    source.uvs = corner_uvs(element);
    source.colors = corner_colors(element);
    for (int i = 0; i < 3; i++) source.colors[i] *= base_color_factor(source.material, instance);
    return source;
}

Source source_for_sample(Source source, uint i) {
    source.to = destination_of_sample(source.to, i);
    return source;
}

// For shadows, what lets light through counts as uncovered.
float coverage_at(Source source, uvec2 pixel) {
    Hit hit = hit_element(RASTER.batch.slices.at[source.to.slice], source.is_triangle, source.corners, pixel);
    Coordinates at =
        coordinates_at(source.uvs, hit, source.to.slice < RASTER.first_center ? RASTER.batch.footprint : 1.0);
    float coverage = base_color_at(source.material, at, interpolate(source.colors, hit.weights)).a;
    return TARGET == TARGET_SHADOW ? coverage * (1.0 - clearness_at(source.material, at)) : coverage;
}

#ifdef TWO_PASS_WRITES_IDS

void keep_nearest(uint place, uint id, uint key) {
    if (!TWO_PASS_WRITES_IDS)
        atomicMax(RASTER.target.at[2u * place + 1u], key);
    else if (RASTER.target.at[2u * place + 1u] == key)
        atomicMax(RASTER.target.at[2u * place], id);
}

#else

TUFF_POINTER_ALIGNED(WideWords, uint64_t, 8);

void keep_nearest(uint place, uint id, uint key) {
    atomicMax(WideWords(RASTER.target).at[place], join_words(uvec2(id, key)));
}

#endif

// A half, or for each sample another point of a sequence that starts there and fills the range evenly.
float least_coverage(uint slice) {
    if (RASTER.dithers == 0u) return 0.5;
    uint sample_index = RASTER.first_sample + slice % RASTER.batch.samples;
    return float((bitfieldReverse(sample_index) ^ 0x7fffffffu) >> 16) / 65536.0 + 1.0 / 65536.0;
}

// Counting is more lenient than storing, so that rounding cannot leave a list short of room.
void put_layer(Source source, uvec2 pixel, uint place, float depth, float slack) {
    uint strip = strip_index(RASTER.layers, source.to.slice, pixel);
    // Both loads come first, so that they wait for memory together.
    uvec2 run = TARGET == TARGET_LAYERS ? RASTER.layers.runs.at[strip] : uvec2(0);
    float opaque = key_depth(RASTER.target.at[2u * place + 1u]);
    if (TARGET == TARGET_LAYERS ? !(depth - slack <= opaque && is_in_window(RASTER.layers, run))
                                : depth - 1.25 * slack > opaque)
        return;
    uint filled = atomicAdd(RASTER.layers.counts.at[count_index(strip, pixel)], 1u);
    if (TARGET == TARGET_LAYERS && filled < run_room(run))
        RASTER.layers.pool.at[run.x + filled * STRIP + pixel.x % STRIP] = uvec2(source.to.id, depth_key(depth));
}

// `slack` is how far a surface in the same plane may seem to lie in front.
void put_fragment(Source source, uvec2 pixel, float depth, float slack) {
    if (TARGET != TARGET_SHADOW && depth > source.to.far) return;
    uint key = depth_key(depth), place = source.to.first_pixel + pixel.y * source.to.width + pixel.x;
    if (TARGET >= TARGET_LAYER_COUNTS) {
        put_layer(source, pixel, place, depth, slack);
        return;
    }
    // Looking first saves reading the texture.
    if ((has_feature(RASTER_READS_ALPHA) || HAS_SLOW_ATOMICS) &&
        key < RASTER.target.at[TARGET == TARGET_SHADOW ? place : 2u * place + 1u])
        return;
    if (has_feature(RASTER_READS_ALPHA) && coverage_at(source, pixel) < least_coverage(source.to.slice)) return;
    if (TARGET == TARGET_SHADOW)
        atomicMax(RASTER.target.at[place], key);
    else
        keep_nearest(place, source.to.id, key);
}

#endif
