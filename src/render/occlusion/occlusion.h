// Screen-space ambient occlusion.
#ifndef TUFF_RENDER_OCCLUSION_H
#define TUFF_RENDER_OCCLUSION_H

#include "render/frame.h"

bool occlusion_is_wanted(const frame *f);

// Works from each view's first sample. The result serves the views' later rounds too.
tuff_address occlusion_record(frame *f, const batch *b, tuff_address visibility);

#endif
