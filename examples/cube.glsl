#include <tuff.glsl>

struct Args {
    float seconds, aspect;
    uint image, filtering;
};
TUFF_ARGS(Args);
