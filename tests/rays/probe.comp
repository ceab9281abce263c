#version 460
#extension GL_EXT_ray_query : require
#include "probe.glsl"

void main() {
    Ray ray = args.rays.at[gl_WorkGroupID.x];
    rayQueryEXT query;
    rayQueryInitializeEXT(query, accelerationStructureEXT(args.scene), ray.flags, 0xff & ~ray.ignored_mask, ray.origin,
                          0, DOWN, 1000);
    rayQueryProceedEXT(query);
    Hit hit = Hit(0, SHADER_MISS, 0, 0, 0, 0, 0, 0, vec2(0));
    if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT) {
        hit.shader = SHADER_HIT;
        hit.distance = rayQueryGetIntersectionTEXT(query, true);
        hit.instance = rayQueryGetIntersectionInstanceIdEXT(query, true);
    }
    Hits hits = Hits(args.hits);
    hits.at[gl_WorkGroupID.x] = hit;
}
