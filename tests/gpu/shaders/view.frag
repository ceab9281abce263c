#version 460
// Red, green or blue by the view. It has no resources, so it is valid in older versions of SPIR-V too.
#extension GL_EXT_multiview : require
layout(location = 0) out vec4 color;

void main() {
    color = vec4(gl_ViewIndex == 0, gl_ViewIndex == 1, gl_ViewIndex == 2, 1);
}
