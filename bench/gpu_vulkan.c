// The workloads in plain Vulkan, with nothing checked or tracked: the floor for Tuff's cost. It borrows the device,
// memory and images from Tuff through native.h, and has its own pipelines, commands and timelines.
#define VK_NO_PROTOTYPES
#include <string.h>
#include <tuff/native.h>

#include "gpu_peer.h"
#include "green.frag.h"
#include "green.vert.h"
#include "grid.vert.h"
#include "grid_plain.frag.h"
#include "work.comp.h"

// clang-format off
#define FUNCTIONS(X) \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) \
    X(CreateSemaphore) X(DestroySemaphore) X(GetSemaphoreCounterValue) X(WaitSemaphores) X(QueueSubmit2) \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreateDescriptorPool) X(DestroyDescriptorPool) \
    X(AllocateDescriptorSets) X(UpdateDescriptorSets) X(CreatePipelineLayout) X(DestroyPipelineLayout) \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreateComputePipelines) X(CreateGraphicsPipelines) \
    X(DestroyPipeline) X(DeviceWaitIdle) X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdPushConstants) X(CmdDraw) \
    X(CmdDispatch) X(CmdPipelineBarrier2) X(CmdBeginRendering) X(CmdEndRendering) X(CmdCopyBuffer) \
    X(CmdCopyImageToBuffer)
// clang-format on
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define STAGE(name) VK_PIPELINE_STAGE_2_##name##_BIT
#define CHECK(call) TUFF_TRY((call) == VK_SUCCESS ? TUFF_OK : TUFF_FAIL(TUFF_ERROR_SYSTEM, "%s failed", #call))

enum { BUFFERS = 8, PIECES = 4, PUSH_STAGES = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_COMPUTE_BIT };
#define PIECE_SIZE (4 * TUFF_MIB)

typedef struct queue {
    VkQueue handle;
    VkCommandPool pool;
    VkCommandBuffer buffers[BUFFERS];
    VkSemaphore timeline;
    uint64_t sent, seen;
} queue;

static struct {
#define DECLARE(name) PFN_vk##name name;
    FUNCTIONS(DECLARE)
} vk;

static struct {
    gpu_props props;
    VkDevice device;
    queue graphics, transfer;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkShaderModule modules[2];
    VkPipeline pipeline;
    tuff_memory args, window;
    tuff_native_buffer memory, readback, host; // the last is the imported memory, or the window
    tuff_native_texture targets[GPU_RING];
    uint64_t frames[GPU_RING];
    uint32_t copied[GPU_GROUP_WORDS];
    bool spins;
} my;

static tuff_status open_queue(queue *q, tuff_native_queue native) {
    q->handle = native.queue;
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = native.family};
    CHECK(vk.CreateCommandPool(my.device, &pool, NULL, &q->pool));
    CHECK(
        vk.AllocateCommandBuffers(my.device,
                                  &(VkCommandBufferAllocateInfo){TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                                                 .commandPool = q->pool, .commandBufferCount = BUFFERS},
                                  q->buffers));
    VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO), .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    CHECK(vk.CreateSemaphore(my.device, &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type}, NULL,
                             &q->timeline));
    return TUFF_OK;
}

static tuff_status create_layout(const gpu_job *job) {
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, GPU_TEXTURES,
                                            VK_SHADER_STAGE_FRAGMENT_BIT, NULL};
    CHECK(vk.CreateDescriptorSetLayout(my.device,
                                       &(VkDescriptorSetLayoutCreateInfo){TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                                          .bindingCount = 1, .pBindings = &binding},
                                       NULL, &my.set_layout));
    VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                         .pSetLayouts = &my.set_layout, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &(VkPushConstantRange){PUSH_STAGES, 0, 8}};
    CHECK(vk.CreatePipelineLayout(my.device, &layout, NULL, &my.layout));
    if (job->workload != GPU_DRAWS) return TUFF_OK;
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){binding.descriptorType, GPU_TEXTURES}};
    CHECK(vk.CreateDescriptorPool(my.device, &pool, NULL, &my.pool));
    VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = my.pool,
                                       .descriptorSetCount = 1, .pSetLayouts = &my.set_layout};
    CHECK(vk.AllocateDescriptorSets(my.device, &set, &my.set));
    VkDescriptorImageInfo images[GPU_TEXTURES];
    for (size_t i = 0; i < GPU_TEXTURES; i++)
        images[i] = (VkDescriptorImageInfo){
            NULL, tuff_native_texture_of(my.props.device, my.props.textures[i]).sampled_view, VK_IMAGE_LAYOUT_GENERAL};
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = my.set, .descriptorCount = GPU_TEXTURES,
                                  .descriptorType = binding.descriptorType, .pImageInfo = images};
    vk.UpdateDescriptorSets(my.device, 1, &write, 0, NULL);
    return TUFF_OK;
}

static VkPipelineShaderStageCreateInfo stage_of(size_t index, VkShaderStageFlagBits stage, tuff_shader shader) {
    vk.CreateShaderModule(
        my.device,
        &(VkShaderModuleCreateInfo){TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = shader.size, .pCode = shader.code},
        NULL, &my.modules[index]);
    return (VkPipelineShaderStageCreateInfo){TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = stage,
                                             .module = my.modules[index], .pName = "main"};
}

static tuff_status create_pipeline(const gpu_job *job) {
    if (!job->width) {
        VkComputePipelineCreateInfo info = {
            TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = my.layout,
            .stage = stage_of(0, VK_SHADER_STAGE_COMPUTE_BIT, (tuff_shader)TUFF_SHADER(work_comp_spv))};
        CHECK(vk.CreateComputePipelines(my.device, NULL, 1, &info, NULL, &my.pipeline));
        return TUFF_OK;
    }
    const tuff_shader green[] = {TUFF_SHADER(green_vert_spv), TUFF_SHADER(green_frag_spv)},
                      grid[] = {TUFF_SHADER(grid_vert_spv), TUFF_SHADER(grid_plain_frag_spv)};
    const tuff_shader *shaders = job->workload == GPU_DRAWS ? grid : green;
    VkPipelineShaderStageCreateInfo stages[] = {stage_of(0, VK_SHADER_STAGE_VERTEX_BIT, shaders[0]),
                                                stage_of(1, VK_SHADER_STAGE_FRAGMENT_BIT, shaders[1])};
    VkViewport viewport = {0, (float)job->height, (float)job->width, -(float)job->height, 0, 1};
    VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = &(VkPipelineRenderingCreateInfo){TYPE(PIPELINE_RENDERING_CREATE_INFO), .colorAttachmentCount = 1,
                                                  .pColorAttachmentFormats = &my.targets[0].format},
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1,
                                                 .pViewports = &viewport, .scissorCount = 1,
                                                 .pScissors = &(VkRect2D){.extent = {job->width, job->height}}},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
                                                   .pAttachments =
                                                       &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}},
        .layout = my.layout};
    CHECK(vk.CreateGraphicsPipelines(my.device, NULL, 1, &info, NULL, &my.pipeline));
    return TUFF_OK;
}

static tuff_status open_peer(tuff_device *device, const gpu_job *job) {
    memset(&my, 0, sizeof my);
    if (job->threads || job->workload == GPU_ALLOCATIONS || (job->workload == GPU_UPLOAD && job->count > 1))
        return TUFF_ERROR_UNSUPPORTED;
    TUFF_TRY(gpu_props_create(device, job, &my.props));
    my.args = tuff_malloc(device, (job->count + 1) * sizeof(gpu_work_args), TUFF_MEMORY_UPLOAD);
    my.window = tuff_malloc(device, PIECES * PIECE_SIZE, TUFF_MEMORY_READBACK);
    if (!my.args.id || !my.window.id) return tuff_last_status();
    my.memory = tuff_native_buffer_at(device, my.props.memory.gpu);
    my.readback = tuff_native_buffer_at(device, my.props.readback.gpu);
    my.host = tuff_native_buffer_at(device, job->is_imported ? my.props.imported.gpu : my.window.gpu);
    for (size_t i = 0; job->width && i < GPU_RING; i++)
        my.targets[i] = tuff_native_texture_of(device, my.props.targets[i]);
    my.spins = tuff_device_info(device)->kind != TUFF_ADAPTER_CPU;

    tuff_native_device native = tuff_native_device_of(device);
    PFN_vkGetDeviceProcAddr find =
        (PFN_vkGetDeviceProcAddr)native.get_instance_proc_addr(native.instance, "vkGetDeviceProcAddr");
#define LOAD(name) vk.name = (PFN_vk##name)find(native.device, "vk" #name);
    FUNCTIONS(LOAD)
    my.device = native.device;
    TUFF_TRY(open_queue(&my.graphics, native.queues[TUFF_QUEUE_GRAPHICS]));
    TUFF_TRY(open_queue(&my.transfer, native.queues[TUFF_QUEUE_TRANSFER]));
    TUFF_TRY(create_layout(job));
    return create_pipeline(job);
}

static void close_peer(void) {
    if (my.device) {
        vk.DeviceWaitIdle(my.device);
        vk.DestroyPipeline(my.device, my.pipeline, NULL);
        vk.DestroyPipelineLayout(my.device, my.layout, NULL);
        vk.DestroyDescriptorPool(my.device, my.pool, NULL);
        vk.DestroyDescriptorSetLayout(my.device, my.set_layout, NULL);
        for (size_t i = 0; i < 2; i++) {
            vk.DestroyShaderModule(my.device, my.modules[i], NULL);
            vk.DestroyCommandPool(my.device, (i ? my.transfer : my.graphics).pool, NULL);
            vk.DestroySemaphore(my.device, (i ? my.transfer : my.graphics).timeline, NULL);
        }
    }
    tuff_free(my.props.device, my.args);
    tuff_free(my.props.device, my.window);
    gpu_props_destroy(&my.props);
}

static tuff_status wait_for(queue *q, uint64_t value) {
    VkSemaphoreWaitInfo info = {TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 1, .pSemaphores = &q->timeline,
                                .pValues = &value};
    if (!my.spins) CHECK(vk.WaitSemaphores(my.device, &info, UINT64_MAX));
    while (q->seen < value) CHECK(vk.GetSemaphoreCounterValue(my.device, q->timeline, &q->seen));
    return TUFF_OK;
}

// No workload has more than BUFFERS lists in flight. The large ones alternate between two, which stay in the cache.
static VkCommandBuffer begin(queue *q, uint64_t ring) {
    VkCommandBuffer buffer = q->buffers[q->sent % ring];
    vk.BeginCommandBuffer(buffer, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                                              .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT});
    return buffer;
}

static void barrier(VkCommandBuffer buffer, VkPipelineStageFlags2 before, VkPipelineStageFlags2 after) {
    VkMemoryBarrier2 memory = {TYPE(MEMORY_BARRIER_2), .srcStageMask = before,
                               .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT, .dstStageMask = after,
                               .dstAccessMask =
                                   after == STAGE(HOST) ? VK_ACCESS_2_HOST_READ_BIT : VK_ACCESS_2_TRANSFER_READ_BIT};
    vk.CmdPipelineBarrier2(
        buffer, &(VkDependencyInfo){TYPE(DEPENDENCY_INFO), .memoryBarrierCount = 1, .pMemoryBarriers = &memory});
}

static tuff_status submit(queue *q, VkCommandBuffer buffer, const queue *after) {
    CHECK(vk.EndCommandBuffer(buffer));
    VkSemaphoreSubmitInfo signal = {TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = q->timeline, .value = ++q->sent,
                                    .stageMask = STAGE(ALL_COMMANDS)};
    VkSemaphoreSubmitInfo wait = {TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = after ? after->timeline : NULL,
                                  .value = after ? after->sent : 0, .stageMask = STAGE(ALL_COMMANDS)};
    VkSubmitInfo2 info = {TYPE(SUBMIT_INFO_2),
                          .waitSemaphoreInfoCount = after != NULL,
                          .pWaitSemaphoreInfos = &wait,
                          .commandBufferInfoCount = 1,
                          .pCommandBufferInfos =
                              &(VkCommandBufferSubmitInfo){TYPE(COMMAND_BUFFER_SUBMIT_INFO), .commandBuffer = buffer},
                          .signalSemaphoreInfoCount = 1,
                          .pSignalSemaphoreInfos = &signal};
    CHECK(vk.QueueSubmit2(q->handle, 1, &info, NULL));
    return TUFF_OK;
}

static tuff_status finish(queue *q, VkCommandBuffer buffer, VkPipelineStageFlags2 last) {
    barrier(buffer, last, STAGE(HOST));
    TUFF_TRY(submit(q, buffer, NULL));
    return wait_for(q, q->sent);
}

static void push_args(VkCommandBuffer buffer, gpu_work_args args) {
    tuff_address address = my.args.gpu + args.index * sizeof args;
    ((gpu_work_args *)my.args.cpu)[args.index] = args;
    vk.CmdPushConstants(buffer, my.layout, PUSH_STAGES, 0, sizeof address, &address);
}

static void copy(VkCommandBuffer buffer, tuff_native_buffer to, uint64_t to_offset, tuff_native_buffer from,
                 uint64_t from_offset, uint64_t size) {
    vk.CmdCopyBuffer(buffer, from.buffer, to.buffer, 1,
                     &(VkBufferCopy){from.offset + from_offset, to.offset + to_offset, size});
}

static tuff_status dispatches(const gpu_job *job, gpu_round *round) {
    bool is_round_trip = job->workload == GPU_ROUND_TRIP;
    uint64_t start = tuff_os_now_ns();
    VkCommandBuffer buffer = begin(&my.graphics, 2);
    vk.CmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, my.pipeline);
    for (uint32_t i = 0; i < job->count; i++) {
        push_args(buffer, (gpu_work_args){.index = i,
                                          .seed = round->seed,
                                          .address = (is_round_trip ? my.props.readback : my.props.memory).gpu});
        vk.CmdDispatch(buffer, 1, 1, 1);
    }
    if (is_round_trip) {
        TUFF_TRY(finish(&my.graphics, buffer, STAGE(COMPUTE_SHADER)));
        round->words = memcpy(my.copied, my.props.readback.cpu, sizeof my.copied);
        return TUFF_OK;
    }
    barrier(buffer, STAGE(COMPUTE_SHADER), STAGE(COPY));
    TUFF_TRY(submit(&my.graphics, buffer, NULL));
    round->ns = bench_since(start);
    round->words = my.props.readback.cpu;
    copy(buffer = begin(&my.graphics, 2), my.readback, 0, my.memory, 0, my.props.memory.size);
    return finish(&my.graphics, buffer, STAGE(COPY));
}

static void record_pass(const gpu_job *job, VkCommandBuffer buffer, uint32_t slot, uint32_t seed) {
    VkRenderingAttachmentInfo color = {TYPE(RENDERING_ATTACHMENT_INFO), .imageView = my.targets[slot].mip_view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                       .clearValue.color.float32 = {gpu_clear_red(seed), 0, 0, 1}};
    vk.CmdBeginRendering(buffer,
                         &(VkRenderingInfo){TYPE(RENDERING_INFO), .renderArea.extent = {job->width, job->height},
                                            .layerCount = 1, .colorAttachmentCount = 1, .pColorAttachments = &color});
    vk.CmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, my.pipeline);
    if (my.set) vk.CmdBindDescriptorSets(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, my.layout, 0, 1, &my.set, 0, NULL);
    if (!job->count) vk.CmdDraw(buffer, 3, 1, 0, 0);
    for (uint32_t i = 0; i < job->count; i++) {
        push_args(buffer, (gpu_work_args){.index = i, .texture = gpu_texture_of(i), .seed = seed});
        vk.CmdDraw(buffer, 3, 1, 0, 0);
    }
    vk.CmdEndRendering(buffer);
    barrier(buffer, STAGE(COLOR_ATTACHMENT_OUTPUT), STAGE(COPY));
}

static tuff_status frame(const gpu_job *job, gpu_round *round) {
    uint64_t start = tuff_os_now_ns(), words = (uint64_t)job->width * job->height,
             ring = job->is_pipelined ? BUFFERS : 2;
    uint32_t slot = job->is_pipelined ? round->seed % GPU_RING : 0;
    queue *copier = job->is_pipelined ? &my.transfer : &my.graphics;
    VkCommandBuffer buffer = begin(&my.graphics, ring);
    record_pass(job, buffer, slot, round->seed);
    if (job->is_pipelined || job->count) {
        TUFF_TRY(submit(&my.graphics, buffer, NULL));
        if (job->count) round->ns = bench_since(start);
        buffer = begin(copier, ring);
    }
    VkBufferImageCopy region = {my.readback.offset + slot * words * 4,
                                .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {job->width, job->height, 1}};
    vk.CmdCopyImageToBuffer(buffer, my.targets[slot].image, VK_IMAGE_LAYOUT_GENERAL, my.readback.buffer, 1, &region);
    barrier(buffer, STAGE(COPY), STAGE(HOST));
    TUFF_TRY(submit(copier, buffer, job->is_pipelined ? &my.graphics : NULL));
    my.frames[slot] = copier->sent;
    if (job->is_pipelined) {
        slot = (slot + 1) % GPU_RING;
        round->seed -= GPU_RING - 1;
    }
    if (my.frames[slot]) round->words = (const uint32_t *)my.props.readback.cpu + slot * words;
    return wait_for(copier, my.frames[slot]);
}

// Staged copies keep PIECES in flight while the CPU copies the oldest.
static tuff_status transfer(const gpu_job *job) {
    queue *q = &my.transfer;
    bool is_up = job->workload == GPU_UPLOAD;
    uint64_t size = job->is_imported ? job->total_size : PIECE_SIZE, count = job->total_size / size, base = q->sent;
    for (uint64_t i = 0; i < count + PIECES; i++) {
        char *staged = (char *)my.window.cpu + i % PIECES * size;
        if (i >= PIECES) TUFF_TRY(wait_for(q, base + i - PIECES + 1));
        if (i >= PIECES && !is_up && !job->is_imported) memcpy(job->host + (i - PIECES) * size, staged, size);
        if (i >= count) continue;
        if (is_up && !job->is_imported) memcpy(staged, job->host + i * size, size);
        VkCommandBuffer buffer = begin(q, BUFFERS);
        if (is_up)
            copy(buffer, my.memory, i * size, my.host, i % PIECES * size, size);
        else
            copy(buffer, my.host, i % PIECES * size, my.memory, i * size, size);
        barrier(buffer, STAGE(COPY), STAGE(HOST));
        TUFF_TRY(submit(q, buffer, NULL));
    }
    return TUFF_OK;
}

static tuff_status run(const gpu_job *job, gpu_round *round) {
    return job->host ? transfer(job) : job->width ? frame(job, round) : dispatches(job, round);
}

static tuff_status read_all(const gpu_job *job, void *to) {
    return tuff_download(my.props.device, to, my.props.memory.gpu, job->total_size);
}

const gpu_peer gpu_peer_vulkan = {"vulkan", open_peer, run, read_all, close_peer};
