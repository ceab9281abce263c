// Multisampling. A part is those samples of a pixel that show the same thing, and is shaded once, at their middle.
// Pixels have from none to four, so a group lists them all and shares them out evenly.
#ifndef TUFF_RENDER_SHADE_PARTS_GLSL
#define TUFF_RENDER_SHADE_PARTS_GLSL

#include "render/post/output.glsl"
#include "render/shade/lighting.glsl"

const uint ALL_SAMPLES = (1u << MULTISAMPLES) - 1u;

struct Part {
    Site site;
    uint first_slice, mask; // a bit for each of its samples
    // In place of its slice's.
    vec2 center;
    ReadVec4s rays;
    float footprint;
};

// The including shader defines these. The first gives the first slice of a thread's pixel, and then the pixel.
uvec3 pixel_of(uint thread);
vec4 shade_part(Part part);

shared uint part_count, parts[has_feature(SHADE_MULTISAMPLES) ? MULTISAMPLES * GROUP_SIZE : 1u];
shared vec4 sample_colors[has_feature(SHADE_MULTISAMPLES) ? MULTISAMPLES * GROUP_SIZE : 1u];

Part one_sample(uint slice_index, uvec2 pixel) {
    gpu_slice slice = args.batch.slices.at[slice_index];
    return Part(Site(slice.view, slice_index, pixel), slice_index, 1u, slice.center, slice.rays, args.batch.footprint);
}

// The slices of a pixel differ only in their centres and rays, and the first serves for all. A lens has rays only
// through samples and centres, so part of a pixel is shaded at its first sample.
Part part_of(uint slice_index, uvec3 pixel, uint mask) {
    Part part = one_sample(slice_index, pixel.yz);
    part.first_slice = pixel.x;
    part.mask = mask;
    vec2 middle = args.batch.views.at[part.site.view].slice.center, offsets = vec2(0);
    for (uint i = 0u; i < MULTISAMPLES; i++)
        offsets += float(mask >> i & 1u) *
                   (args.batch.slices.at[slice_index / MULTISAMPLES * MULTISAMPLES + i].center - middle);
    part.center = mask == ALL_SAMPLES ? middle : middle + offsets / float(bitCount(mask));
    part.footprint = mask == ALL_SAMPLES ? 1.0 : args.batch.footprint * sqrt(float(bitCount(mask)));
    if (has_lens(args.batch.slices.at[slice_index])) {
        uint source =
            mask == ALL_SAMPLES ? args.batch.slice_count + slice_index / MULTISAMPLES : slice_index + findLSB(mask);
        part.center = args.batch.slices.at[source].center;
        part.rays = args.batch.slices.at[source].rays;
    }
    return part;
}

gpu_slice part_slice(Part part) {
    gpu_slice slice = args.batch.slices.at[part.site.slice];
    slice.center = part.center;
    slice.rays = part.rays;
    return slice;
}

Fragment part_fragment(Part part, uint id) {
    gpu_batch batch = args.batch;
    batch.footprint = part.footprint;
    return fragment_at(batch, part_slice(part), part.site.pixel, id);
}

uint mask_of(bvec4 samples) {
    return uint(samples.x) | uint(samples.y) << 1 | uint(samples.z) << 2 | uint(samples.w) << 3;
}

// A part is listed as its thread and its mask.
void list_parts(uvec4 names, uint present) {
    uvec4 masks;
    for (uint i = 0u; i < MULTISAMPLES; i++) {
        masks[i] = (present >> i & 1u) == 0u ? 0u : mask_of(equal(names, uvec4(names[i]))) & present;
        present &= ~masks[i];
    }
    uint slot = atomicAdd(part_count, uint(bitCount(mask_of(notEqual(masks, uvec4(0))))));
    for (uint i = 0u; i < MULTISAMPLES; i++)
        if (masks[i] != 0u) parts[slot++] = gl_LocalInvocationID.x << 8 | masks[i];
}

// The slice seems to depend on the list's top bits, which are zero. A compiler that knew it would load all that belongs
// to it before the loop, which takes a quarter more registers.
void shade_listed(uint listed) {
    uint thread = listed >> 8 & 0xffu, mask = listed & 0xffu;
    uvec3 pixel = pixel_of(thread);
    vec4 color;
    SCALARIZE(slice, pixel.x + (listed >> 16), color = shade_part(part_of(slice, pixel, mask)))
    for (uint i = 0u; i < MULTISAMPLES; i++)
        if ((mask >> i & 1u) != 0u) sample_colors[i * GROUP_SIZE + thread] = color;
}

// All of a group's threads call this. `names` say what each sample shows, and `present` has a bit for those that show
// anything. shaded_sample then gives their colours.
void shade_parts(uvec4 names, uint present) {
    uint next = gl_LocalInvocationID.x;
    if (next == 0u) part_count = 0u;
    barrier();
    if (present != 0u) list_parts(names, present);
    barrier();
    uint count = part_count;
    if (next < count) {
        do shade_listed(parts[next]);
        while ((next += GROUP_SIZE) < count);
    }
    barrier();
}

vec4 shaded_sample(uint i) {
    return sample_colors[i * GROUP_SIZE + gl_LocalInvocationID.x];
}

#endif
