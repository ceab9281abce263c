// From traced samples to colours: gathering them with their guides, accumulating over time, and denoising.
#ifndef TUFF_RENDER_DENOISE_H
#define TUFF_RENDER_DENOISE_H

#include "render/frame.h"
#include "render/shared/tracing.h"

// False if the samples are simply to be averaged.
bool denoise_needs_guides(const frame *f);

// Planes that follow each other in memory.
gpu_planes denoise_planes(tuff_address start, uint64_t plane_size);

// Adds a round's samples to its views, and after their last round writes the frame's colour output.
void denoise_record(frame *f, const batch *b, gpu_planes samples);

#endif
