// For a path, `words` is an entry of Hits. For a shadow ray it is an optical depth, and then 1 if the ray got through.
struct Payload {
    uvec4 words;
    float distance;
};
