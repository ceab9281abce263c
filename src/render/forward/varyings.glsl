// What forward mode's vertex shader hands to its fragment shader. VARYING is `out` or `in`.
layout(location = 0) VARYING vec4 position_and_depth;
layout(location = 1) VARYING vec3 normal;
layout(location = 2) VARYING vec4 tangent;
layout(location = 3) VARYING vec4 uvs;
// Multisampling shades at the pixel's centre, which may lie outside the triangle, where colours would overshoot
// and textures would wrap.
layout(location = 4) centroid VARYING vec4 color;
layout(location = 5) centroid VARYING vec4 inner_uvs;
