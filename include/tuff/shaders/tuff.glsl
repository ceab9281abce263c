// Pointers, arguments and the bindless heap, for GLSL 4.60. Include it right after #version.
#ifndef TUFF_GLSL
#define TUFF_GLSL

#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

// TUFF_POINTER(Floats, float); declares the type of a tuff_address that points at floats: `values.at[i]`. Structs
// are laid out as in C. A type that holds a pointer or another 64-bit value needs an alignment of 8, and a promise of
// 16 lets a vec4 load in one step.
#define TUFF_POINTER_ALIGNED(Name, Type, alignment)                                                                    \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) buffer Name {                                 \
        Type at[];                                                                                                     \
    }
#define TUFF_POINTER(Name, Type) TUFF_POINTER_ALIGNED(Name, Type, 4)

// TUFF_ARGS(Type); makes `args` the struct whose address the draw or dispatch was given.
#define TUFF_ARGS(Type)                                                                                                \
    layout(buffer_reference, scalar, buffer_reference_align = 16) readonly restrict buffer TuffArgs {                  \
        Type value;                                                                                                    \
    };                                                                                                                 \
    layout(push_constant) uniform TuffPush {                                                                           \
        TuffArgs tuff_args;                                                                                            \
    }
#define args tuff_args.value

layout(set = 2, binding = 0) uniform sampler tuff_samplers[];
layout(set = 2, binding = 1) uniform texture2D tuff_textures_2d[];

// Indices come from tuff_texture_index and tuff_sampler_index, and may differ between invocations.
#define tuff_texture_2d(index) tuff_textures_2d[nonuniformEXT(index)]
#define tuff_sampler_2d(texture, filter)                                                                               \
    nonuniformEXT(sampler2D(tuff_texture_2d(texture), tuff_samplers[nonuniformEXT(filter)]))

#endif
