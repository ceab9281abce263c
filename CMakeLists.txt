cmake_minimum_required(VERSION 3.25)
project(tuff VERSION 0.1.0 LANGUAGES C CXX)

option(TUFF_BUILD_RENDERER "Build the renderer, the file readers and the tuff program" ON)
option(TUFF_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TUFF_WERROR "Treat warnings as errors" OFF)

include(cmake/TuffInstall.cmake)
include(cmake/TuffTargets.cmake)
include(cmake/TuffShaders.cmake)
include(cmake/TuffDependencies.cmake)

set(folders src/base src/gpu)
if(TUFF_BUILD_RENDERER)
  list(APPEND folders src/glsl src/scene src/io src/render src/cli)
endif()
if(TUFF_BUILD_TESTS)
  enable_testing()
  list(APPEND folders tools/programs tests/support tests/base tests/headers tests/gpu tests/rays examples
                      tests/present tests/copying_driver)
  if(TUFF_BUILD_RENDERER)
    list(APPEND folders tools/models tests/glsl tests/scene tests/io tests/render tests/cli tests/docs tests/install bench)
  endif()
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
tuff_install_package()

# Programs offer Vulkan's loader the layers in ../share, so that they find this one in the build and in a bundle alike.
find_file(TUFF_VALIDATION_LAYER VkLayer_khronos_validation.json PATH_SUFFIXES share/vulkan/explicit_layer.d)
if(TUFF_VALIDATION_LAYER)
  file(COPY ${TUFF_VALIDATION_LAYER} DESTINATION ${PROJECT_BINARY_DIR}/share/vulkan/explicit_layer.d)
endif()
