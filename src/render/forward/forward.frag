#version 460
// Shades interpolated attributes with the material and lighting code that the deferred path uses.
#include "render/forward/depth.glsl"

#include "render/forward/args.glsl"

#include "render/shade/lighting.glsl"

#define VARYING in
#include "render/forward/varyings.glsl"

layout(location = 0) out vec4 out_color;

Surface interpolated_surface(gpu_slice slice) {
    gpu_draw draw = slice.draws.at[args.draw];
    gpu_instance instance = SHADE.batch.scene.instances.at[draw.instance];
    bool has_face = is_triangle(draw.primitive);
    Surface s;
    s.position = position_and_depth.xyz;
    s.to_eye = -ray_direction(slice, uvec2(gl_FragCoord.xy));
    s.steps = mat2x3(dFdx(s.position), dFdy(s.position));
    s.uv_steps = mat2x4(dFdx(uvs), dFdy(uvs));
    vec3 seen_side = unit_or(cross(s.steps[1], s.steps[0]), s.to_eye);
    s.face_normal = has_face ? (gl_FrontFacing ? seen_side : -seen_side) : unit_or(normal, s.to_eye);
    s.normal = unit_or(normal, s.face_normal);
    s.tangent = tangent;
    s.coordinates =
        Coordinates(inner_uvs, s.uv_steps[0] * SHADE.batch.footprint, s.uv_steps[1] * SHADE.batch.footprint);
    s.color = is_null(draw.primitive.at[0].colors) ? vec4(1) : color; // interpolation would round the ones
    s.bulge = vec3(0);
    s.scale = 1.0; // only transmission needs it
    s.material = material_index(draw.primitive, instance);
    s.color *= base_color_factor(material_pointer(SHADE.batch.scene, s.material), instance);
    s.has_face = has_face;
    s.is_unlit = !has_face && is_null(draw.primitive.at[0].normals);
    return s;
}

void main() {
    gpu_slice slice = slice_of_draw(SHADE.batch, args.slice, args.multisamples != 0u);
    Site site = Site(slice.view, args.slice, uvec2(gl_FragCoord.xy));
    Surface s = interpolated_surface(slice);
    Material m = material_at(SHADE.batch.scene, s, sees_backs(site));
    if ((has_feature(FORWARD_MASKED) && m.coverage == 0.0) || position_and_depth.w > slice.far) discard;
    out_color = vec4(shade_opaque(site, s, m, position_and_depth.w), 1);
}
