// From sample colours to finished pixels: summing, temporal averaging, bloom, tone mapping and encoding.
#ifndef TUFF_RENDER_POST_POST_H
#define TUFF_RENDER_POST_POST_H

#include "render/post/history.h"

typedef struct post_pass {
    scratch sums, blur, bloomed;
} post_pass;

// Whether a pixel follows from its own samples alone.
bool post_is_simple(const tuff_request *request);

// How a request's colour is to be written, to four-channel pixels at `target`.
gpu_output post_describe_output(const tuff_request *request, tuff_address target);

// Adds a batch's samples to its views, and after their last ones writes `to`. `visibility` serves temporal requests.
void post_record(const frame *f, post_pass *pass, history *past, const batch *b, tuff_address colors,
                 tuff_address visibility, gpu_output to);

// Writes the mean of each pixel's colours in every `samples` slices of a batch to `means`.
void post_average(const frame *f, const batch *b, tuff_address colors, uint32_t samples, tuff_address means);

// The same as post_record from bloom on, for colours that are one to a pixel and have their environment.
void post_finish(const frame *f, post_pass *pass, const batch *b, tuff_address colors, gpu_output to);

#endif
