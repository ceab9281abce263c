#version 460
layout(constant_id = 0) const bool INVERT = false;
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = INVERT ? vec4(1 - shade.rgb, 1) : shade;
}
