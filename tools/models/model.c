#include "models/model.h"

#include <stdio.h>
#include <stdlib.h>

// Materials point into the array of images, so it never moves.
enum { MOST_IMAGES = 16384 };

static void require(bool enough) {
    if (enough) return;
    fputs("out of memory for a generated model\n", stderr);
    exit(EXIT_FAILURE);
}

void model_free(model *m) {
    for (size_t i = 0; i < m->blocks.count; i++) free(m->blocks.items[i]);
    free(m->blocks.items);
    free(m->scene.materials);
    free(m->scene.meshes);
    free(m->scene.instances);
    free(m->scene.lights);
    free(m->scene.cameras);
    *m = (model){0};
}

void *model_alloc(model *m, size_t count, size_t size) {
    require(TUFF_ARRAY_PUSH(&m->blocks, calloc(count, size)) && m->blocks.items[m->blocks.count - 1]);
    return m->blocks.items[m->blocks.count - 1];
}

double model_random(model *m) {
    m->random = m->random * 6364136223846793005u + 1442695040888963407u; // Knuth's MMIX generator
    return (double)(m->random >> 11) * 0x1p-53;
}

tuff_image *model_add_image(model *m, uint32_t width, uint32_t height) {
    if (!m->scene.images) m->scene.images = model_alloc(m, MOST_IMAGES, sizeof(tuff_image));
    require(m->scene.image_count < MOST_IMAGES);
    tuff_image *image = &m->scene.images[m->scene.image_count++];
    *image = (tuff_image){width, height, 4, TUFF_PIXEL_U8, model_alloc(m, (size_t)width * height, 4)};
    return image;
}

tuff_material model_plastic(const char *name, float red, float green, float blue, float roughness) {
    tuff_material material = tuff_material_default();
    memcpy(material.base_color, (float[]){red, green, blue}, 3 * sizeof(float));
    material.name = name;
    material.metallic = 0;
    material.roughness = roughness;
    return material;
}

// `items` is the address of the array's pointer.
static uint32_t append(void *items, uint32_t *count, size_t *capacity, const void *item, size_t size) {
    require(*count < *capacity || tuff_array_grow(items, capacity, (size_t)*count + 1, size));
    char *first;
    memcpy((void *)&first, items, sizeof first);
    memcpy(first + *count * size, item, size);
    return (*count)++;
}

uint32_t model_add_material(model *m, const tuff_material *material) {
    return append(&m->scene.materials, &m->scene.material_count, &m->capacity.materials, material, sizeof *material);
}

uint32_t model_add_mesh(model *m, const tuff_primitive *primitive) {
    tuff_primitive *kept = model_alloc(m, 1, sizeof *kept);
    *kept = *primitive;
    const tuff_mesh mesh = {.primitive_count = 1, .primitives = kept};
    return append(&m->scene.meshes, &m->scene.mesh_count, &m->capacity.meshes, &mesh, sizeof mesh);
}

uint32_t model_add_light(model *m, const tuff_light *light) {
    return append(&m->scene.lights, &m->scene.light_count, &m->capacity.lights, light, sizeof *light);
}

uint32_t model_add_camera(model *m, const tuff_camera *camera) {
    return append(&m->scene.cameras, &m->scene.camera_count, &m->capacity.cameras, camera, sizeof *camera);
}

tuff_instance *model_place(model *m, uint32_t mesh, mat4d transform) {
    tuff_instance instance = {.mesh = mesh};
    memcpy(instance.transform, &transform, sizeof instance.transform);
    uint32_t index =
        append(&m->scene.instances, &m->scene.instance_count, &m->capacity.instances, &instance, sizeof instance);
    return &m->scene.instances[index];
}

mat4d model_transform(vec3d position, double scale, vec3d axis, double angle) {
    vec3d turn = vec3d_scale(vec3d_normalize(axis), sin(angle / 2));
    return mat4d_compose((double[]){position.x, position.y, position.z},
                         (double[]){turn.x, turn.y, turn.z, cos(angle / 2)}, (double[]){scale, scale, scale});
}

mat4d model_move(vec3d position, double scale) {
    return model_transform(position, scale, (vec3d){0, 1, 0}, 0);
}
