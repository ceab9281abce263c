// For Tuff's programs and tests only: the libraries never change the environment.
#ifndef TUFF_BASE_LAYERS_H
#define TUFF_BASE_LAYERS_H

// Lets Vulkan's loader find the validation layer that came with this program, unless the user has named a folder.
// Only a variable can do that, so call it before any thread starts.
void tuff_offer_layers(void);

#endif
