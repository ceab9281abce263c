// The workloads through SDL3's GPU API, on Vulkan. The library is opened at run time, so the peer is simply left out
// where SDL is missing or cannot reach the same adapter.
#include <stdlib.h>
#include <string.h>

#include "gpu_peer.h"

#if __has_include(<SDL3/SDL.h>)
#include <SDL3/SDL.h>

#include "green.frag.h"
#include "green.vert.h"
#include "grid_sdl.frag.h"
#include "grid_sdl.vert.h"
#include "work_sdl.comp.h"

// clang-format off
#define FUNCTIONS(X) \
    X(SetHint) X(Init) X(Quit) X(GetError) X(CreateGPUDevice) X(DestroyGPUDevice) X(GetGPUDeviceProperties) \
    X(GetStringProperty) X(CreateGPUBuffer) X(ReleaseGPUBuffer) X(CreateGPUTransferBuffer) X(ReleaseGPUTransferBuffer) \
    X(MapGPUTransferBuffer) X(CreateGPUTexture) X(ReleaseGPUTexture) X(CreateGPUSampler) X(ReleaseGPUSampler) \
    X(CreateGPUShader) X(ReleaseGPUShader) X(CreateGPUComputePipeline) X(ReleaseGPUComputePipeline) \
    X(CreateGPUGraphicsPipeline) X(ReleaseGPUGraphicsPipeline) X(AcquireGPUCommandBuffer) X(SubmitGPUCommandBuffer) \
    X(SubmitGPUCommandBufferAndAcquireFence) X(QueryGPUFence) X(WaitForGPUFences) X(ReleaseGPUFence) X(WaitForGPUIdle) \
    X(BeginGPUCopyPass) X(EndGPUCopyPass) X(UploadToGPUBuffer) X(UploadToGPUTexture) X(DownloadFromGPUBuffer) \
    X(DownloadFromGPUTexture) X(BeginGPUComputePass) X(EndGPUComputePass) X(BindGPUComputePipeline) \
    X(PushGPUComputeUniformData) X(DispatchGPUCompute) X(BeginGPURenderPass) X(EndGPURenderPass) \
    X(BindGPUGraphicsPipeline) X(PushGPUVertexUniformData) X(BindGPUFragmentSamplers) X(DrawGPUPrimitives)
// clang-format on
#define CHECK(made) TUFF_TRY((made) ? TUFF_OK : TUFF_FAIL(TUFF_ERROR_SYSTEM, "%s", sdl.GetError()))

// SDL takes a descriptor set for each bind, and is quicker, and on lavapipe only works, with fewer in one list.
enum { DRAWS_PER_LIST = 10000, PIECES_PER_LIST = 1024 };
#define CHUNK_SIZE (16 * TUFF_MIB)

static struct {
#define DECLARE(name) __typeof__(SDL_##name) *name; // NOLINT(bugprone-macro-parentheses): it is a declaration
    FUNCTIONS(DECLARE)
} sdl;

static struct {
    SDL_GPUDevice *device;
    SDL_GPUComputePipeline *compute;
    SDL_GPUGraphicsPipeline *graphics;
    SDL_GPUBuffer *memory, **buffers;
    SDL_GPUTransferBuffer *up, *down;
    char *up_bytes, *down_bytes;
    SDL_GPUTexture *target;
    SDL_GPUSampler *sampler;
    SDL_GPUTextureSamplerBinding textures[GPU_TEXTURES];
    uint32_t copied[GPU_GROUP_WORDS];
    bool spins;
} my;

static tuff_status open_device(const tuff_adapter_info *adapter) {
    void *library = tuff_os_library_open("libSDL3.so.0");
#define LOAD(name)                                                                                                     \
    sdl.name = library ? (__typeof__(sdl.name))tuff_os_library_function(library, "SDL_" #name) : NULL;                 \
    if (!sdl.name) return TUFF_ERROR_UNSUPPORTED;
    FUNCTIONS(LOAD)
    sdl.SetHint(SDL_HINT_VIDEO_DRIVER, "offscreen");
    sdl.SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (sdl.Init(SDL_INIT_VIDEO)) my.device = sdl.CreateGPUDevice(SDL_GPU_SHADERFORMAT_SPIRV, false, "vulkan");
    const char *name =
        my.device ? sdl.GetStringProperty(sdl.GetGPUDeviceProperties(my.device), "SDL.gpu.device.name", "") : "";
    return strcmp(name, adapter->name) == 0 ? TUFF_OK : TUFF_ERROR_UNSUPPORTED;
}

static tuff_status wait_for(SDL_GPUFence *fence) {
    CHECK(fence);
    if (!my.spins) CHECK(sdl.WaitForGPUFences(my.device, true, &fence, 1));
    while (my.spins && !sdl.QueryGPUFence(my.device, fence)) {
    }
    sdl.ReleaseGPUFence(my.device, fence);
    return TUFF_OK;
}

static SDL_GPUTexture *create_texture(uint32_t width, uint32_t height, SDL_GPUTextureUsageFlags usage) {
    return sdl.CreateGPUTexture(my.device, &(SDL_GPUTextureCreateInfo){.format = SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM,
                                                                       .usage = usage,
                                                                       .width = width,
                                                                       .height = height,
                                                                       .layer_count_or_depth = 1,
                                                                       .num_levels = 1});
}

static SDL_GPUBuffer *create_buffer(uint64_t size) {
    return sdl.CreateGPUBuffer(my.device, &(SDL_GPUBufferCreateInfo){.usage = SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_WRITE,
                                                                     .size = (uint32_t)size});
}

static tuff_status create_textures(void) {
    CHECK(my.sampler = sdl.CreateGPUSampler(my.device, &(SDL_GPUSamplerCreateInfo){0}));
    SDL_GPUCommandBuffer *cmd = sdl.AcquireGPUCommandBuffer(my.device);
    SDL_GPUCopyPass *pass = sdl.BeginGPUCopyPass(cmd);
    for (uint32_t i = 0; i < GPU_TEXTURES; i++) {
        memcpy(my.up_bytes + i * sizeof i, &i, sizeof i);
        my.textures[i] = (SDL_GPUTextureSamplerBinding){create_texture(1, 1, SDL_GPU_TEXTUREUSAGE_SAMPLER), my.sampler};
        sdl.UploadToGPUTexture(pass, &(SDL_GPUTextureTransferInfo){.transfer_buffer = my.up, .offset = 4 * i},
                               &(SDL_GPUTextureRegion){.texture = my.textures[i].texture, .w = 1, .h = 1, .d = 1},
                               false);
    }
    sdl.EndGPUCopyPass(pass);
    return wait_for(sdl.SubmitGPUCommandBufferAndAcquireFence(cmd));
}

static SDL_GPUShader *create_shader(tuff_shader shader, SDL_GPUShaderStage stage, uint32_t samplers,
                                    uint32_t uniforms) {
    return sdl.CreateGPUShader(my.device, &(SDL_GPUShaderCreateInfo){.code_size = shader.size,
                                                                     .code = shader.code,
                                                                     .entrypoint = "main",
                                                                     .format = SDL_GPU_SHADERFORMAT_SPIRV,
                                                                     .stage = stage,
                                                                     .num_samplers = samplers,
                                                                     .num_uniform_buffers = uniforms});
}

static tuff_status open_graphics(const gpu_job *job) {
    const tuff_shader green[] = {TUFF_SHADER(green_vert_spv), TUFF_SHADER(green_frag_spv)},
                      grid[] = {TUFF_SHADER(grid_sdl_vert_spv), TUFF_SHADER(grid_sdl_frag_spv)};
    bool is_grid = job->workload == GPU_DRAWS;
    SDL_GPUGraphicsPipelineCreateInfo info = {
        .vertex_shader = create_shader(is_grid ? grid[0] : green[0], SDL_GPU_SHADERSTAGE_VERTEX, 0, is_grid),
        .fragment_shader = create_shader(is_grid ? grid[1] : green[1], SDL_GPU_SHADERSTAGE_FRAGMENT, is_grid, 0),
        .rasterizer_state.enable_depth_clip = true,
        .target_info = {.color_target_descriptions =
                            &(SDL_GPUColorTargetDescription){.format = SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM},
                        .num_color_targets = 1}};
    CHECK(info.vertex_shader && info.fragment_shader);
    my.graphics = sdl.CreateGPUGraphicsPipeline(my.device, &info);
    sdl.ReleaseGPUShader(my.device, info.vertex_shader);
    sdl.ReleaseGPUShader(my.device, info.fragment_shader);
    my.target = create_texture(job->width, job->height, SDL_GPU_TEXTUREUSAGE_COLOR_TARGET);
    CHECK(my.graphics && my.target);
    return is_grid ? create_textures() : TUFF_OK;
}

// Each list copies while the CPU stages the next.
static tuff_status upload(const gpu_job *job) {
    uint64_t size = TUFF_MIN(job->piece_size, CHUNK_SIZE), total = job->count * job->piece_size,
             per_list = job->count > 1 ? PIECES_PER_LIST * size : size;
    for (uint64_t first = 0; first < total; first += per_list) {
        uint64_t end = TUFF_MIN(first + per_list, total);
        memcpy(my.up_bytes + first, job->host + first, end - first);
        SDL_GPUCommandBuffer *cmd = sdl.AcquireGPUCommandBuffer(my.device);
        SDL_GPUCopyPass *pass = sdl.BeginGPUCopyPass(cmd);
        for (uint64_t at = first; at < end; at += size) {
            uint64_t place = job->numbers[at / job->piece_size] * job->piece_size + at % job->piece_size;
            sdl.UploadToGPUBuffer(pass, &(SDL_GPUTransferBufferLocation){my.up, (uint32_t)at},
                                  &(SDL_GPUBufferRegion){my.memory, (uint32_t)place, (uint32_t)size}, false);
        }
        sdl.EndGPUCopyPass(pass);
        if (end == total) return wait_for(sdl.SubmitGPUCommandBufferAndAcquireFence(cmd));
        CHECK(sdl.SubmitGPUCommandBuffer(cmd));
    }
    return TUFF_OK;
}

static tuff_status open_peer(tuff_device *device, const gpu_job *job) {
    memset(&my, 0, sizeof my);
    if (job->threads || job->is_imported) return TUFF_ERROR_UNSUPPORTED;
    TUFF_TRY(open_device(tuff_device_info(device)));
    // Spinning answers sooner, but SDL recycles its lists and descriptors in a wait.
    my.spins = tuff_device_info(device)->kind != TUFF_ADAPTER_CPU && job->workload <= GPU_TRIANGLE;
    uint64_t size = job->total_size ? job->total_size
                    : job->width    ? (uint64_t)job->width * job->height * 4
                                    : (uint64_t)job->count * sizeof my.copied;
    my.memory = create_buffer(size);
    my.up = sdl.CreateGPUTransferBuffer(
        my.device,
        &(SDL_GPUTransferBufferCreateInfo){.usage = SDL_GPU_TRANSFERBUFFERUSAGE_UPLOAD, .size = (uint32_t)size});
    my.down = sdl.CreateGPUTransferBuffer(
        my.device,
        &(SDL_GPUTransferBufferCreateInfo){.usage = SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD, .size = (uint32_t)size});
    my.buffers = calloc(job->count + 1, sizeof(SDL_GPUBuffer *));
    CHECK(my.memory && my.up && my.down && my.buffers);
    // On Vulkan SDL keeps its buffers mapped, and unmapping does nothing.
    my.up_bytes = sdl.MapGPUTransferBuffer(my.device, my.up, false);
    my.down_bytes = sdl.MapGPUTransferBuffer(my.device, my.down, false);
    if (job->width) return open_graphics(job);
    if (job->workload == GPU_DOWNLOAD) return upload(job);
    SDL_GPUComputePipelineCreateInfo info = {.code_size = sizeof work_sdl_comp_spv,
                                             .code = (const Uint8 *)work_sdl_comp_spv,
                                             .entrypoint = "main",
                                             .format = SDL_GPU_SHADERFORMAT_SPIRV,
                                             .num_readwrite_storage_buffers = 1,
                                             .num_uniform_buffers = 1,
                                             .threadcount_x = GPU_GROUP_WORDS,
                                             .threadcount_y = 1,
                                             .threadcount_z = 1};
    CHECK(my.compute = sdl.CreateGPUComputePipeline(my.device, &info));
    return TUFF_OK;
}

static void close_peer(void) {
    if (my.device) {
        for (size_t i = 0; i < GPU_TEXTURES; i++) sdl.ReleaseGPUTexture(my.device, my.textures[i].texture);
        sdl.ReleaseGPUTexture(my.device, my.target);
        sdl.ReleaseGPUSampler(my.device, my.sampler);
        sdl.ReleaseGPUBuffer(my.device, my.memory);
        sdl.ReleaseGPUTransferBuffer(my.device, my.up);
        sdl.ReleaseGPUTransferBuffer(my.device, my.down);
        sdl.ReleaseGPUComputePipeline(my.device, my.compute);
        sdl.ReleaseGPUGraphicsPipeline(my.device, my.graphics);
        sdl.DestroyGPUDevice(my.device);
    }
    if (sdl.Quit) sdl.Quit();
    free(my.buffers);
}

static SDL_GPUFence *download(SDL_GPUCommandBuffer *cmd, uint64_t offset, uint64_t size) {
    SDL_GPUCopyPass *pass = sdl.BeginGPUCopyPass(cmd);
    sdl.DownloadFromGPUBuffer(pass, &(SDL_GPUBufferRegion){my.memory, (uint32_t)offset, (uint32_t)size},
                              &(SDL_GPUTransferBufferLocation){my.down, (uint32_t)offset});
    sdl.EndGPUCopyPass(pass);
    return sdl.SubmitGPUCommandBufferAndAcquireFence(cmd);
}

static tuff_status read_all(const gpu_job *job, void *to) {
    uint64_t size = TUFF_MIN(job->total_size, CHUNK_SIZE);
    SDL_GPUFence *fence = download(sdl.AcquireGPUCommandBuffer(my.device), 0, size);
    for (uint64_t at = 0; at < job->total_size; at += size) {
        TUFF_TRY(wait_for(fence));
        if (at + size < job->total_size) fence = download(sdl.AcquireGPUCommandBuffer(my.device), at + size, size);
        memcpy((char *)to + at, my.down_bytes + at, size);
    }
    return TUFF_OK;
}

static tuff_status dispatches(const gpu_job *job, gpu_round *round) {
    uint64_t start = tuff_os_now_ns();
    SDL_GPUCommandBuffer *cmd = sdl.AcquireGPUCommandBuffer(my.device);
    SDL_GPUComputePass *pass =
        sdl.BeginGPUComputePass(cmd, NULL, 0, &(SDL_GPUStorageBufferReadWriteBinding){.buffer = my.memory}, 1);
    sdl.BindGPUComputePipeline(pass, my.compute);
    for (uint32_t i = 0; i < job->count; i++) {
        sdl.PushGPUComputeUniformData(cmd, 0, &(gpu_work_args){.index = i, .seed = round->seed}, sizeof(gpu_work_args));
        sdl.DispatchGPUCompute(pass, 1, 1, 1);
    }
    sdl.EndGPUComputePass(pass);
    SDL_GPUFence *fence = download(cmd, 0, job->count * sizeof my.copied);
    if (job->workload == GPU_DISPATCHES) round->ns = bench_since(start);
    TUFF_TRY(wait_for(fence));
    round->words =
        job->workload == GPU_DISPATCHES ? (void *)my.down_bytes : memcpy(my.copied, my.down_bytes, sizeof my.copied);
    return TUFF_OK;
}

static SDL_GPUCommandBuffer *record_pass(const gpu_job *job, uint32_t first, uint32_t seed) {
    SDL_GPUCommandBuffer *cmd = sdl.AcquireGPUCommandBuffer(my.device);
    SDL_GPUColorTargetInfo target = {.texture = my.target,
                                     .clear_color = {gpu_clear_red(seed), 0, 0, 1},
                                     .load_op = first ? SDL_GPU_LOADOP_LOAD : SDL_GPU_LOADOP_CLEAR};
    SDL_GPURenderPass *pass = sdl.BeginGPURenderPass(cmd, &target, 1, NULL);
    sdl.BindGPUGraphicsPipeline(pass, my.graphics);
    if (!job->count) sdl.DrawGPUPrimitives(pass, 3, 1, 0, 0);
    for (uint32_t i = first; i < TUFF_MIN(job->count, first + DRAWS_PER_LIST); i++) {
        sdl.PushGPUVertexUniformData(cmd, 0, &(gpu_work_args){.index = i, .seed = seed}, sizeof(gpu_work_args));
        sdl.BindGPUFragmentSamplers(pass, 0, &my.textures[gpu_texture_of(i)], 1);
        sdl.DrawGPUPrimitives(pass, 3, 1, 0, 0);
    }
    sdl.EndGPURenderPass(pass);
    return cmd;
}

// SDL has one queue, so a ring of frames would gain nothing.
static tuff_status frame(const gpu_job *job, gpu_round *round) {
    for (uint32_t first = 0; first < job->count; first += DRAWS_PER_LIST) {
        uint64_t start = tuff_os_now_ns();
        SDL_GPUFence *fence = sdl.SubmitGPUCommandBufferAndAcquireFence(record_pass(job, first, round->seed));
        round->ns += bench_since(start);
        TUFF_TRY(wait_for(fence));
    }
    SDL_GPUCommandBuffer *cmd = job->count ? sdl.AcquireGPUCommandBuffer(my.device) : record_pass(job, 0, round->seed);
    SDL_GPUCopyPass *pass = sdl.BeginGPUCopyPass(cmd);
    sdl.DownloadFromGPUTexture(pass,
                               &(SDL_GPUTextureRegion){.texture = my.target, .w = job->width, .h = job->height, .d = 1},
                               &(SDL_GPUTextureTransferInfo){.transfer_buffer = my.down});
    sdl.EndGPUCopyPass(pass);
    round->words = (void *)my.down_bytes;
    return wait_for(sdl.SubmitGPUCommandBufferAndAcquireFence(cmd));
}

// SDL frees released buffers at the next wait.
static tuff_status allocations(const gpu_job *job) {
    for (uint32_t i = 0; i < job->count; i++) CHECK(my.buffers[i] = create_buffer(job->numbers[i]));
    for (uint32_t i = 0; i < job->count; i++) sdl.ReleaseGPUBuffer(my.device, my.buffers[job->order[i]]);
    CHECK(sdl.WaitForGPUIdle(my.device));
    return TUFF_OK;
}

static tuff_status run(const gpu_job *job, gpu_round *round) {
    switch (job->workload) {
    case GPU_ALLOCATIONS: return allocations(job);
    case GPU_UPLOAD: return upload(job);
    case GPU_DOWNLOAD: return read_all(job, job->host);
    default: return job->width ? frame(job, round) : dispatches(job, round);
    }
}

const gpu_peer gpu_peer_sdl = {"sdl3", open_peer, run, read_all, close_peer};

#else

static tuff_status open_peer(tuff_device *device, const gpu_job *job) {
    (void)device, (void)job;
    return TUFF_ERROR_UNSUPPORTED;
}

static void close_peer(void) {}

const gpu_peer gpu_peer_sdl = {.label = "sdl3", .open = open_peer, .close = close_peer};

#endif
