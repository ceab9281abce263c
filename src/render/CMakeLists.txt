tuff_add_library(tuff_render
  SOURCES
    passes.c profile.c recorder.c
    api/assets.c api/renderer.c api/request.c api/scenes.c api/submit.c api/worlds.c
    blend/blend.c
    cull/cull.c
    environment/environment.c environment/studio.c environment/survey.c
    forward/forward.c
    outputs/aov_table.c outputs/aovs.c outputs/destinations.c
    post/blur.c post/history.c post/post.c
    raster/hardware.c raster/raster.c
    scene/arrays.c scene/draws.c scene/images.c scene/instances.c scene/lights.c scene/materials.c scene/mesh_bounds.c
    scene/meshes.c scene/placement.c scene/pool.c scene/pose.c scene/resident_scene.c scene/table.c scene/tangents.c
    scene/texels.c scene/worlds.c
    shade/shade.c
    shadow/shadow.c shadow/sizes.c
    ssao/ssao.c
    views/cameras.c views/sample_pattern.c views/view_plan.c views/views.c
  PUBLIC tuff tuff_scene
  PRIVATE tuff_base)

tuff_add_shaders(tuff_render
  clear.comp
  blend/allot_layers.comp blend/blend.comp blend/sort_layers.comp
  cull/cull_draws.comp cull/cull_meshlets.comp cull/hiz.comp cull/split.comp
  environment/albedo.comp environment/diffuse.comp environment/prefilter.comp environment/project.comp
  forward/forward.frag forward/forward.vert forward/unpack.comp
  outputs/aovs.comp outputs/drop_alpha.comp
  post/bloom.comp post/halve.comp post/resolve.comp post/temporal.comp
  raster/coarse.comp raster/elements.vert raster/mesh_groups.comp raster/meshlets.mesh raster/small.comp
  raster/store.frag raster/tiles.comp
  scene/place.comp scene/place_lights.comp scene/pose.comp scene/pose_bounds.comp
  shade/background.comp shade/light_tiles.comp shade/shade.comp
  shadow/aim_shadows.comp shadow/clear_shadows.comp
  ssao/horizons.comp ssao/smooth.comp
  views/lens_rays.comp views/slices.comp views/views.comp
  INCLUDES ${PROJECT_SOURCE_DIR}/src)
tuff_add_shaders(tuff_render raster/store.frag VARIANT mesh DEFINES FROM_MESH_SHADER INCLUDES ${PROJECT_SOURCE_DIR}/src)
tuff_add_shaders(tuff_render blend/blend.comp outputs/aovs.comp shade/shade.comp
  VARIANT cpu DEFINES ON_CPU INCLUDES ${PROJECT_SOURCE_DIR}/src)

include(tracing.cmake)
