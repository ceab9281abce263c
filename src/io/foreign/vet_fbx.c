// FBX, binary and text: the nesting of its records and of its nodes, which assimp follows by recursion, the sizes that
// its arrays claim, and its grammar, since assimp leaks what it has parsed when that is wrong.
#include <stdlib.h>

#include "base/sizes.h"
#include "io/bytes.h"
#include "io/foreign/vet.h"
#include "io/reference.h"

enum {
    MAX_DEPTH = 64, // real files nest less than ten deep
    MAX_NODE_DEPTH = 500,
    VERSION_OFFSET = 23,
    HEADER_SIZE = 27,
    FIRST_WIDE_VERSION = 7500,
    MAX_DEFLATE_RATIO = 1032,
};

typedef struct fbx_link {
    uint64_t child, parent;
} fbx_link;

// The nodes, each with its parent's index plus one, and the links between objects of any kind.
typedef struct fbx_tree {
    TUFF_ARRAY(fbx_link) nodes, links;
} fbx_tree;

static void add_node(vetting *vet, fbx_tree *tree, uint64_t id) {
    if (!TUFF_ARRAY_PUSH(&tree->nodes, (fbx_link){.child = id})) loader_try(vet->load, TUFF_ERROR_OUT_OF_MEMORY);
}

static void add_link(vetting *vet, fbx_tree *tree, uint64_t child, uint64_t parent) {
    if (!TUFF_ARRAY_PUSH(&tree->links, (fbx_link){child, parent})) loader_try(vet->load, TUFF_ERROR_OUT_OF_MEMORY);
}

static int compare_ids(const void *a, const void *b) {
    uint64_t first = ((const fbx_link *)a)->child, second = ((const fbx_link *)b)->child;
    return (first > second) - (first < second);
}

static fbx_link *find_node(const fbx_tree *tree, uint64_t id) {
    return bsearch(&(fbx_link){.child = id}, tree->nodes.items, tree->nodes.count, sizeof(fbx_link), compare_ids);
}

static void vet_tree(vetting *vet, const fbx_tree *tree) {
    if (tree->nodes.count == 0) return;
    fbx_link *nodes = tree->nodes.items;
    qsort(nodes, tree->nodes.count, sizeof *nodes, compare_ids);
    for (size_t i = 0; i < tree->links.count; i++) {
        fbx_link *child = find_node(tree, tree->links.items[i].child);
        const fbx_link *parent = find_node(tree, tree->links.items[i].parent);
        if (!child || !parent) continue;
        if (child->parent > 0)
            LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "a node of the FBX has two parents, or is in a cycle");
        child->parent = (uint64_t)(parent - nodes) + 1;
    }
    for (size_t i = 0; i < tree->nodes.count && loader_ok(vet->load); i++) {
        size_t depth = 1;
        for (uint64_t above = nodes[i].parent; above > 0 && depth <= MAX_NODE_DEPTH;
             above = nodes[above - 1].parent, depth++)
            if (above == i + 1) LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the nodes of the FBX form a cycle");
        if (depth > MAX_NODE_DEPTH)
            LOADER_FAIL(vet->load, TUFF_ERROR_LIMIT, "the FBX's nodes are past the limit on nesting of %d",
                        MAX_NODE_DEPTH);
    }
}

static void fail_too_deep(vetting *vet) {
    LOADER_FAIL(vet->load, TUFF_ERROR_LIMIT, "the FBX's records are past the limit on nesting of %d", MAX_DEPTH);
}

// Of a texture or a video, which assimp shows only if a material uses it.
static void note_file(vetting *vet, tuff_bytes key, tuff_bytes name) {
    if (word_is_like(key, "FileName") || word_is_like(key, "RelativeFilename"))
        reference_note(vet->load, NULL, vet_copy_text(vet, name), REFERENCE_HINT);
}

static void skip(vetting *vet, uint64_t size) {
    if (size > (uint64_t)(vet->end - vet->at)) vet_fail_truncated(vet);
    vet->at = loader_ok(vet->load) ? vet->at + size : vet->end;
}

static uint64_t read_number(vetting *vet, size_t size) {
    const char *at = vet->at;
    uint64_t value = 0;
    skip(vet, size);
    if (loader_ok(vet->load)) memcpy(&value, at, size);
    return value;
}

static void vet_array(vetting *vet, uint64_t item_size) {
    uint64_t size = read_number(vet, 4) * item_size;
    bool is_deflated = read_number(vet, 4) != 0;
    uint64_t stored = read_number(vet, 4);
    if (size > stored * (is_deflated ? MAX_DEFLATE_RATIO : 1)) vet_fail_truncated(vet);
    loader_charge(vet->load, size);
    skip(vet, stored);
}

// Gives the value of a 64-bit integer, which is what ids are.
static uint64_t vet_property(vetting *vet) {
    switch (read_number(vet, 1)) {
    case 'C': skip(vet, 1); break;
    case 'Y': skip(vet, 2); break;
    case 'I':
    case 'F': skip(vet, 4); break;
    case 'L': return read_number(vet, 8);
    case 'D': skip(vet, 8); break;
    case 'R':
    case 'S': skip(vet, read_number(vet, 4)); break;
    case 'b':
    case 'c': vet_array(vet, 1); break;
    case 'i':
    case 'f': vet_array(vet, 4); break;
    case 'l':
    case 'd': vet_array(vet, 8); break;
    default: LOADER_FAIL(vet->load, TUFF_ERROR_DATA, "the FBX is broken: a property has no type that FBX has");
    }
    return 0;
}

// A record has its end, its properties and then records of its own. One whose end is zero closes a list.
static void vet_binary(vetting *vet, fbx_tree *tree) {
    skip(vet, VERSION_OFFSET);
    size_t width = read_number(vet, HEADER_SIZE - VERSION_OFFSET) >= FIRST_WIDE_VERSION ? 8 : 4, depth = 0;
    uint64_t ends[MAX_DEPTH];
    for (bool was_nested = false; loader_ok(vet->load);) {
        while (depth > 0 && (uint64_t)(vet->at - vet->start) >= ends[depth - 1]) depth--;
        uint64_t end = read_number(vet, width), property_count = read_number(vet, width);
        skip(vet, width);
        tuff_bytes name = {.size = read_number(vet, 1)};
        name.data = vet->at;
        skip(vet, name.size);
        if (end == 0 && depth == 0 && !was_nested) vet_fail_truncated(vet); // a whole file ends with a list
        if (end == 0 && depth == 0) return;
        was_nested = depth > 0;
        if (end > (uint64_t)(vet->end - vet->start)) vet_fail_truncated(vet);
        uint64_t ids[4] = {0};
        const char *first = vet->at;
        for (uint64_t i = 0; i < property_count && loader_ok(vet->load); i++) ids[TUFF_MIN(i, 3)] = vet_property(vet);
        if (!loader_ok(vet->load)) return;
        if (property_count == 1 && first[0] == 'S') // its length follows, and then its text
            note_file(vet, name, (tuff_bytes){first + 5, read_u32(first + 1)});
        if (word_is(name, "Model")) add_node(vet, tree, ids[0]);
        if (word_is(name, "C") && property_count == 3) add_link(vet, tree, ids[1], ids[2]); // a fourth names a property
        if (depth == MAX_DEPTH)
            fail_too_deep(vet);
        else
            ends[depth++] = end;
    }
}

// After the colon of "Model: 5, ..." or of "C: "OO",5,2".
static void vet_text_record(vetting *vet, fbx_tree *tree, tuff_bytes key) {
    char *at = (char *)vet->at;
    const char *quote = at + strspn(at, " \t");
    if (*quote == '"') note_file(vet, key, (tuff_bytes){quote + 1, strcspn(quote + 1, "\"")});
    if (word_is(key, "Model")) add_node(vet, tree, strtoull(at, NULL, 10));
    if (!word_is(key, "C")) return;
    at += strcspn(at, ",:");
    uint64_t child = *at == ',' ? strtoull(at + 1, &at, 10) : 0;
    at += strspn(at, " \t");
    uint64_t parent = *at == ',' ? strtoull(at + 1, &at, 10) : 0;
    if (at[strspn(at, " \t")] != ',') add_link(vet, tree, child, parent);
}

typedef enum token_kind { END = 0, OPEN = '{', CLOSE = '}', COMMA = ',', KEY = ':', VALUE = '"' } token_kind;

static token_kind next_token(vetting *vet, tuff_bytes *token, bool *starts_line) {
    const char *at = vet->at;
    *starts_line = false;
    while (*at && strchr("; \t\f\r\n", *at)) {
        *starts_line |= *at == '\r' || *at == '\n';
        at += *at == ';' ? strcspn(at, "\r\n") : 1;
    }
    size_t size = *at == '"' ? 1 + strcspn(at + 1, "\"") : strcspn(at, "{},:\"; \t\f\r\n");
    *token = (tuff_bytes){at, size};
    token_kind kind = size == 0 ? (token_kind)*at : at[size] == ':' ? KEY : VALUE;
    vet->at = at + size + (at[size] && (kind != VALUE || *at == '"'));
    return kind;
}

// A record is a key, values between commas, and perhaps records of its own in braces.
static void vet_text(vetting *vet, fbx_tree *tree) {
    size_t depth = 0;
    tuff_bytes token;
    bool starts_line;
    token_kind last = CLOSE;
    for (token_kind kind; loader_ok(vet->load) && (kind = next_token(vet, &token, &starts_line)) != END; last = kind) {
        const char *text = token.data;
        if ((last == OPEN || last == CLOSE) && kind != KEY && kind != CLOSE)
            vet_fail_at_line(vet, "the FBX is broken: a record does not start with a name and a colon");
        if (last == VALUE && kind == VALUE && !starts_line)
            vet_fail_at_line(vet, "the FBX is broken: a comma is missing");
        if (last == VALUE && kind == VALUE) vet_replace(vet, (tuff_bytes){text, 0}, ",", 1); // some exporters omit it
        if (kind == KEY) vet_text_record(vet, tree, token);
        if (kind == OPEN && ++depth > MAX_DEPTH) fail_too_deep(vet);
        if (kind == CLOSE && depth > 0) depth--;
        if (text[0] == '*' && strtoull(text + 1, NULL, 10) > (uint64_t)(vet->end - text)) vet_fail_truncated(vet);
    }
    if (depth > 0 || last != CLOSE) vet_fail_truncated(vet);
}

void vet_fbx(vetting *vet) {
    fbx_tree tree = {0};
    if (bytes_start_with((tuff_bytes){vet->start, (size_t)(vet->end - vet->start)}, FBX_BINARY_MAGIC))
        vet_binary(vet, &tree);
    else
        vet_text(vet, &tree);
    vet_tree(vet, &tree);
    free(tree.nodes.items);
    free(tree.links.items);
}
