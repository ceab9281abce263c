# A project that wants only the GPU layer, and builds it from a git URL.
cmake_minimum_required(VERSION 3.25)
project(gpu_user C)

include(FetchContent)
set(TUFF_BUILD_RENDERER OFF)
FetchContent_Declare(tuff GIT_REPOSITORY ${TUFF_URL} GIT_TAG main)
FetchContent_MakeAvailable(tuff)

add_executable(cubes cubes.c)
target_link_libraries(cubes PRIVATE tuff::gpu)
tuff_add_shaders(cubes cubes.comp)
