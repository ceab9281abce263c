name: tuff
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - c-compiler
  - cxx-compiler
  - gcc=15
  - cmake
  - ninja
  - pkg-config
  - patchelf # makes bundles relocatable
  - clang-tools=22
  - clang=22 # clang-tidy needs its headers
  # Vulkan
  - libvulkan-headers
  - libvulkan-loader
  - vulkan-validation-layers
  - mesa-lavapipe>=26.2
  # GPU layer
  - vulkan-memory-allocator
  - xxhash
  - tracy-profiler-client
  # Shaders
  - glslang
  - spirv-tools
  # Geometry
  - meshoptimizer
  - draco
  - jansson
  - assimp
  # Images
  - libpng
  - libjpeg-turbo
  - libwebp-base
  - openexr
  - libdeflate
  - openimagedenoise
  # Windows, tests and the benchmark's peer
  - glfw
  - cmocka
  - sdl3
