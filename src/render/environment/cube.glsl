// The direction through a point of a cube map's face, by Vulkan's table of faces. `at` runs from 0 to 1.
vec3 cube_direction(uint face, vec2 at) {
    vec2 p = at * 2.0 - 1.0;
    float side = (face & 1u) == 0u ? 1.0 : -1.0;
    if (face < 2u) return normalize(vec3(side, -p.y, -side * p.x));
    if (face < 4u) return normalize(vec3(p.x, side, side * p.y));
    return normalize(vec3(side * p.x, -p.y, side));
}
