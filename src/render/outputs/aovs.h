// Writing AOVs from a visibility buffer.
#ifndef TUFF_RENDER_OUTPUTS_AOVS_H
#define TUFF_RENDER_OUTPUTS_AOVS_H

#include "render/frame.h"
#include "render/outputs/args.h"
#include "render/outputs/destinations.h"

// A bit for each AOV that the request asks for.
uint32_t aovs_wanted(const tuff_request *request);

// Where a round's AOVs go.
gpu_aov_targets aovs_describe_targets(const frame *f, const output_places *places, const view_round *round);

// The batch has a slice for each view, through its pixels' centres. If it `wipes`, it leaves their fragments zero.
void aovs_record(const frame *f, const batch *b, tuff_address visibility, bool wipes, const output_places *places);

#endif
