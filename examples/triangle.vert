#version 460

layout(location = 0) out vec3 color;

void main() {
    const vec2 corners[3] = {{-0.9, -0.9}, {0.9, -0.9}, {0, 0.9}};
    gl_Position = vec4(corners[gl_VertexIndex], 0.5, 1);
    color = mat3(1)[gl_VertexIndex];
}
