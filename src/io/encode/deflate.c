// Deflate for the residuals of renders: long runs of zeros, repeats on smooth surfaces, and noise on textured ones.
//
// ISA-L builds the Huffman codes. Its own matcher is slower on the noise, spends about 6 KiB on each
// MiB of background, which can double a plain model's file, and lets its memory's address change the bytes. This one,
// like LZ4's, probes ever more rarely while it finds nothing.
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "io/encode/encoders.h"

enum { WINDOW = 32768, MIN_LENGTH = 3, MAX_LENGTH = 258, END_OF_BLOCK = 256, LONGEST_SYMBOL = 285 }; // deflate's own
enum { WORD = 8, LONG_STEP = 64, HASH_BITS = 13, MAX_STRIDE = 32, BLOCK_MATCHES = 16384 };
enum { SAMPLED_AFTER = 16384, SAMPLE_PERIOD = 60, SAMPLE_SIZE = 12 }; // whole pixels of any size up to six bytes
enum { LONGEST_CODE = 15, MOST_BITS = 56, LITERAL_GROUP = 6 };
enum { ADLER_MODULUS = 65521, LONG_RUN = 400 };
enum { BLOCK_ROOM = ISAL_DEF_MAX_HDR_SIZE + 32 }; // for a header, an end, the checksum and a word's store

_Static_assert(IGZIP_DECODE_OFFSET == 0, "ISA-L's table has all distance codes");

// Literals, and then a match of any length, which may be zero.
typedef struct sequence {
    uint32_t literals, length, distance;
} sequence;

typedef struct compressor {
    uint32_t ignored_bits, patience_bits; // of a word, in a probe; of the count of misses, in the stride
    // Each has more of its hash added to its high half, so a probe of other bytes seldom seems to be in the window.
    uint32_t places[1 << HASH_BITS];
    sequence sequences[BLOCK_MATCHES];
    size_t sequence_count;
    struct isal_huff_histogram counts;
    struct isal_hufftables codes;
    uint64_t literal_codes[END_OF_BLOCK]; // in the top bits, with their lengths in the lowest byte
    size_t literal_count;
} compressor;

static inline uint64_t load_word(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// Where the bytes from `at` on stop repeating those `distance` earlier.
static inline size_t match_end(const uint8_t *bytes, size_t size, size_t at, size_t distance) {
    for (; at + WORD <= size; at += WORD) {
        uint64_t difference = load_word(bytes + at) ^ load_word(bytes + at - distance);
        if (difference != 0) return at + (size_t)__builtin_ctzll(difference) / 8;
    }
    while (at < size && bytes[at] == bytes[at - distance]) at++;
    return at;
}

static inline size_t zeros_end(const uint8_t *bytes, size_t size, size_t at) {
    for (uint64_t any = 0; at + LONG_STEP <= size; at += LONG_STEP) {
        for (size_t i = 0; i < LONG_STEP; i += WORD) any |= load_word(bytes + at + i);
        if (any != 0) break;
    }
    return match_end(bytes, size, at, 1);
}

// Fills a block's sequences from `start` on, and gives where they end.
static size_t find_matches(compressor *work, const uint8_t *bytes, size_t size, size_t start) {
    const uint32_t ignored_bits = work->ignored_bits, patience_bits = work->patience_bits;
    size_t count = 0, misses = 0;
    for (size_t at = start; at + WORD <= size && count < BLOCK_MATCHES;) {
        uint64_t word = load_word(bytes + at), hash = (word << ignored_bits) * UINT64_C(0x9E3779B97F4A7C15);
        uint32_t *place = &work->places[hash >> (64 - HASH_BITS)], own = (uint32_t)(hash >> 35 << 16) + (uint32_t)at;
        size_t distance = own - *place;
        *place = own;
        if (word == 0) {
            at += distance = 1; // which has the shortest code
        } else if (distance - 1 >= WINDOW || distance > at ||
                   (load_word(bytes + at - distance) ^ word) << ignored_bits != 0) {
            at += TUFF_MIN(1 + (misses >> patience_bits), MAX_STRIDE);
            misses++;
            continue;
        }
        // A far match would run on through the background, with a distance's extra bits for each piece of it.
        size_t end = word == 0 ? zeros_end(bytes, size, at)
                               : match_end(bytes, TUFF_MIN(size, at + MAX_LENGTH - WORD), at, distance);
        while (at > start && at > distance && bytes[at - 1] == bytes[at - 1 - distance]) at--;
        work->sequences[count++] = (sequence){(uint32_t)(at - start), (uint32_t)(end - at), (uint32_t)distance};
        start = at = end;
        misses = 0;
    }
    bool is_last = count < BLOCK_MATCHES;
    if (is_last) work->sequences[count++] = (sequence){.literals = (uint32_t)(size - start)};
    work->sequence_count = count;
    return is_last ? size : start;
}

// A long match is written in pieces, of which none may be too short.
static inline uint32_t next_piece(uint32_t length) {
    return length <= MAX_LENGTH ? length : TUFF_MIN(length - MIN_LENGTH, MAX_LENGTH);
}

// After the first few, lengths and distances have 2^`fine` symbols for each power of two, and then extra bits.
static inline uint32_t extra_bits(uint32_t value, uint32_t fine) {
    return (uint32_t)(31 - __builtin_clz(value | 1u << fine)) - fine;
}

static inline uint32_t symbol_of(uint32_t value, uint32_t fine) {
    return (extra_bits(value, fine) << fine) + (value >> extra_bits(value, fine));
}

// Four tables, since adding to one counter over and over is slow.
static inline void count_literals(uint32_t counts[4][END_OF_BLOCK], const uint8_t *bytes, size_t size,
                                  uint32_t weight) {
    size_t i = 0;
    for (; i + 4 <= size; i += 4)
        for (size_t j = 0; j < 4; j++) counts[j][bytes[i + j]] += weight;
    for (; i < size; i++) counts[i % 4][bytes[i]] += weight;
}

// Long runs of literals are only sampled, and then every byte gets a code.
static void build_codes(compressor *work, const uint8_t *bytes) {
    uint32_t literals[4][256] = {{0}};
    uint64_t *symbols = work->counts.lit_len_histogram, *distances = work->counts.dist_histogram;
    memset(&work->counts, 0, offsetof(struct isal_huff_histogram, hash_table));
    work->literal_count = 0;
    for (const sequence *next = work->sequences; next < work->sequences + work->sequence_count; next++) {
        size_t sampled = work->literal_count < SAMPLED_AFTER ? 0 : next->literals / SAMPLE_PERIOD * SAMPLE_PERIOD;
        for (size_t i = 0; i < sampled; i += SAMPLE_PERIOD)
            count_literals(literals, bytes + i, SAMPLE_SIZE, SAMPLE_PERIOD / SAMPLE_SIZE);
        count_literals(literals, bytes + sampled, next->literals - sampled, 1);
        work->literal_count += next->literals;
        for (uint32_t left = next->length, piece; left > 0; left -= piece) {
            piece = next_piece(left);
            symbols[piece == MAX_LENGTH ? LONGEST_SYMBOL : END_OF_BLOCK + 1 + symbol_of(piece - MIN_LENGTH, 2)]++;
            distances[symbol_of(next->distance - 1, 1)]++;
        }
        bytes += (size_t)next->literals + next->length;
    }
    for (size_t i = 0; i < TUFF_COUNT(literals) * END_OF_BLOCK; i++)
        symbols[i % END_OF_BLOCK] += literals[i / END_OF_BLOCK][i % END_OF_BLOCK];
    for (size_t i = 0; i < END_OF_BLOCK && work->literal_count > SAMPLED_AFTER; i++) symbols[i]++;
    symbols[END_OF_BLOCK] = 1;
    isal_create_hufftables_subset(&work->codes, &work->counts);
    for (size_t i = 0; i < END_OF_BLOCK; i++) {
        uint64_t length = work->codes.lit_table_sizes[i];
        work->literal_codes[i] = (uint64_t)work->codes.lit_table[i] << 1 << (63 - length) | length;
    }
}

static size_t block_size(const compressor *work) {
    const uint64_t *symbols = work->counts.lit_len_histogram;
    uint64_t bits = work->literal_count * LONGEST_CODE;
    for (size_t i = END_OF_BLOCK; i <= LONGEST_SYMBOL; i++) bits += symbols[i] * 48; // the longest codes and extra bits
    return bits / 8 + BLOCK_ROOM;
}

typedef struct bit_writer {
    uint8_t *at;
    uint64_t bits, count; // fewer than eight are pending between calls
} bit_writer;

// Up to MOST_BITS.
static inline void put(bit_writer *writer, uint64_t bits, uint64_t count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
    memcpy(writer->at, &writer->bits, sizeof writer->bits);
    writer->at += writer->count / 8;
    writer->bits >>= writer->count & 56;
    writer->count %= 8;
}

// Codes enter a word from its top, so one shift and one OR join each. False if they are too long together.
static inline bool put_group(bit_writer *writer, const uint64_t *codes, const uint8_t *bytes, size_t count) {
    uint64_t bits = 0, lengths = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t code = codes[bytes[i]];
        bits = bits >> (code & 63) | code;
        lengths += code;
    }
    if ((uint8_t)lengths > MOST_BITS) return false;
    put(writer, bits >> (-lengths & 63), (uint8_t)lengths);
    return true;
}

static inline void put_literals(bit_writer *writer, const uint64_t *codes, const uint8_t *bytes, size_t count) {
    const uint8_t *end = bytes + count;
    while (end - bytes >= LITERAL_GROUP) {
        if (put_group(writer, codes, bytes, LITERAL_GROUP)) {
            bytes += LITERAL_GROUP;
        } else {
            put_group(writer, codes, bytes, MOST_BITS / LONGEST_CODE);
            bytes += MOST_BITS / LONGEST_CODE;
        }
    }
    for (; bytes < end; bytes++) put_group(writer, codes, bytes, 1);
}

// An entry of the table of lengths has its bits above five that count them.
static inline void put_match(bit_writer *writer, const struct isal_hufftables *codes, sequence match) {
    uint32_t symbol = symbol_of(match.distance - 1, 1), extra = extra_bits(match.distance - 1, 1);
    uint64_t bits = codes->dcodes[symbol] | ((match.distance - 1) & ((1u << extra) - 1)) << codes->dcodes_sizes[symbol];
    for (uint32_t piece; match.length > 0; match.length -= piece) {
        piece = next_piece(match.length);
        uint32_t entry = codes->len_table[piece - MIN_LENGTH];
        put(writer, entry >> 5 | bits << (entry & 31), (entry & 31) + codes->dcodes_sizes[symbol] + extra);
    }
}

static bit_writer put_block(bit_writer writer, const compressor *work, const uint8_t *bytes, bool is_final) {
    const struct isal_hufftables *codes = &work->codes;
    const uint8_t *header = codes->deflate_hdr;
    put(&writer, (header[0] & ~1u) | is_final, 8);
    for (size_t i = 1; i < codes->deflate_hdr_count; i++) put(&writer, header[i], 8);
    put(&writer, header[codes->deflate_hdr_count] & ((1u << codes->deflate_hdr_extra_bits) - 1),
        codes->deflate_hdr_extra_bits);
    for (const sequence *next = work->sequences; next < work->sequences + work->sequence_count; next++) {
        put_literals(&writer, work->literal_codes, bytes, next->literals);
        if (next->length > 0) put_match(&writer, codes, *next);
        bytes += (size_t)next->literals + next->length;
    }
    put(&writer, codes->lit_table[END_OF_BLOCK], codes->lit_table_sizes[END_OF_BLOCK]);
    return writer;
}

// Adler-32 passes a run of zeros in one step: its first sum stays, and is added to the second for each.
static uint32_t add_to_checksum(uint32_t checksum, const compressor *work, const uint8_t *bytes) {
    const uint8_t *pending = bytes;
    for (const sequence *next = work->sequences; next < work->sequences + work->sequence_count; next++) {
        const uint8_t *run = bytes + next->literals;
        bytes = run + next->length;
        if (next->length < LONG_RUN || next->distance != 1 || *run != 0) continue;
        checksum = libdeflate_adler32(checksum, pending, (size_t)(run - pending));
        uint64_t first = checksum & UINT16_MAX, second = ((checksum >> 16) + first * next->length) % ADLER_MODULUS;
        checksum = (uint32_t)(second << 16 | first);
        pending = bytes;
    }
    return libdeflate_adler32(checksum, pending, (size_t)(bytes - pending));
}

static bool compress(compressor *work, const uint8_t *bytes, size_t size, tuff_encoded_image *file) {
    bit_writer writer = {.bits = 0x0178, .count = 16}; // zlib's header
    uint32_t checksum = 1;
    memset(work->places, 0, sizeof work->places);
    for (size_t start = 0, end; start < size; start = end) {
        end = find_matches(work, bytes, size, start);
        build_codes(work, bytes + start);
        checksum = add_to_checksum(checksum, work, bytes + start);
        if (!encoded_reserve(file, file->size + block_size(work))) return false;
        writer.at = file->bytes + file->size;
        writer = put_block(writer, work, bytes + start, end == size);
        file->size = (size_t)(writer.at - file->bytes);
    }
    file->size += writer.count > 0;
    checksum = __builtin_bswap32(checksum);
    return encoded_write_at(file, file->size, &checksum, sizeof checksum);
}

FOR_NEWER_CPUS static bool compress_newer(compressor *work, const uint8_t *bytes, size_t size,
                                          tuff_encoded_image *file) {
    return compress(work, bytes, size, file);
}

tuff_status zlib_append(tuff_encoded_image *file, const void *bytes, size_t size, size_t pixel_size) {
    if (size > UINT32_MAX) return TUFF_FAIL(TUFF_ERROR_LIMIT, "the image passes 4 GiB; .npy has no such limit");
    compressor *work = malloc(sizeof *work);
    if (!work) return TUFF_FAIL_MEMORY("a compressor");
    // Matches of under two pixels mostly come by chance, and cost more time than they save space.
    work->ignored_bits = pixel_size <= 2 ? 16 : 0;
    work->patience_bits = pixel_size <= 2 ? 4 : 2;
    bool has_room = (is_newer_cpu() ? compress_newer : compress)(work, bytes, size, file);
    free(work);
    return has_room ? TUFF_OK : TUFF_FAIL_MEMORY("a compressed image");
}
