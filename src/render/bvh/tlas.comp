#version 460
// One thread a member of a world. With VARIANT 0 it lists the member for its TLAS; with 1 it fills a leaf, and fits the
// boxes above it.
#include "render/bvh/tree.glsl"
#include "render/material/surface.glsl"

KERNEL_ARGS(gpu_tlas_args);
layout(local_size_x = GROUP_SIZE) in;

// Rays enter an instance through the inverse of its transform, so one that is pressed flat gets a little thickness:
// next to none along one of its own axes, and across them as much as balances the rounding of the inverse.
const float MIN_AXIS = 1e-8, MIN_VOLUME = 4e-4;

struct Placed {
    mat3 to_blas;
    vec3 origin;
    float error;
    Box box; // empty if rays cannot hit it
};

// Makes unit axes span some volume, on the side that `orientation` names. False if they lie along one line.
bool thicken(inout mat3 axes, float orientation) {
    mat3 normals = cofactors(axes);
    vec3 areas = vec3(length(normals[0]), length(normals[1]), length(normals[2]));
    if (!(largest(areas) > 1e-6)) return false;
    vec3 normal = normalize(areas.x == largest(areas)   ? normals[0]
                            : areas.y == largest(areas) ? normals[1]
                                                        : normals[2]);
    vec3 gains = normal * normals;
    float volume = determinant(axes), wanted = MIN_VOLUME;
    if (axes[0] == vec3(0) || axes[1] == vec3(0) || axes[2] == vec3(0)) wanted = 1.0;
    if (volume * orientation < wanted * largest(areas))
        axes += outerProduct(normal, gains) * ((orientation * wanted * largest(areas) - volume) / dot(gains, gains));
    return true;
}

Placed place(gpu_instance instance, gpu_blas blas) {
    mat3 exact = linear_part(instance.rows);
    vec3 lengths = vec3(safe_length(exact[0]), safe_length(exact[1]), safe_length(exact[2]));
    mat3 axes = mat3(unit_or(exact[0], vec3(0)), unit_or(exact[1], vec3(0)), unit_or(exact[2], vec3(0)));
    bool has_area = thicken(axes, is_mirrored(instance) ? -1.0 : 1.0);
    lengths = max(lengths, MIN_AXIS * largest(lengths));
    mat3 used = mat3(axes[0] * lengths.x, axes[1] * lengths.y, axes[2] * lengths.z), change = used - exact;

    Placed p;
    p.origin = to_world(instance, blas.origin);
    p.to_blas = matrixCompMult(inverse(axes), outerProduct(1.0 / lengths, vec3(1)));
    vec3 farthest = abs(blas.center) + blas.half_size;
    vec3 changes = vec3(safe_length(change[0]), safe_length(change[1]), safe_length(change[2]));
    p.error = dot(max(changes - 4e-7 * lengths, 0.0) + 2e-7 * max(1.0 / abs(determinant(axes)) - 1.001, 0.0) * lengths,
                  farthest);
    vec3 center = p.origin + used * blas.center,
         half_size = mat3(abs(used[0]), abs(used[1]), abs(used[2])) * blas.half_size;
    half_size += p.error + 1e-6 * (dot(lengths, farthest) + abs(p.origin));
    bool is_sound =
        has_area && is_finite(center) && is_finite(half_size) && is_finite(p.to_blas[0] + p.to_blas[1] + p.to_blas[2]);
    p.box = is_sound ? Box(center - half_size, center + half_size) : EMPTY_BOX;
    return p;
}

// Gives the flags that any of them has.
uint describe_draws(gpu_tlas tlas, gpu_instance instance, uint first, uint count, float error) {
    uint all_flags = 0u;
    for (uint draw = first; draw < first + count; draw++) {
        Materials material =
            material_pointer(args.scene, material_index(Primitives(tlas.draws.at[draw].primitive), instance));
        uint flags = material.at[0].flags | (material.at[0].transmission > 0.0 ? DRAW_TRANSMITS : 0u);
        tlas.ray_draws.at[draw] = gpu_ray_draw(flags, error);
        all_flags |= flags;
    }
    return all_flags;
}

void list(uint index) {
    gpu_tlas_member member = args.members.at[index];
    args.items.at[index] =
        tree_item(place(args.scene.instances.at[member.instance], args.blases.at[member.blas]).box, index, 0u);
    args.item_trees.at[index] = member.world;
}

void fit(uint index) {
    uint world = args.members.at[index].world;
    gpu_tree tree = args.trees.at[world];
    gpu_tlas tlas = args.tlases.at[world];
    uvec4 entry = tree.entries.at[index - tree.first_item];
    gpu_tlas_member member = args.members.at[entry.x];
    gpu_instance instance = args.scene.instances.at[member.instance];
    gpu_blas blas = args.blases.at[member.blas];
    Placed p = place(instance, blas);
    if ((instance.flags & INSTANCE_HIDDEN) != 0u) p.box = EMPTY_BOX;
    uint flags = describe_draws(tlas, instance, member.first_draw, blas.primitive_count, p.error);
    mat3 rows = transpose(p.to_blas);
    tlas.instances.at[index - tree.first_item] =
        gpu_ray_instance(vec4[](vec4(rows[0], p.origin.x), vec4(rows[1], p.origin.y), vec4(rows[2], p.origin.z)),
                         blas.root, ReadWordQuads(blas.triangles), ReadWordQuads(blas.entries), member.first_draw,
                         p.box.low.x > p.box.high.x ? 0u : flags);
    fit_upward(uint64_t(tree.nodes), tree.item_count, entry.w, p.box);
}

void main() {
    FOR_EACH_THREAD(index, args.member_count) {
        if (VARIANT == 0u)
            list(index);
        else
            fit(index);
    }
}
