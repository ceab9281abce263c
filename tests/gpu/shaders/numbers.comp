#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#ifdef DERIVATIVES
#extension GL_KHR_compute_shader_derivatives : require
layout(derivative_group_linearKHR) in;
#endif
#include <tuff.glsl>
layout(local_size_x = 64) in;

TUFF_POINTER_ALIGNED(Values, T, 8);
struct NumberArgs {
    Values values;
};
TUFF_ARGS(NumberArgs);

shared uint64_t total;

void main() {
    Values v = Values(args.values);
    uint i = gl_LocalInvocationIndex;
#if defined(ATOMICS)
    if (i == 0) total = 0;
    barrier();
    atomicAdd(total, uint64_t(i) << 32);
    atomicMax(v.at[0], uint64_t(i) << 40);
    barrier();
    if (i == 0) v.at[1] = total;
#elif defined(DERIVATIVES)
    v.at[i] = dFdxFine(float(i * i));
#elif defined(SUBGROUPS)
    v.at[i] = subgroupAdd(1u);
#else
    // Without float rules a compiler may fold the last three to 0, x and 0.
    if (i > 0) return;
    v.at[4] = v.at[0] + v.at[1];
    v.at[5] = v.at[2] * v.at[3];
    v.at[6] = v.at[0] * T(0);
    v.at[7] = v.at[2] + T(0);
    v.at[8] = v.at[0] - v.at[0];
#endif
}
