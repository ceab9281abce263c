#version 460

void main() {
    gl_Position = vec4(gl_VertexIndex * 0.8 - 0.8, gl_VertexIndex == 1 ? 0.8 : -0.8, 0, 1);
}
