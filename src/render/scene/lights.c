#include "render/scene/lights.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"
#include "render/scene/table.h"

static_assert(LIGHT_POINT == TUFF_LIGHT_POINT && LIGHT_SPOT == TUFF_LIGHT_SPOT, "kinds are uploaded as they are");

enum { MAX_LIGHTS = 16384 };

// A wider spot gets a cube of shadow maps, since one map's texels would stretch too far.
static const float widest_single_map = 0.96f;

static gpu_light row_of(lights *set, const tuff_light *light) {
    bool is_spot = light->kind == TUFF_LIGHT_SPOT;
    gpu_light row = {.kind = light->kind, .range = 3e38f, .cone_offset = 1};
    vec3d_store_floats(row.direction, vec3d_normalize(vec3d_load(light->direction)));
    for (size_t i = 0; i < 3; i++) row.intensity[i] = light->color[i] * light->intensity;
    if (light->kind == TUFF_LIGHT_DIRECTIONAL) {
        row.shadow = set->directional_count++;
        return row;
    }
    if (light->range > 0) row.range = light->range;
    if (is_spot) {
        row.cone_scale = 1 / fmaxf(cosf(light->inner_cone) - cosf(light->outer_cone), 0.001f);
        row.cone_offset = -cosf(light->outer_cone) * row.cone_scale;
    }
    row.shadow = set->local_face_count;
    row.shadow_faces = is_spot && light->outer_cone < widest_single_map ? 1 : 6;
    set->local_face_count += row.shadow_faces;
    return row;
}

tuff_status lights_set(lights *set, const tuff_light *sources, uint32_t count) {
    if (count > MAX_LIGHTS) return TUFF_FAIL(TUFF_ERROR_LIMIT, "%u lights; the limit is %d", count, MAX_LIGHTS);
    for (uint32_t i = 0; i < count; i++)
        if (tuff_light_check(&sources[i]) != TUFF_OK)
            return TUFF_FAIL(TUFF_ERROR_DATA, "light %u: %s", i, tuff_last_error());
    lights next = {.sources = calloc(count + 1, sizeof(tuff_light)),
                   .rows = calloc(count + 1, sizeof(gpu_light)),
                   .table = set->table};
    bool is_allocated = next.sources && next.rows;
    for (const tuff_light *light = sources; is_allocated && count > 0; light++, count--) {
        if (light->intensity <= 0 || light->color[0] + light->color[1] + light->color[2] <= 0) continue;
        next.sources[next.count] = *light;
        next.rows[next.count] = row_of(&next, light);
        next.count++;
    }
    free(is_allocated ? set->sources : next.sources);
    free(is_allocated ? set->rows : next.rows);
    if (!is_allocated) return TUFF_FAIL_MEMORY("the lights");
    *set = next;
    return TUFF_OK;
}

tuff_status lights_commit(tuff_device *device, lights *set, vec3d origin) {
    if (set->is_uploaded && vec3d_length(vec3d_sub(origin, set->origin)) == 0) return TUFF_OK;
    for (uint32_t i = 0; i < set->count; i++)
        vec3d_store_floats(set->rows[i].position, vec3d_sub(vec3d_load(set->sources[i].position), origin));
    TUFF_TRY(table_upload(device, &set->table, (table_rows){"lights", set->rows, sizeof(gpu_light), set->count}, 0,
                          set->count));
    set->is_uploaded = true;
    set->origin = origin;
    return TUFF_OK;
}

void lights_free(tuff_device *device, lights *set) {
    tuff_free(device, set->table);
    free(set->sources);
    free(set->rows);
}
