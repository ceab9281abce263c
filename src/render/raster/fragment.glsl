// What becomes of a fragment, whichever rasteriser made it. The including shader defines RASTER as its
// gpu_raster_args, and TWO_PASS_WRITES_IDS if it has no 64-bit atomics.
#ifndef TUFF_RENDER_FRAGMENT_GLSL
#define TUFF_RENDER_FRAGMENT_GLSL

#include "render/blend/layers.glsl"
#include "render/material/maps.glsl"

const uint TARGET = VARIANT & TARGET_MASK;

#ifndef TWO_PASS_WRITES_IDS
TUFF_POINTER_ALIGNED(WideWords, uint64_t, 8);
#endif

// An element on its way to a slice, with what its alpha needs.
struct Source {
    uint slice, id;
    Materials material;
    bool is_triangle;
    mat3 corners; // in view space
    mat3x4 uvs, colors;
};

Source source_of(uint slice, uint id, Element element) {
    Source source;
    source.slice = slice;
    source.id = id;
    source.material = material_pointer(RASTER.batch.scene, element.primitive.at[0].material);
    source.is_triangle = element.primitive.at[0].shape == SHAPE_TRIANGLES;
    source.corners = corners_in_view(RASTER.batch.slices.at[slice],
                                     corners_in_world(element, RASTER.batch.scene.instances.at[element.instance]));
    source.uvs = corner_uvs(element);
    source.colors = corner_colors(element);
    return source;
}

Source source_in_draw(uint slice, gpu_draw draw, uint meshlet, uint element) {
    Source source;
    if (has_feature(RASTER_READS_ALPHA)) source = source_of(slice, 0u, element_of(draw, meshlet, element));
    source.slice = slice;
    source.id = element_id(draw, meshlet, element);
    return source;
}

Source source_by_id(uint slice, uint id) {
    Source source;
    if (has_feature(RASTER_READS_ALPHA))
        source = source_of(slice, id, find_element(RASTER.batch.scene, RASTER.batch.slices.at[slice], id));
    source.slice = slice;
    source.id = id;
    return source;
}

Hit source_hit(Source source, uvec2 pixel) {
    return hit_element(RASTER.batch.slices.at[source.slice], source.is_triangle, source.corners, pixel);
}

// The base colour and coverage. With `as_obstacle`, what lets light through counts as uncovered.
vec4 source_color(Source source, Hit hit, bool as_obstacle) {
    Coordinates at = coordinates_at(source.uvs, hit, RASTER.batch.footprint);
    vec4 color = base_color_at(source.material, at, interpolate(source.colors, hit.weights));
    if (as_obstacle) color.a *= 1.0 - clearness_at(source.material, at);
    return color;
}

// Integer sums do not depend on the order of fragments.
void add_to_tail(uint slice, uvec2 pixel, uint id) {
    Source source = source_by_id(slice, id);
    vec4 color = source_color(source, source_hit(source, pixel), true);
    uvec4 amounts = uvec4(vec4(clamp(color.rgb, 0.0, 1.0), 1) * -log(max(1.0 - color.a, 1e-4)) * TAIL_SCALE + 0.5);
    for (uint i = 0u; i < 4u; i++) {
        uint place = layer_index(RASTER.batch, RASTER.layers, MAX_LAYERS + i / 2u, slice, pixel);
        atomicAdd(Words(RASTER.layers.planes).at[2u * place + i % 2u], amounts[i]);
    }
}

// Each step of these insertions keeps the greater value and carries the lesser on, which leaves a pixel's layers
// sorted in whatever order the fragments come.
#ifdef TWO_PASS_WRITES_IDS

void insert_layer(uint slice, uvec2 pixel, uint id, uint key) {
    Words words = Words(RASTER.layers.planes);
    for (uint layer = 0u; layer < MAX_LAYERS; layer++) {
        uint place = 2u * layer_index(RASTER.batch, RASTER.layers, layer, slice, pixel);
        if (!TWO_PASS_WRITES_IDS) {
            key = min(key, atomicMax(words.at[place + 1u], key));
            if (key == 0u) return;
        } else if (words.at[place + 1u] == key) {
            id = min(id, atomicMax(words.at[place], id));
            if (id == 0u) return;
        }
    }
    if (TWO_PASS_WRITES_IDS) add_to_tail(slice, pixel, id);
}

void keep_nearest(uint place, uint id, uint key) {
    if (!TWO_PASS_WRITES_IDS) atomicMax(RASTER.target.at[2u * place + 1u], key);
    else if (RASTER.target.at[2u * place + 1u] == key) atomicMax(RASTER.target.at[2u * place], id);
}

#else

void insert_layer(uint slice, uvec2 pixel, uint id, uint key) {
    uint64_t carried = pack64(uvec2(id, key));
    // A layer that is nearer now stays so, and reading is cheaper than an atomic that changes nothing.
    uint first = 0u;
    while (first < MAX_LAYERS && RASTER.layers.planes.at[layer_index(RASTER.batch, RASTER.layers, first | 3u, slice, pixel)].y > key)
        first += 4u;
    for (uint layer = first; layer < MAX_LAYERS; layer++) {
        uint place = layer_index(RASTER.batch, RASTER.layers, layer, slice, pixel);
        carried = min(carried, atomicMax(WideWords(RASTER.layers.planes).at[place], carried));
        if (carried == 0ul) return;
    }
    add_to_tail(slice, pixel, uint(carried));
}

void keep_nearest(uint place, uint id, uint key) { atomicMax(WideWords(RASTER.target).at[place], pack64(uvec2(id, key))); }

#endif

// A half, or for each sample another point of a sequence that starts there and fills the range evenly.
float least_coverage(uint slice) {
    if (RASTER.dithers == 0u) return 0.5;
    uint sample_index = RASTER.first_sample + slice % RASTER.batch.samples;
    return float((bitfieldReverse(sample_index) ^ 0x7fffffffu) >> 16) / 65536.0 + 1.0 / 65536.0;
}

// How far rounding and snapping can put a layer behind an opaque surface in its own plane.
float decal_allowance(Source source, Hit hit) {
    vec3 depths = transpose(source.corners)[2] - hit.depth;
    return 2e-6 * hit.depth + (abs(dot(depths, hit.weights_dx)) + abs(dot(depths, hit.weights_dy))) / 100.0;
}

void put_fragment(Source source, uvec2 pixel, float depth) {
    uint key = depth_key(depth), place = pixel_index(RASTER.batch.size, source.slice, pixel);
    if (has_feature(RASTER_READS_ALPHA)) {
        // Looking first saves reading the texture.
        Hit hit = source_hit(source, pixel);
        uint nearest = RASTER.target.at[TARGET == TARGET_SHADOW ? place : 2u * place + 1u];
        if (depth - (TARGET == TARGET_LAYERS ? decal_allowance(source, hit) : 0.0) > key_depth(nearest)) return;
        float coverage = source_color(source, hit, TARGET == TARGET_SHADOW).a;
        if (TARGET == TARGET_LAYERS ? coverage <= 0.0 : coverage < least_coverage(source.slice)) return;
    }
    if (TARGET == TARGET_SHADOW) atomicMax(RASTER.target.at[place], key);
    else if (TARGET == TARGET_LAYERS) insert_layer(source.slice, pixel, source.id, key);
    else keep_nearest(place, source.id, key);
}

#endif
