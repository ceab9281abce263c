// Writes a generated scene as GLB. It knows only the fields that the generated models use.
#include <jansson.h>
#include <png.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/os.h"
#include "base/sizes.h"
#include "models/model.h"

enum { GL_UNSIGNED_INT = 5125, GL_FLOAT = 5126 };

typedef struct writer {
    const tuff_scene *scene;
    json_t *root, *extensions; // the second is a set of names
    TUFF_ARRAY(uint8_t) binary;
    bool failed;
} writer;

// Takes `item`, and gives its index in the list with this name.
static int add(writer *w, json_t *parent, const char *list, json_t *item) {
    if (!json_object_get(parent, list)) json_object_set_new(parent, list, json_array());
    w->failed |= json_array_append_new(json_object_get(parent, list), item) != 0;
    return (int)json_array_size(json_object_get(parent, list)) - 1;
}

static void extend(writer *w, json_t *parent, const char *name, json_t *content) {
    if (!json_object_get(parent, "extensions")) json_object_set_new(parent, "extensions", json_object());
    w->failed |= json_object_set_new(json_object_get(parent, "extensions"), name, content) != 0;
    json_object_set_new(w->extensions, name, json_true());
}

static json_t *floats(const float *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(list, json_real(values[i]));
    return list;
}

static json_t *matrix_json(mat4d matrix) {
    float values[16];
    mat4d_store_floats(values, &matrix);
    return floats(values, 16);
}

static int add_view(writer *w, const void *data, size_t size) {
    size_t offset = w->binary.count, padded = tuff_align_up(size, 4);
    if (!TUFF_ARRAY_RESERVE(&w->binary, offset + padded) || !w->binary.items) {
        w->failed = true;
        return 0;
    }
    memcpy(w->binary.items + offset, data, size);
    memset(w->binary.items + offset + size, 0, padded - size);
    w->binary.count += padded;
    return add(w, w->root, "bufferViews",
               json_pack("{si sI sI}", "buffer", 0, "byteOffset", (json_int_t)offset, "byteLength", (json_int_t)size));
}

// NULL, which leaves the field out, if there is no data.
static json_t *add_accessor(writer *w, const void *data, uint32_t count, size_t width, int type, const box3d *box) {
    static const char *const shapes[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4"};
    if (!data) return NULL;
    json_t *accessor = json_pack("{si si sI ss}", "bufferView", add_view(w, data, count * width * 4), "componentType",
                                 type, "count", (json_int_t)count, "type", shapes[width]);
    if (box)
        json_object_update_new(accessor, json_pack("{s[fff] s[fff]}", "min", box->min.x, box->min.y, box->min.z, "max",
                                                   box->max.x, box->max.y, box->max.z));
    return json_integer(add(w, w->root, "accessors", accessor));
}

static json_t *primitive_json(writer *w, const tuff_primitive *p) {
    box3d box = box3d_empty();
    for (size_t i = 0; i < p->vertex_count; i++) box3d_add(&box, vec3d_load_floats(p->positions + 3 * i));
    json_t *positions = add_accessor(w, p->positions, p->vertex_count, 3, GL_FLOAT, &box);
    json_t *normals = add_accessor(w, p->normals, p->vertex_count, 3, GL_FLOAT, NULL);
    json_t *tangents = add_accessor(w, p->tangents, p->vertex_count, 4, GL_FLOAT, NULL);
    json_t *uvs = add_accessor(w, p->uvs[0], p->vertex_count, 2, GL_FLOAT, NULL);
    json_t *colors = add_accessor(w, p->colors, p->vertex_count, 4, GL_FLOAT, NULL);
    json_t *indices = add_accessor(w, p->indices, p->index_count, 1, GL_UNSIGNED_INT, NULL);
    return json_pack("{s{so so* so* so* so*} so* si}", "attributes", "POSITION", positions, "NORMAL", normals,
                     "TANGENT", tangents, "TEXCOORD_0", uvs, "COLOR_0", colors, "indices", indices, "material",
                     (int)p->material);
}

// Texture i shows image i.
static void add_image(writer *w, const tuff_image *image) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGBA,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    void *bytes = malloc(size);
    if (bytes && png_image_write_to_memory(&png, bytes, &size, 0, image->pixels, 0, NULL)) {
        int index = add(w, w->root, "images",
                        json_pack("{si ss}", "bufferView", add_view(w, bytes, size), "mimeType", "image/png"));
        add(w, w->root, "textures", json_pack("{si}", "source", index));
    } else {
        w->failed = true;
    }
    free(bytes);
}

static json_t *map_json(const writer *w, const tuff_material *material, tuff_map_slot slot) {
    const tuff_image *image = material->maps[slot].image;
    return image ? json_pack("{si}", "index", (int)(image - w->scene->images)) : NULL;
}

static void add_material_extensions(writer *w, json_t *json, const tuff_material *m) {
    if (m->unlit) extend(w, json, "KHR_materials_unlit", json_object());
    if (m->ior != 1.5f) extend(w, json, "KHR_materials_ior", json_pack("{sf}", "ior", m->ior));
    if (m->specular != 1) extend(w, json, "KHR_materials_specular", json_pack("{sf}", "specularFactor", m->specular));
    if (m->transmission > 0)
        extend(w, json, "KHR_materials_transmission", json_pack("{sf}", "transmissionFactor", m->transmission));
    if (m->thickness > 0)
        extend(w, json, "KHR_materials_volume",
               json_pack("{sf so so*}", "thicknessFactor", m->thickness, "attenuationColor",
                         floats(m->attenuation_color, 3), "attenuationDistance",
                         m->attenuation_distance > 0 ? json_real(m->attenuation_distance) : NULL));
    if (m->clearcoat > 0)
        extend(
            w, json, "KHR_materials_clearcoat",
            json_pack("{sf sf}", "clearcoatFactor", m->clearcoat, "clearcoatRoughnessFactor", m->clearcoat_roughness));
    if (m->sheen_roughness > 0)
        extend(w, json, "KHR_materials_sheen",
               json_pack("{so sf}", "sheenColorFactor", floats(m->sheen_color, 3), "sheenRoughnessFactor",
                         m->sheen_roughness));
    if (m->anisotropy > 0)
        extend(w, json, "KHR_materials_anisotropy",
               json_pack("{sf sf}", "anisotropyStrength", m->anisotropy, "anisotropyRotation", m->anisotropy_rotation));
    if (m->iridescence > 0)
        extend(w, json, "KHR_materials_iridescence",
               json_pack("{sf sf sf sf so*}", "iridescenceFactor", m->iridescence, "iridescenceIor", m->iridescence_ior,
                         "iridescenceThicknessMinimum", m->iridescence_thickness_min, "iridescenceThicknessMaximum",
                         m->iridescence_thickness_max, "iridescenceThicknessTexture",
                         map_json(w, m, TUFF_MAP_IRIDESCENCE_THICKNESS)));
}

static void add_material(writer *w, const tuff_material *m) {
    static const char *const alpha_modes[] = {"OPAQUE", "MASK", "BLEND"};
    json_t *surface =
        json_pack("{so sf sf so* so*}", "baseColorFactor", floats(m->base_color, 4), "metallicFactor", m->metallic,
                  "roughnessFactor", m->roughness, "baseColorTexture", map_json(w, m, TUFF_MAP_BASE_COLOR),
                  "metallicRoughnessTexture", map_json(w, m, TUFF_MAP_METALLIC_ROUGHNESS));
    json_t *json = json_pack("{ss* so so* so ss sb}", "name", m->name, "pbrMetallicRoughness", surface, "normalTexture",
                             map_json(w, m, TUFF_MAP_NORMAL), "emissiveFactor", floats(m->emissive, 3), "alphaMode",
                             alpha_modes[m->alpha_mode], "doubleSided", m->double_sided);
    add_material_extensions(w, json, m);
    add(w, w->root, "materials", json);
}

static json_t *add_node(writer *w, const char *name, mat4d matrix) {
    json_t *node = json_pack("{ss* so}", "name", name, "matrix", matrix_json(matrix));
    json_t *scene = json_array_get(json_object_get(w->root, "scenes"), 0);
    add(w, scene, "nodes", json_integer(add(w, w->root, "nodes", json_incref(node))));
    return node;
}

// glTF's cameras and lights look down -Z.
static mat4d aim(const double position[3], vec3d direction, vec3d up) {
    vec3d back = vec3d_normalize(vec3d_scale(direction, -1));
    if (vec3d_length(back) == 0) back = (vec3d){0, 0, 1};
    if (vec3d_length(up) == 0) up = fabs(back.y) > 0.999 ? (vec3d){0, 0, -1} : (vec3d){0, 1, 0};
    vec3d right = vec3d_normalize(vec3d_cross(up, back));
    return mat4d_from_columns(right, vec3d_cross(back, right), back, vec3d_load(position));
}

static void add_camera(writer *w, const tuff_camera *camera) {
    vec3d direction = vec3d_sub(vec3d_load(camera->target), vec3d_load(camera->eye));
    int index = add(w, w->root, "cameras",
                    json_pack("{ss* ss s{sf sf}}", "name", camera->name, "type", "perspective", "perspective", "yfov",
                              tuff_radians(camera->fov > 0 ? camera->fov : 45), "znear", 0.1));
    json_t *node = add_node(w, camera->name, aim(camera->eye, direction, vec3d_load(camera->up)));
    json_object_set_new(node, "camera", json_integer(index));
    json_decref(node);
}

static void add_light(writer *w, json_t *holder, const tuff_light *light) {
    static const char *const kinds[] = {"directional", "point", "spot"};
    json_t *cone = light->kind == TUFF_LIGHT_SPOT
                       ? json_pack("{sf sf}", "innerConeAngle", light->inner_cone, "outerConeAngle", light->outer_cone)
                       : NULL;
    int index = add(w, holder, "lights",
                    json_pack("{ss* ss so sf so* so*}", "name", light->name, "type", kinds[light->kind], "color",
                              floats(light->color, 3), "intensity", light->intensity, "range",
                              light->range > 0 ? json_real(light->range) : NULL, "spot", cone));
    json_t *node = add_node(w, light->name, aim(light->position, vec3d_load(light->direction), (vec3d){0, 0, 0}));
    extend(w, node, "KHR_lights_punctual", json_pack("{si}", "light", index));
    json_decref(node);
}

static void describe_scene(writer *w) {
    const tuff_scene *scene = w->scene;
    for (uint32_t i = 0; i < scene->image_count; i++) add_image(w, &scene->images[i]);
    for (uint32_t i = 0; i < scene->material_count; i++) add_material(w, &scene->materials[i]);
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        add(w, w->root, "meshes", json_pack("{s[o]}", "primitives", primitive_json(w, scene->meshes[i].primitives)));
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const tuff_instance *instance = &scene->instances[i];
        json_t *node = add_node(w, instance->name, mat4d_load(instance->transform));
        json_object_set_new(node, "mesh", json_integer(instance->mesh));
        json_decref(node);
    }
    for (uint32_t i = 0; i < scene->camera_count; i++) add_camera(w, &scene->cameras[i]);
    if (scene->light_count) {
        json_t *holder = json_object();
        for (uint32_t i = 0; i < scene->light_count; i++) add_light(w, holder, &scene->lights[i]);
        extend(w, w->root, "KHR_lights_punctual", holder);
    }
    for (void *at = json_object_iter(w->extensions); at; at = json_object_iter_next(w->extensions, at))
        add(w, w->root, "extensionsUsed", json_string(json_object_iter_key(at)));
    add(w, w->root, "buffers", json_pack("{sI}", "byteLength", (json_int_t)w->binary.count));
}

static tuff_status write_glb(const writer *w, const char *text, const char *path) {
    enum { MAGIC = 0x46546c67, JSON_CHUNK = 0x4e4f534a, BINARY_CHUNK = 0x004e4942 };
    size_t length = strlen(text), padded = tuff_align_up(length, 4);
    const uint32_t head[] = {MAGIC, 2, (uint32_t)(28 + padded + w->binary.count), (uint32_t)padded, JSON_CHUNK};
    const uint32_t middle[] = {(uint32_t)w->binary.count, BINARY_CHUNK};
    const tuff_bytes parts[] = {{head, sizeof head},
                                {text, length},
                                {"   ", padded - length},
                                {middle, sizeof middle},
                                {w->binary.items, w->binary.count}};
    return tuff_os_file_write(path, parts, TUFF_COUNT(parts));
}

tuff_status model_save(const tuff_scene *scene, const char *path) {
    writer w = {
        .scene = scene,
        .root = json_pack("{s{ss ss} si s[{}]}", "asset", "version", "2.0", "generator", "Tuff", "scene", 0, "scenes"),
        .extensions = json_object()};
    describe_scene(&w);
    char *text = w.failed ? NULL : json_dumps(w.root, JSON_COMPACT | JSON_REAL_PRECISION(9));
    tuff_status status = text ? write_glb(&w, text, path) : TUFF_FAIL_MEMORY(path);
    free(text);
    free(w.binary.items);
    json_decref(w.extensions);
    json_decref(w.root);
    return status;
}
