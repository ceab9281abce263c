// Telling the four formats apart, and running assimp on bytes in memory so that it never opens a file.
#include "io/foreign/foreign.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <stdlib.h>
#include <strings.h>

#include "base/sizes.h"
#include "io/bytes.h"
#include "io/foreign/import.h"

static const struct {
    const char *name, *served_as;
    vet_fn *vet;
} FORMATS[FORMAT_COUNT] = {
    [FORMAT_OBJ] = {"OBJ", "tuff-model.obj", vet_obj},
    [FORMAT_PLY] = {"PLY", "tuff-model.ply", vet_ply},
    [FORMAT_STL] = {"STL", "tuff-model.stl", vet_stl},
    [FORMAT_FBX] = {"FBX", "tuff-model.fbx", vet_fbx},
};

typedef struct served_file {
    const char *name;
    tuff_bytes bytes;
} served_file;

typedef struct open_file {
    struct aiFile calls;
    tuff_bytes bytes;
    size_t position;
} open_file;

static size_t file_read(struct aiFile *calls, char *out, size_t size, size_t count) {
    open_file *file = (open_file *)calls;
    count = size > 0 ? TUFF_MIN(count, (file->bytes.size - file->position) / size) : 0;
    if (count > 0) memcpy(out, (const char *)file->bytes.data + file->position, size * count);
    file->position += size * count;
    return count;
}

static size_t file_tell(struct aiFile *calls) {
    return ((open_file *)calls)->position;
}

static size_t file_size(struct aiFile *calls) {
    return ((open_file *)calls)->bytes.size;
}

static aiReturn file_seek(struct aiFile *calls, size_t offset, enum aiOrigin origin) {
    open_file *file = (open_file *)calls;
    size_t position = offset + (origin == aiOrigin_CUR   ? file->position
                                : origin == aiOrigin_END ? file->bytes.size
                                                         : 0);
    if (position > file->bytes.size) return aiReturn_FAILURE;
    file->position = position;
    return aiReturn_SUCCESS;
}

static struct aiFile *file_open(struct aiFileIO *system, const char *name, const char *mode) {
    (void)mode;
    const served_file *served = (const served_file *)system->UserData;
    open_file *file = strcmp(name, served->name) == 0 ? malloc(sizeof *file) : NULL;
    if (!file) return NULL;
    *file = (open_file){
        .calls = {.ReadProc = file_read, .TellProc = file_tell, .FileSizeProc = file_size, .SeekProc = file_seek},
        .bytes = served->bytes};
    return &file->calls;
}

static void file_close(struct aiFileIO *system, struct aiFile *calls) {
    (void)system;
    free(calls);
}

static const struct aiScene *run_assimp(loader *load, served_file *served) {
    // assimp's C interface keeps its last error in one string for all threads.
    static tuff_mutex lock = TUFF_MUTEX_INITIALIZER;
    struct aiFileIO system = {.OpenProc = file_open, .CloseProc = file_close, .UserData = (char *)served};
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    tuff_mutex_lock(&lock);
    const struct aiScene *scene = aiImportFileExWithProperties(served->name, aiProcess_Triangulate, &system, options);
    if (!scene)
        LOADER_FAIL(load, TUFF_ERROR_DATA, "the %s is broken: %.500s", load->source->format, aiGetErrorString());
    tuff_mutex_unlock(&lock);
    aiReleasePropertyStore(options);
    return scene;
}

static void convert(import *from) {
    loader *load = from->load;
    const struct aiScene *source = from->source;
    uint64_t material_count = source->mNumMaterials + UINT64_C(1);
    from->meshes = loader_scratch(load, source->mNumMeshes, sizeof *from->meshes);
    from->materials = loader_scratch(load, material_count, sizeof *from->materials);
    from->color_scale = import_color_scale(source);
    from->embedded = loader_scratch(load, source->mNumTextures, sizeof(input *));
    from->scene->materials = loader_alloc(load, 2 * material_count, sizeof *from->scene->materials);
    from->scene->images = loader_alloc(load, material_count * TUFF_MAP_COUNT, sizeof *from->scene->images);
    if (loader_ok(load) && source->mRootNode) import_nodes(from);
}

// Marks in the content come first, then the ending, then likenesses.
static foreign_format find_format(tuff_bytes file, const char *ending) {
    tuff_bytes text = bytes_without_bom(file);
    if (foreign_is_binary_stl(file)) return FORMAT_STL;
    if (bytes_start_with(text, FBX_BINARY_MAGIC) || bytes_start_with(text, "; FBX")) return FORMAT_FBX;
    if (bytes_start_with(text, "ply\n") || bytes_start_with(text, "ply\r")) return FORMAT_PLY;
    for (foreign_format format = 0; format < FORMAT_COUNT; format++)
        if (strcasecmp(ending, FORMATS[format].name) == 0) return format;
    if (strcasecmp(ending, "glb") == 0) return FORMAT_COUNT;
    if (bytes_start_with(text, "solid")) return FORMAT_STL;
    bool has_vertex = bytes_start_with(text, "v ") || strstr(text.data, "\nv ") || strstr(text.data, "\rv ");
    return has_vertex ? FORMAT_OBJ : FORMAT_COUNT;
}

bool foreign_read(loader *load, tuff_bytes file, const char *ending) {
    foreign_format format = find_format(file, ending);
    if (format == FORMAT_COUNT) return false;
    load->source->format = FORMATS[format].name;
    loader_choose(load, &(uint32_t){0}, &(uint32_t){0});
    vetting vet;
    served_file served = {.name = FORMATS[format].served_as};
    served.bytes = vet_file(&vet, load, format == FORMAT_STL ? file : bytes_without_bom(file), FORMATS[format].vet);
    const struct aiScene *source = loader_ok(load) ? run_assimp(load, &served) : NULL;
    vet_drop_copy(&vet);
    if (source) convert(&(import){.load = load, .scene = load->scene, .source = source, .vet = &vet, .format = format});
    vet_finish(&vet);
    aiReleaseImport(source);
    return true;
}
