#version 460
#extension GL_EXT_multiview : require
#extension GL_ARB_shader_viewport_layer_array : require
#include "shape.glsl"

void main() {
    gl_Position = corner(gl_VertexIndex, gl_InstanceIndex + gl_DrawID + gl_ViewIndex);
    gl_PointSize = 1;
#ifdef VIEWPORTS
    gl_ViewportIndex = gl_InstanceIndex;
#endif
}
