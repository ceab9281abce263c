// Forward mode's opaque pass: the classic vertex and fragment pipeline.
#ifndef TUFF_RENDER_FORWARD_H
#define TUFF_RENDER_FORWARD_H

#include "render/frame.h"
#include "render/shade/args.h"

typedef struct forward_pass {
    tuff_texture color, depth;
    uint32_t width, height, samples;
} forward_pass;

void forward_pass_free(tuff_device *device, forward_pass *pass);

// Whether a view's samples come from one multisampled pass. Other counts take a pass a sample.
bool forward_multisamples(const frame *f);

// Fills the colours in `args`, and for layers or a temporal request the depth keys of its visibility buffer.
void forward_record(const frame *f, forward_pass *pass, const batch *b, const gpu_shade_args *args);

#endif
