// The calls to glslang.
#ifndef TUFF_GLSL_COMPILER_H
#define TUFF_GLSL_COMPILER_H

#include "glsl/sources.h"

typedef struct glsl_job {
    const tuff_glsl_desc *desc;
    tuff_glsl_stage stage;
    glsl_sources sources;
    char *text; // the shader with the caller's defines
} glsl_job;

// The caller frees `*code`.
tuff_status glsl_compile(const glsl_job *job, void **code, uint64_t *size);

// Changes whenever the same text might compile differently.
uint64_t glsl_compiler_version(void);

#endif
