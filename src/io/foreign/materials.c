// The older materials of OBJ and FBX, as nearly as glTF's model allows.
#include <assimp/material.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "io/foreign/import.h"
#include "io/reference.h"
#include "io/textures.h"

// assimp's own grey, by which a material that no library defined is known.
static const float DEFAULT_GREY = 0.6f;
static const float DEFAULT_ROUGHNESS = 0.6f;

enum { LABEL_CAPACITY = 512, GREEN = 1, BLUE = 2, ALPHA = 3 };

typedef struct material_reader {
    import *from;
    const struct aiMaterial *source;
    tuff_material *out;
    // The map that is being gathered.
    tuff_map map;
    char label[LABEL_CAPACITY];
} material_reader;

static float bounded(float value, float most) {
    return value > 0 ? fminf(value, most) : 0;
}

static float get_number(const material_reader *reader, const char *key, unsigned type, unsigned index, float fallback) {
    aiGetMaterialFloatArray(reader->source, key, type, index, &fallback, &(unsigned){1});
    return fallback;
}

// Gives the largest channel.
static float get_color(const material_reader *reader, const char *key, unsigned type, unsigned index, float out[3],
                       float most) {
    struct aiColor4D color = {out[0], out[1], out[2], 1};
    aiGetMaterialColor(reader->source, key, type, index, &color);
    out[0] = bounded(color.r, most);
    out[1] = bounded(color.g, most);
    out[2] = bounded(color.b, most);
    return fmaxf(out[0], fmaxf(out[1], out[2]));
}

static input *embedded_file(import *from, const char *name) {
    for (uint32_t i = 0; i < from->source->mNumTextures; i++) {
        const struct aiTexture *stored = from->source->mTextures[i];
        bool matches = name[0] == '*' ? strtoul(name + 1, NULL, 10) == i : strcmp(name, stored->mFilename.data) == 0;
        if (!matches || stored->mHeight != 0 || stored->mWidth == 0) continue;
        if (from->embedded[i]) return from->embedded[i];
        void *bytes = malloc(stored->mWidth);
        if (bytes)
            return from->embedded[i] =
                       loader_add_input(from->load, memcpy(bytes, stored->pcData, stored->mWidth), stored->mWidth);
        loader_try(from->load, TUFF_FAIL_MEMORY("a texture"));
    }
    return NULL;
}

static input *named_file(material_reader *reader, const char *name) {
    loader *load = reader->from->load;
    if (!loader_ok(load)) return NULL;
    input *file = embedded_file(reader->from, name);
    if (!file) file = reference_read(load, name, reader->from->format == FORMAT_FBX ? REFERENCE_HINT : REFERENCE_PATH);
    char label[LABEL_CAPACITY / 2];
    snprintf(label, sizeof label, "the material \"%.100s\"", reader->out->name ? reader->out->name : "");
    if (!loader_ok(load))
        tuff_error_set(load->status, "%s: %s", label, tuff_last_error());
    else if (!file)
        textures_report_missing(load, label);
    else
        snprintf(reader->label, sizeof reader->label, "%s (%.200s)", label, name);
    return file;
}

static tuff_map_wrap to_wrap(enum aiTextureMapMode mode) {
    return mode == aiTextureMapMode_Wrap     ? TUFF_MAP_REPEAT
           : mode == aiTextureMapMode_Mirror ? TUFF_MAP_MIRROR
                                             : TUFF_MAP_CLAMP;
}

static input *map_file(material_reader *reader, enum aiTextureType type) {
    struct aiString name;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    unsigned set = 0;
    if (aiGetMaterialTexture(reader->source, type, 0, &name, NULL, &set, NULL, NULL, modes, NULL) != aiReturn_SUCCESS ||
        name.length == 0)
        return NULL;
    float uv[5] = {0, 0, 1, 1, 0}; // offset, scale and rotation, where v runs up
    aiGetMaterialFloatArray(reader->source, AI_MATKEY_UVTRANSFORM(type, 0), uv, &(unsigned){5});
    reader->map = (tuff_map){.uv_set = set == 1,
                             .wrap_u = to_wrap(modes[0]),
                             .wrap_v = to_wrap(modes[1]),
                             .transformed = uv[0] != 0 || uv[1] != 0 || uv[2] != 1 || uv[3] != 1,
                             .transform = {uv[2], 0, 0, uv[3], uv[0], 1 - uv[3] - uv[1]}};
    if (uv[4] != 0) loader_warn(reader->from->load, "the rotation of the texture \"%.200s\" is ignored", name.data);
    return named_file(reader, name.data);
}

static input *either_map_file(material_reader *reader, enum aiTextureType first, enum aiTextureType second) {
    return map_file(reader, aiGetMaterialTextureCount(reader->source, first) > 0 ? first : second);
}

static bool set_map(material_reader *reader, tuff_map_slot slot, input *picture, input *const greys[4]) {
    reader->map.image =
        textures_add_packed(reader->from->load, reader->label, picture, greys ? greys : (input *[4]){0});
    if (reader->map.image) reader->out->maps[slot] = reader->map;
    return reader->map.image != NULL;
}

static void read_base_color(material_reader *reader) {
    tuff_material *out = reader->out;
    float brightest = get_color(reader, AI_MATKEY_COLOR_DIFFUSE, out->base_color, 1);
    brightest = fmaxf(brightest, get_color(reader, AI_MATKEY_BASE_COLOR, out->base_color, 1));
    out->base_color[3] = bounded(get_number(reader, AI_MATKEY_OPACITY, 1), 1);
    input *opacity = map_file(reader, aiTextureType_OPACITY);
    input *picture = either_map_file(reader, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE);
    set_map(reader, TUFF_MAP_BASE_COLOR, picture, (input *[4]){[ALPHA] = opacity == picture ? NULL : opacity});
    // In FBX a texture takes the colour's place. In OBJ they multiply, but many exporters write black there.
    if (picture && (reader->from->format == FORMAT_FBX || brightest == 0))
        out->base_color[0] = out->base_color[1] = out->base_color[2] = 1;
    if (opacity && reader->from->format == FORMAT_FBX) out->base_color[3] = 1;
    if (opacity || out->base_color[3] < 1) out->alpha_mode = TUFF_ALPHA_BLEND;
}

static void read_finish(material_reader *reader) {
    tuff_material *out = reader->out;
    // The roughness whose highlight has the width of Blinn-Phong's with this exponent.
    float exponent = bounded(get_number(reader, AI_MATKEY_SHININESS, 0), FLT_MAX),
          from_exponent = powf(2 / (exponent + 2), 0.25f);
    float stated = get_number(reader, AI_MATKEY_ROUGHNESS_FACTOR, -1);
    out->roughness = bounded(stated >= 0 ? stated : from_exponent, 1);
    out->metallic = bounded(get_number(reader, AI_MATKEY_METALLIC_FACTOR, 0), 1);
    if (stated < 0 && get_color(reader, AI_MATKEY_COLOR_SPECULAR, (float[3]){0}, 1) == 0) out->specular = 0;
    input *greys[4] = {[BLUE] = map_file(reader, aiTextureType_METALNESS)};
    greys[GREEN] = map_file(reader, aiTextureType_DIFFUSE_ROUGHNESS);
    set_map(reader, TUFF_MAP_METALLIC_ROUGHNESS, NULL, greys);
    if (greys[GREEN]) out->roughness = out->specular = 1;
    if (greys[BLUE]) out->metallic = 1;

    float glow = get_color(reader, AI_MATKEY_COLOR_EMISSIVE, out->emissive, FLT_MAX);
    input *emission = either_map_file(reader, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE);
    if (set_map(reader, TUFF_MAP_EMISSIVE, emission, NULL) && glow == 0)
        out->emissive[0] = out->emissive[1] = out->emissive[2] = 1;
    input *normals = either_map_file(reader, aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS);
    if (!set_map(reader, TUFF_MAP_NORMAL, normals, NULL) &&
        aiGetMaterialTextureCount(reader->source, aiTextureType_HEIGHT) > 0)
        loader_warn(reader->from->load, "the material \"%.100s\" has a bump map, which is ignored",
                    out->name ? out->name : "");
}

static void read_ply_texture(material_reader *reader) {
    loader *load = reader->from->load;
    const vetting *vet = reader->from->vet;
    char *name = vet->texture_count == 1 ? loader_scratch(load, vet->texture.size + 1, 1) : NULL;
    if (name)
        set_map(reader, TUFF_MAP_BASE_COLOR, named_file(reader, memcpy(name, vet->texture.data, vet->texture.size)),
                NULL);
    if (vet->texture_count > 1 && loader_ok(load)) {
        tuff_error_set(TUFF_ERROR_UNSUPPORTED, "Tuff reads a PLY with one texture, and this has %u",
                       vet->texture_count);
        textures_report_missing(load, "TextureFile");
    }
}

static bool is_undefined(const material_reader *reader) {
    if (reader->from->format == FORMAT_PLY || reader->from->format == FORMAT_STL || !reader->source) return true;
    if (reader->from->format == FORMAT_FBX) return !reader->out->name;
    // vet_obj.c gives every material of a library another index of refraction than this.
    return get_number(reader, AI_MATKEY_REFRACTI, 1) == 1 &&
           get_color(reader, AI_MATKEY_COLOR_DIFFUSE, (float[3]){0}, 1) == DEFAULT_GREY;
}

uint32_t import_material(import *from, const struct aiMesh *mesh) {
    uint32_t index = TUFF_MIN(mesh->mMaterialIndex, from->source->mNumMaterials);
    tuff_material material = tuff_material_default();
    material_reader reader = {.from = from, .out = &material};
    struct aiString name = {0};
    reader.source = index < from->source->mNumMaterials ? from->source->mMaterials[index] : NULL;
    if (reader.source) aiGetMaterialString(reader.source, AI_MATKEY_NAME, &name);
    material.name = strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0 ? NULL : name.data;
    bool is_default = is_undefined(&reader);

    // The default material is grey, but must not darken a mesh that brings its own colours.
    bool is_white = is_default && (mesh->mColors[0] || from->vet->texture_count > 0);
    uint32_t *known = &from->materials[2 * index + is_white];
    if (*known > 0) return *known - 1;
    material.name = loader_name(from->load, material.name);
    material.double_sided = true;
    if (is_default) {
        material.base_color[0] = material.base_color[1] = material.base_color[2] = is_white ? 1 : DEFAULT_GREY;
        material.metallic = 0;
        material.roughness = DEFAULT_ROUGHNESS;
        read_ply_texture(&reader);
    } else {
        read_base_color(&reader);
        read_finish(&reader);
    }
    from->scene->materials[from->scene->material_count] = material;
    *known = ++from->scene->material_count;
    return *known - 1;
}
