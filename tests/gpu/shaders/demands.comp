#version 460
layout(local_size_x = SIDE, local_size_y = SIDE) in;
layout(set = 0, binding = 0) uniform Block {
    float value;
} blocks[BLOCKS];
layout(set = 0, binding = 1) buffer Result {
    float result;
};

void main() {
    result = blocks[BLOCKS - 1].value;
}
