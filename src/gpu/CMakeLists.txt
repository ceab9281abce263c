# What code that includes this folder's headers needs: the library itself, and tests of its insides.
add_library(tuff_gpu_headers INTERFACE)
target_include_directories(tuff_gpu_headers SYSTEM INTERFACE
  ${TUFF_VULKAN_INCLUDE_DIR} ${TUFF_VMA_INCLUDE_DIR} ${TUFF_XXHASH_INCLUDE_DIR})
target_link_libraries(tuff_gpu_headers INTERFACE ${TUFF_XXHASH_LIBRARY})

tuff_add_library(tuff
  SOURCES
    instance.c adapter.c features.c limits.c device.c object.c queue.c crash.c
    vma.cpp block.c pool.c memory.c format.c texture.c box.c heap.c
    upload.c batch.c run.c mirror.c share.c native.c profile.c
    map.c spirv.c spirv_patch.c shader.c layout.c pipeline.c compile.c workers.c cache.c disk_cache.c
    cmd.c barrier.c copy.c dispatch.c slots.c pass.c part.c multiview.c state.c draw.c query.c marker.c
    structure.c structure_build.c rays.c surface.c swapchain.c
  PUBLIC tuff_status
  PRIVATE tuff_base tuff_gpu_headers)
tuff_add_shaders(tuff scatter.comp)

option(TUFF_TRACY "Send GPU zones and the destruction backlog to Tracy" OFF)
if(TUFF_TRACY)
  find_package(Tracy CONFIG REQUIRED)
  target_link_libraries(tuff PRIVATE Tracy::TracyClient)
  target_compile_definitions(tuff PRIVATE TRACY_ENABLE)
endif()
