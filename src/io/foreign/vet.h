// A look through a file before assimp sees it.
//
// assimp trusts a file's counts, fills truncated data with zeros, skips lines that it cannot read, and keeps
// coordinates in floats. So each format is first walked here, to refuse what is broken, to apply the limits, and to
// make a plain copy where the file is spelled in a way that assimp misreads or lies far from the origin.
#ifndef TUFF_IO_FOREIGN_VET_H
#define TUFF_IO_FOREIGN_VET_H

#include "io/foreign/classic.h"
#include "scene/math3d.h"

#define FBX_BINARY_MAGIC "Kaydara FBX Binary"

enum { NO_COLOR = -1 }; // in the channels of a vertex, where only others have colours

typedef TUFF_ARRAY(char) char_array;

typedef struct vetting {
    loader *load;
    const char *start, *end, *at; // the file, which a zero byte follows, and the place in it
    uint64_t element_count;
    box3d box;
    // A second walk, if the first shows the need, subtracts an origin from the coordinates, or marks the vertices
    // that lack a colour.
    bool is_second_walk, is_moved, has_some_colors;
    double origin[3];
    char_array copy; // the file up to `copied`, with its replacements; empty if there are none
    const char *copied;
    // An OBJ's materials, and the name of a PLY's first texture.
    TUFF_ARRAY(classic_material) materials;
    struct json_t *material_by_name;
    bool has_library;
    const char *texture;
    uint32_t texture_count;
} vetting;

typedef void vet_fn(vetting *vet);

vet_fn vet_obj, vet_ply, vet_stl, vet_fbx;

// Gives the bytes for assimp. They last until the copy is dropped, which the caller does before it finishes.
tuff_bytes vet_file(vetting *vet, loader *load, tuff_bytes file, vet_fn *walk);
void vet_drop_copy(vetting *vet);
void vet_finish(vetting *vet);

size_t vet_line(const vetting *vet); // counts from the start of the file

// Fail the load, with the place in the file.
void vet_fail_at_line(vetting *vet, const char *format, ...) TUFF_PRINTF(2, 3);
void vet_fail_number(vetting *vet, tuff_bytes word);
void vet_fail_truncated(vetting *vet);

void vet_append(vetting *vet, char_array *array, const void *bytes, size_t size);

// Puts `size` bytes in place of `old`, which lies after all that was replaced before.
void vet_replace(vetting *vet, tuff_bytes old, const void *bytes, size_t size);

// Text. A word is empty at the end of a line; lines end with LF, CRLF or CR, unless a backslash comes before.
tuff_bytes vet_word(vetting *vet);
bool vet_next_line(vetting *vet); // false at the end of the file and after a failure

// Without spaces at its ends. Here a last backslash joins no lines, since comments and names often end with a folder.
tuff_bytes vet_rest_of_line(vetting *vet);

// A string that lasts until the load ends; NULL after a failure.
const char *vet_copy_text(vetting *vet, tuff_bytes text);

bool word_is(tuff_bytes word, const char *text);
bool word_is_like(tuff_bytes word, const char *text); // in any case
bool word_is_among(tuff_bytes word, const char *const *texts, size_t count);
bool word_is_value(tuff_bytes word); // neither empty nor the start of a comment

// Fails unless the word is a number.
double vet_number(vetting *vet, tuff_bytes word);

// Notes one coordinate of a position, and gives it relative to the origin.
double vet_coordinate(vetting *vet, double value, size_t axis);
double vet_position(vetting *vet, tuff_bytes word, size_t axis);      // the same for a word, which must be finite
void vet_text_coordinate(vetting *vet, tuff_bytes word, size_t axis); // and puts it in the copy if need be

// Any other number of a vertex. One that is not finite becomes zero.
void vet_text_value(vetting *vet, tuff_bytes word);

#endif
