// The wavefront path tracer behind the three traced modes.
#ifndef TUFF_RENDER_TRACE_H
#define TUFF_RENDER_TRACE_H

#include "render/frame.h"
#include "render/shared/tracing.h"

// Traces one path for each sample of the batch, and gives the samples' planes. It may submit on the way.
gpu_planes trace_record(frame *f, batch *b);

#endif
