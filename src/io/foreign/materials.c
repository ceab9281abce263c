// The older materials of OBJ and FBX, as nearly as glTF's model allows.
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "io/foreign/import.h"
#include "io/reference.h"
#include "io/textures.h"

static const float DEFAULT_GREY = 0.6f;
static const float DEFAULT_ROUGHNESS = 0.6f;

enum { LABEL_CAPACITY = 512, GREEN = 1, BLUE = 2, ALPHA = 3 };

typedef struct material_reader {
    import *from;
    const classic_material *source;
    tuff_material *out;
    // The map that is being gathered.
    tuff_map map;
    char label[LABEL_CAPACITY];
} material_reader;

static float bounded(float value, float most) {
    return value > 0 ? fminf(value, most) : 0;
}

// Gives the largest channel.
static float bounded_color(const float color[3], float most, float out[3]) {
    for (int i = 0; i < 3; i++) out[i] = bounded(color[i], most);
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
    reference_style style = reader->from->format == FORMAT_FBX ? REFERENCE_HINT : REFERENCE_PATH;
    if (!file) file = reference_read(load, reader->source->library, name, style);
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

static input *map_file(material_reader *reader, classic_slot slot) {
    const classic_map *map = &reader->source->maps[slot];
    const float *scale = map->scale, *offset = map->offset;
    if (!map->file) return NULL;
    reader->map = (tuff_map){.uv_set = map->uv_set,
                             .wrap_u = map->wrap_u,
                             .wrap_v = map->wrap_v,
                             .transformed = offset[0] != 0 || offset[1] != 0 || scale[0] != 1 || scale[1] != 1,
                             .transform = {scale[0], 0, 0, scale[1], offset[0], 1 - scale[1] - offset[1]}};
    return named_file(reader, map->file);
}

static bool set_map(material_reader *reader, tuff_map_slot slot, input *picture, input *const greys[4]) {
    reader->map.image =
        textures_add_packed(reader->from->load, reader->label, picture, greys ? greys : (input *[4]){0});
    if (reader->map.image) reader->out->maps[slot] = reader->map;
    return reader->map.image != NULL;
}

static void read_base_color(material_reader *reader) {
    tuff_material *out = reader->out;
    float brightest = bounded_color(reader->source->diffuse, 1, out->base_color);
    out->base_color[3] = bounded(reader->source->opacity, 1);
    input *opacity = map_file(reader, CLASSIC_OPACITY);
    input *picture = map_file(reader, CLASSIC_DIFFUSE);
    set_map(reader, TUFF_MAP_BASE_COLOR, picture, (input *[4]){[ALPHA] = opacity == picture ? NULL : opacity});
    // In FBX a texture takes the colour's place. In OBJ they multiply, but many exporters write black there.
    if (picture && (reader->from->format == FORMAT_FBX || brightest == 0))
        out->base_color[0] = out->base_color[1] = out->base_color[2] = 1;
    if (opacity && reader->from->format == FORMAT_FBX) out->base_color[3] = 1;
    if (opacity || out->base_color[3] < 1) out->alpha_mode = TUFF_ALPHA_BLEND;
}

static void read_finish(material_reader *reader) {
    const classic_material *source = reader->source;
    tuff_material *out = reader->out;
    bool is_phong = !(source->roughness >= 0);
    // The roughness whose highlight has the width of Blinn-Phong's with this exponent.
    out->roughness =
        is_phong ? powf(2 / (bounded(source->exponent, FLT_MAX) + 2), 0.25f) : bounded(source->roughness, 1);
    out->metallic = bounded(source->metallic, 1);
    if (is_phong && bounded_color(source->specular, 1, (float[3]){0}) == 0) out->specular = 0;
    input *greys[4] = {[BLUE] = map_file(reader, CLASSIC_METALLIC)};
    greys[GREEN] = map_file(reader, CLASSIC_ROUGHNESS);
    set_map(reader, TUFF_MAP_METALLIC_ROUGHNESS, NULL, greys);
    if (greys[GREEN]) out->roughness = out->specular = 1;
    if (greys[BLUE]) out->metallic = 1;

    float glow = bounded_color(source->emissive, FLT_MAX, out->emissive);
    if (set_map(reader, TUFF_MAP_EMISSIVE, map_file(reader, CLASSIC_EMISSIVE), NULL) && glow == 0)
        out->emissive[0] = out->emissive[1] = out->emissive[2] = 1;
    if (!set_map(reader, TUFF_MAP_NORMAL, map_file(reader, CLASSIC_NORMAL), NULL) && source->maps[CLASSIC_BUMP].file)
        loader_warn(reader->from->load, "the material \"%.100s\" has a bump map, which is ignored",
                    out->name ? out->name : "");
}

static void read_ply_texture(material_reader *reader) {
    loader *load = reader->from->load;
    const vetting *vet = reader->from->vet;
    if (vet->texture_count == 1) set_map(reader, TUFF_MAP_BASE_COLOR, named_file(reader, vet->texture), NULL);
    if (vet->texture_count > 1 && loader_ok(load)) {
        tuff_error_set(TUFF_ERROR_UNSUPPORTED, "Tuff reads a PLY with one texture, and this has %u",
                       vet->texture_count);
        textures_report_missing(load, "TextureFile");
    }
}

// The grey must not darken a mesh that brings its own colours.
static void use_default(material_reader *reader, bool has_colors) {
    const vetting *vet = reader->from->vet;
    tuff_material *out = reader->out;
    if (!has_colors && vet->texture_count == 0)
        out->base_color[0] = out->base_color[1] = out->base_color[2] = DEFAULT_GREY;
    out->metallic = 0;
    out->roughness = DEFAULT_ROUGHNESS;
    read_ply_texture(reader);
    // "(null)" is how exporters say that faces have no material.
    if (vet->has_library && out->name && strcmp(out->name, "(null)") != 0)
        loader_warn(reader->from->load, "no material library defines \"%.100s\"; using the default material",
                    out->name);
}

// An OBJ's materials have their indices for names.
static classic_material describe(const import *from, uint32_t index) {
    if (index == from->source->mNumMaterials) return classic_default(NULL);
    if (from->format == FORMAT_FBX) return import_fbx_material(from->load, from->source->mMaterials[index]);
    struct aiString name = {0};
    aiGetMaterialString(from->source->mMaterials[index], AI_MATKEY_NAME, &name);
    char *end;
    size_t number = strtoul(name.data, &end, 10);
    return end > name.data && number < from->vet->materials.count ? from->vet->materials.items[number]
                                                                  : classic_default(NULL);
}

uint32_t import_material(import *from, const struct aiMesh *mesh, bool has_colors) {
    uint32_t index = TUFF_MIN(mesh->mMaterialIndex, from->source->mNumMaterials);
    uint32_t *known = from->materials[index];
    if (known[has_colors] > 0) return known[has_colors] - 1;
    classic_material source = describe(from, index);
    tuff_material material = tuff_material_default();
    material_reader reader = {.from = from, .source = &source, .out = &material};
    material.name = loader_name(from->load, source.name);
    material.double_sided = true;
    if (source.is_defined) {
        read_base_color(&reader);
        read_finish(&reader);
    } else {
        use_default(&reader, has_colors);
    }
    from->scene->materials[from->scene->material_count++] = material;
    known[has_colors] = from->scene->material_count;
    if (source.is_defined || from->vet->texture_count > 0) known[!has_colors] = known[has_colors];
    return known[has_colors] - 1;
}
