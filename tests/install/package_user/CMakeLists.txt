# A project that uses an installed Tuff, from C and from C++.
cmake_minimum_required(VERSION 3.25)
project(package_user C CXX)

find_package(tuff 0.1 REQUIRED COMPONENTS gpu glsl io render)

add_executable(cubes ../gpu_user/cubes.c)
target_link_libraries(cubes PRIVATE tuff::gpu)
tuff_add_shaders(cubes ../gpu_user/cubes.comp)

add_executable(distance distance.cpp)
target_link_libraries(distance PRIVATE tuff::io tuff::render)
