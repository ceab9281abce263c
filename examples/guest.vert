#version 460
// Stands for a console's vertex program after translation. It knows nothing of Tuff.
layout(location = 0) in vec2 position;
layout(set = 0, binding = 0) uniform Registers {
    vec4 color;
    vec2 shift;
};
layout(location = 0) out vec4 shade;

void main() {
    gl_Position = vec4(position + shift, 0, 1);
    shade = color;
}
