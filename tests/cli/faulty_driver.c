// A driver in front of lavapipe with the fault that TUFF_FAULT names.
// - "pictures": it swaps the red and blue of sRGB textures, and drops the draws of mesh shaders.
// - "loss": it loses the device when the first dispatch is submitted.
// - "threads": it is slow to close, and crashes if a thread that has built a pipeline ends meanwhile or afterwards.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "render/cards/icd.h"

#define WRAPPED(X)                                                                                                     \
    X(GetDeviceProcAddr)                                                                                               \
    X(CreateImageView)                                                                                                 \
    X(CmdDrawMeshTasksIndirectEXT) X(QueueSubmit2) X(CmdDispatch) X(CreateComputePipelines) X(DestroyDevice)
static struct {
    INTERCEPT_MEMBERS(WRAPPED)
} real;

static bool gets_lost, has_thread_state;
static atomic_bool has_dispatched, is_closed;
static pthread_key_t thread_state;

static VkResult CreateImageView(VkDevice device, const VkImageViewCreateInfo *given, const VkAllocationCallbacks *host,
                                VkImageView *made) {
    VkImageViewCreateInfo info = *given;
    if (info.format == VK_FORMAT_R8G8B8A8_SRGB)
        info.components = (VkComponentMapping){.r = VK_COMPONENT_SWIZZLE_B, .b = VK_COMPONENT_SWIZZLE_R};
    return real.CreateImageView(device, &info, host, made);
}

static void CmdDrawMeshTasksIndirectEXT(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, uint32_t count,
                                        uint32_t stride) {
    (void)commands, (void)buffer, (void)offset, (void)count, (void)stride;
}

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    has_dispatched = true;
    real.CmdDispatch(commands, x, y, z);
}

static VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence) {
    return gets_lost && has_dispatched ? VK_ERROR_DEVICE_LOST : real.QueueSubmit2(queue, count, infos, fence);
}

static void free_thread_state(void *state) {
    (void)state;
    if (is_closed) abort();
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *host,
                                       VkPipeline *made) {
    if (has_thread_state) pthread_setspecific(thread_state, device);
    return real.CreateComputePipelines(device, cache, count, infos, host, made);
}

static void DestroyDevice(VkDevice device, const VkAllocationCallbacks *host) {
    is_closed = true;
    if (has_thread_state) tuff_os_sleep_ns(2000000000);
    real.DestroyDevice(device, host);
}

static bool choose_fault(void) {
    const char *fault = getenv("TUFF_FAULT");
    gets_lost = fault && strcmp(fault, "loss") == 0;
    has_thread_state =
        fault && strcmp(fault, "threads") == 0 && pthread_key_create(&thread_state, free_thread_state) == 0;
    return fault != NULL;
}

INTERCEPT_LAVAPIPE(WRAPPED, choose_fault)
