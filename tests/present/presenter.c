#include "presenter.h"

#include <string.h>
#include <tuff/native.h>

#include "support/intercept.h"

fake_presenter presenter;

// clang-format off
#define WRAPPED(X) \
    X(GetDeviceProcAddr) X(GetPhysicalDeviceQueueFamilyProperties) X(CreateDevice) X(GetDeviceQueue) X(QueueWaitIdle) \
    X(GetPhysicalDeviceSurfaceSupportKHR) X(GetPhysicalDeviceSurfaceCapabilitiesKHR) \
    X(GetPhysicalDeviceSurfaceFormatsKHR) X(GetPhysicalDeviceSurfacePresentModesKHR) \
    X(CreateSwapchainKHR) X(AcquireNextImageKHR) X(QueuePresentKHR) X(WaitSemaphores) X(GetSemaphoreCounterValue)
// clang-format on

static struct {
    INTERCEPT_MEMBERS(WRAPPED)
    VkPhysicalDevice adapter;
    VkQueue queue; // which stands behind the family apart
} real;

static uint32_t family_apart;
static bool has_queue_apart;
#define QUEUE_APART ((VkQueue) & family_apart)

static void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice adapter, uint32_t *count,
                                                   VkQueueFamilyProperties *list) {
    real.GetPhysicalDeviceQueueFamilyProperties(adapter, count, list);
    if (!presenter.presents_apart || !list) return;
    family_apart = (*count)++;
    list[family_apart] = (VkQueueFamilyProperties){.queueCount = 1};
}

static VkResult CreateDevice(VkPhysicalDevice adapter, const VkDeviceCreateInfo *given,
                             const VkAllocationCallbacks *host, VkDevice *made) {
    VkDeviceCreateInfo info = *given;
    real.adapter = adapter;
    has_queue_apart = presenter.presents_apart &&
                      info.pQueueCreateInfos[info.queueCreateInfoCount - 1].queueFamilyIndex == family_apart;
    info.queueCreateInfoCount -= has_queue_apart;
    return real.CreateDevice(adapter, &info, host, made);
}

static void GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue) {
    bool is_apart = has_queue_apart && family == family_apart;
    real.GetDeviceQueue(device, is_apart ? 0 : family, index, queue);
    if (!is_apart) return;
    real.queue = *queue;
    *queue = QUEUE_APART;
}

static VkResult QueueWaitIdle(VkQueue queue) {
    return real.QueueWaitIdle(queue == QUEUE_APART ? real.queue : queue);
}

static VkResult GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice adapter, uint32_t family, VkSurfaceKHR surface,
                                                   VkBool32 *presents) {
    VkResult result =
        real.GetPhysicalDeviceSurfaceSupportKHR(adapter, presenter.presents_apart ? 0 : family, surface, presents);
    if (presenter.presents_nowhere || (presenter.presents_apart && family != family_apart)) *presents = VK_FALSE;
    return result;
}

static VkResult GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice adapter, VkSurfaceKHR surface,
                                                        VkSurfaceCapabilitiesKHR *can) {
    if (presenter.query_result) return presenter.query_result;
    VkResult result = real.GetPhysicalDeviceSurfaceCapabilitiesKHR(adapter, surface, can);
    if (presenter.has_size) can->currentExtent = can->minImageExtent = can->maxImageExtent = presenter.size;
    if (presenter.min_images) can->minImageCount = presenter.min_images;
    if (presenter.max_images) can->maxImageCount = presenter.max_images;
    return result;
}

static VkResult GetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice adapter, VkSurfaceKHR surface, uint32_t *count,
                                                   VkSurfaceFormatKHR *formats) {
    VkResult result = real.GetPhysicalDeviceSurfaceFormatsKHR(adapter, surface, count, formats);
    if (!presenter.only_format) return result;
    *count = 1;
    if (formats) formats[0] = (VkSurfaceFormatKHR){presenter.only_format, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR};
    return result;
}

static VkResult GetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice adapter, VkSurfaceKHR surface, uint32_t *count,
                                                        VkPresentModeKHR *modes) {
    if (presenter.modes_result) return presenter.modes_result;
    VkResult result = real.GetPhysicalDeviceSurfacePresentModesKHR(adapter, surface, count, modes);
    if (presenter.modes) *count = 0;
    for (uint32_t mode = 0; mode < 4; mode++) {
        if (!(presenter.modes >> mode & 1)) continue;
        if (modes) modes[*count] = mode;
        ++*count;
    }
    return result;
}

// What the surface only claims is taken out again.
static VkResult CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *given,
                                   const VkAllocationCallbacks *host, VkSwapchainKHR *made) {
    if (presenter.create_result) return presenter.create_result;
    VkSwapchainCreateInfoKHR info = presenter.created = *given;
    VkSurfaceCapabilitiesKHR can;
    real.GetPhysicalDeviceSurfaceCapabilitiesKHR(real.adapter, info.surface, &can);
    if (info.minImageCount < can.minImageCount) info.minImageCount = can.minImageCount;
    if (presenter.modes) info.presentMode = VK_PRESENT_MODE_FIFO_KHR;
    if (presenter.presents_apart) info.imageSharingMode = VK_SHARING_MODE_EXCLUSIVE;
    return real.CreateSwapchainKHR(device, &info, host, made);
}

static VkResult AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore,
                                    VkFence fence, uint32_t *index) {
    if (presenter.acquire_result && presenter.acquire_result != VK_SUBOPTIMAL_KHR) return presenter.acquire_result;
    presenter.acquire_semaphores[presenter.acquires++ % PRESENTER_LOG] = semaphore;
    VkResult result = real.AcquireNextImageKHR(device, swapchain, timeout, semaphore, fence, index);
    return result ? result : presenter.acquire_result;
}

// A present that fails for the window's sake still waits for its semaphore and takes the image.
static VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info) {
    presenter.presents_from_apart += queue == QUEUE_APART;
    presenter.present_semaphores[presenter.presents % PRESENTER_LOG] = info->pWaitSemaphores[0];
    presenter.presented_images[presenter.presents++ % PRESENTER_LOG] = info->pImageIndices[0];
    VkResult result = real.QueuePresentKHR(queue == QUEUE_APART ? real.queue : queue, info);
    return result ? result : presenter.present_result;
}

static VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    if (presenter.timeline_cap && info->pValues[0] > presenter.timeline_cap) return VK_TIMEOUT;
    return real.WaitSemaphores(device, info, timeout);
}

static VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    VkResult result = real.GetSemaphoreCounterValue(device, semaphore, value);
    if (presenter.timeline_cap && *value > presenter.timeline_cap) *value = presenter.timeline_cap;
    return result;
}

INTERCEPT_LOADER(WRAPPED)

tuff_device *presenter_device(fake_presenter lies) {
    test_gpu_need(test_gpu(), TUFF_FEATURE_PRESENT);
    if (!tuff_native_has_extension(test_gpu(), VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME)) {
        print_message("skipped: the driver has no headless surfaces\n");
        skip();
    }
    real.loader = tuff_native_device_of(test_gpu()).get_instance_proc_addr;
    presenter = lies;
    return test_gpu_create(&(tuff_device_desc){.get_instance_proc_addr = get_instance_proc_addr});
}

static uint64_t create_headless_surface(void *user, void *instance) {
    (void)user;
    PFN_vkCreateHeadlessSurfaceEXT create =
        (PFN_vkCreateHeadlessSurfaceEXT)real.loader(instance, "vkCreateHeadlessSurfaceEXT");
    VkHeadlessSurfaceCreateInfoEXT info = {VK_TYPE(HEADLESS_SURFACE_CREATE_INFO_EXT)};
    VkSurfaceKHR surface;
    return create(instance, &info, NULL, &surface) == VK_SUCCESS ? (uint64_t)surface : 0;
}

const tuff_window headless_window = {.create_surface = create_headless_surface};
