# The thread's last error must exist once in a process, so it is a shared library. The rest is linked into each user.
tuff_add_library(tuff_status SOURCES error.c)

find_package(Threads REQUIRED)
add_library(tuff_base STATIC array.c layers.c os.c parallel.c)
tuff_configure_target(tuff_base)
target_include_directories(tuff_base PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tuff_base PUBLIC tuff_status Threads::Threads ${CMAKE_DL_LIBS} m)
set_source_files_properties(os.c PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
