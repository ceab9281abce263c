// to[i] = from[i] + add, or i + add with no source.
#include <tuff.glsl>

TUFF_POINTER(Words, uint);
struct WordArgs {
    Words to, from;
    uint count, add;
};
TUFF_ARGS(WordArgs);

void move_word(uint i) {
    if (i < args.count) args.to.at[i] = (uint64_t(args.from) != 0 ? args.from.at[i] : i) + args.add;
}
