// Preloaded in place of the Vulkan loader that TUFF_REAL_LOADER names. Whoever submits next after a file named "lose"
// appears takes the file, and is told that the device is lost. The GPU itself comes to no harm.
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include <tuff/gpu.h>
#include <vulkan/vulkan_core.h>

#include "support/intercept.h"

#define WRAPPED(X) X(GetDeviceProcAddr) X(QueueSubmit2)
static struct {
    INTERCEPT_MEMBERS(WRAPPED)
} real;

static VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence) {
    return unlink("lose") == 0 ? VK_ERROR_DEVICE_LOST : real.QueueSubmit2(queue, count, infos, fence);
}

INTERCEPT_LOADER(WRAPPED)

__attribute__((visibility("default"))) PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    // NOLINTBEGIN(clang-analyzer-optin.taint.GenericTaint): the test sets the variable
    if (!real.loader)
        *(void **)&real.loader = dlsym(dlopen(getenv("TUFF_REAL_LOADER"), RTLD_NOW), "vkGetInstanceProcAddr");
    // NOLINTEND(clang-analyzer-optin.taint.GenericTaint)
    return get_instance_proc_addr(instance, name);
}
