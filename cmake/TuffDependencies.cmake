# Finds what Tuff needs, and names all that is missing or too old in one message.

# tuff_need(name found version least): adds a line to `tuff_lacking` unless it is there. The last two may be empty.
function(tuff_need name found version least)
  if(NOT found AND least)
    list(APPEND tuff_lacking "${name} ${least} or later")
  elseif(NOT found)
    list(APPEND tuff_lacking "${name}")
  elseif(least AND version VERSION_LESS least)
    list(APPEND tuff_lacking "${name} ${least} or later (found ${version})")
  endif()
  set(tuff_lacking "${tuff_lacking}" PARENT_SCOPE)
endfunction()

# tuff_need_package(name [least]). Given a version, find_package would refuse a later major one.
macro(tuff_need_package name)
  find_package(${name} CONFIG QUIET)
  tuff_need(${name} "${${name}_FOUND}" "${${name}_VERSION}" "${ARGN}")
endmacro()

set(tuff_lacking "")

find_path(TUFF_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
if(TUFF_VULKAN_INCLUDE_DIR)
  file(STRINGS ${TUFF_VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h lines REGEX "^#define VK_HEADER_VERSION")
  string(REGEX REPLACE "^[^0-9]*([0-9]+).*\\(0, 1, ([0-9]+),.*" "1.\\2.\\1" vulkan_version "${lines}")
endif()
tuff_need("Vulkan's headers" "${TUFF_VULKAN_INCLUDE_DIR}" "${vulkan_version}" 1.4.328)
find_path(TUFF_VMA_INCLUDE_DIR vk_mem_alloc.h PATH_SUFFIXES vma)
tuff_need("Vulkan Memory Allocator" "${TUFF_VMA_INCLUDE_DIR}" "" "")
find_path(TUFF_XXHASH_INCLUDE_DIR xxhash.h)
find_library(TUFF_XXHASH_LIBRARY xxhash)
tuff_need("xxHash's header" "${TUFF_XXHASH_INCLUDE_DIR}" "" "")
tuff_need("xxHash's library" "${TUFF_XXHASH_LIBRARY}" "" "")

tuff_find_shader_tools()
if(TUFF_GLSLANG)
  execute_process(COMMAND ${TUFF_GLSLANG} --version OUTPUT_VARIABLE lines)
  string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" glslang_version "${lines}")
endif()
tuff_need("the program glslang" "${TUFF_GLSLANG}" "${glslang_version}" 16.3) # older ones cannot #include <tuff.glsl>
tuff_need("the program spirv-val" "${TUFF_SPIRV_VAL}" "" "")

if(TUFF_BUILD_RENDERER)
  tuff_need_package(assimp)
  tuff_need_package(draco)
  tuff_need_package(glslang)
  tuff_need_package(libdeflate)
  tuff_need_package(meshoptimizer 1.0)
  tuff_need_package(OpenEXR 3.4) # older ones decode float DWA and B44 wrongly
  find_package(PkgConfig QUIET)
  tuff_need(pkg-config "${PKG_CONFIG_FOUND}" "" "")
  foreach(module jansson libjpeg libpng libwebp)
    pkg_check_modules(tuff_${module} QUIET ${module})
    tuff_need(${module} "${tuff_${module}_FOUND}" "" "")
  endforeach()
  find_path(TUFF_GLFW_INCLUDE_DIR GLFW/glfw3.h)
  if(TUFF_GLFW_INCLUDE_DIR)
    file(STRINGS ${TUFF_GLFW_INCLUDE_DIR}/GLFW/glfw3.h lines REGEX "^#define GLFW_VERSION_M")
    string(REGEX REPLACE "^[^0-9]*([0-9]+)[^0-9]*" "\\1." glfw_version "${lines}")
  endif()
  tuff_need("GLFW's header" "${TUFF_GLFW_INCLUDE_DIR}" "${glfw_version}" 3.4)
endif()

if(TUFF_BUILD_TESTS)
  find_package(cmocka CONFIG QUIET)
  tuff_need("for TUFF_BUILD_TESTS, cmocka" "${cmocka_FOUND}" "${cmocka_VERSION}" 2.0)
endif()

if(tuff_lacking)
  list(JOIN tuff_lacking "\n  " lines)
  message(FATAL_ERROR "Tuff needs these, with their development files:\n  ${lines}\n"
                      "Install them, or name their folder in CMAKE_PREFIX_PATH, and delete the build folder. "
                      "In Tuff's checkout, `make clean && make` fetches them all from conda-forge instead.")
endif()
