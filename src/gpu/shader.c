// Checks a shader against the device, and gathers the slots of a pipeline's shaders into a layout.
#include <stdlib.h>
#include <string.h>

#include "gpu/device.h"

// SPIR-V's capabilities by number. A range with no features is one that every device has or that Tuff enables where
// it can; otherwise one of the features must be on.
static const struct {
    uint32_t first, last;
    tuff_features features;
} capabilities[] = {
    {2, 2, TUFF_FEATURE_GEOMETRY_SHADERS},
    {3, 3, TUFF_FEATURE_TESSELLATION},
    {9, 9, TUFF_FEATURE_FLOAT16},
    {10, 10, TUFF_FEATURE_FLOAT64},
    {12, 12, TUFF_FEATURE_ATOMICS_64 | TUFF_FEATURE_SHARED_ATOMICS_64},
    {22, 22, TUFF_FEATURE_INT16},
    {35, 35, TUFF_FEATURE_SAMPLE_SHADING},
    {39, 39, TUFF_FEATURE_INT8},
    {40, 40, TUFF_FEATURE_TARGET_READS},
    {52, 52, TUFF_FEATURE_SAMPLE_SHADING},
    {57, 57, TUFF_FEATURE_VIEWPORT_ARRAYS},
    {63, 63, TUFF_FEATURE_SUBGROUP_ARITHMETIC},
    {70, 70, TUFF_FEATURE_VIEWPORT_ARRAYS},
    {4433, 4433, TUFF_FEATURE_INT16 | TUFF_FEATURE_FLOAT16},
    {4448, 4448, TUFF_FEATURE_INT8},
    {4472, 4472, TUFF_FEATURE_RAY_QUERIES},
    {4478, 4479, TUFF_FEATURE_RAY_TRACING},
    {5254, 5254, TUFF_FEATURE_VIEWPORT_ARRAYS},
    {5283, 5283, TUFF_FEATURE_MESH_SHADERS},
    {5288, 5288, TUFF_FEATURE_COMPUTE_DERIVATIVES},
    {5350, 5350, TUFF_FEATURE_COMPUTE_DERIVATIVES},
    {0, 71, 0},      // the rest of SPIR-V 1.6's own
    {4427, 4427, 0}, // draw parameters
    {4434, 4442, 0}, // more 16-bit storage, multiview, variable pointers
    {4449, 4450, 0}, // more 8-bit storage
    {4464, 4468, 0}, // float controls
    {5301, 5312, 0}, // descriptor indexing
    {5345, 5347, 0}, // the memory model, and pointers
    {5379, 5379, 0}, // demotion to a helper
    {6016, 6019, 0}, // dot products
};

static tuff_status check_capability(const tuff_device *device, uint32_t capability) {
    for (size_t i = 0; i < TUFF_COUNT(capabilities); i++) {
        tuff_features any = capabilities[i].features;
        if (capability < capabilities[i].first || capability > capabilities[i].last) continue;
        return any & device->adapter.info.features ? TUFF_OK : gpu_require(device, any);
    }
    if (device->has_plugins) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED,
                     "it needs SPIR-V capability %u, from an extension that Tuff does not enable", capability);
}

static tuff_status check_float_rules(const tuff_device *device, tuff_float_rules rules) {
    tuff_float_rules missing = rules & ~device->adapter.info.limits.float_rules;
    if (!missing) return TUFF_OK;
    if (rules >= 2 * TUFF_KEEP_DENORMALS_64) return TUFF_FAIL(TUFF_ERROR_USAGE, "float_rules has unknown bits");
    tuff_error_set(TUFF_ERROR_UNSUPPORTED, "this device cannot keep");
    for (uint32_t bit = 0; missing >> bit; bit++)
        if (missing >> bit & 1)
            tuff_error_set(TUFF_ERROR_UNSUPPORTED, "%s %u-bit %s;", tuff_last_error(), 16u << bit % 3,
                           bit < 3 ? "signed zeros, infinities and NaNs" : "denormals");
    return TUFF_FAIL(TUFF_ERROR_UNSUPPORTED, "%s see limits.float_rules", tuff_last_error());
}

// Some GPUs, such as AMD's, have one switch for the denormals of several widths, and a shader must ask for all or none.
static tuff_float_rules with_tied_denormals(const tuff_device *device, tuff_float_rules rules) {
    VkShaderFloatControlsIndependence independence = device->adapter.v12.denormBehaviorIndependence;
    tuff_float_rules tied = TUFF_KEEP_DENORMALS_16 | TUFF_KEEP_DENORMALS_64;
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE) tied |= TUFF_KEEP_DENORMALS_32;
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL || !(rules & tied)) return rules;
    return rules | (tied & device->adapter.info.limits.float_rules);
}

static tuff_status check_group_size(const gpu_adapter *adapter, const uint32_t size[3], gpu_shader *shader) {
    const uint32_t *most = adapter->properties.limits.maxComputeWorkGroupSize;
    uint32_t total = adapter->properties.limits.maxComputeWorkGroupInvocations;
    if (shader->stage == VK_SHADER_STAGE_MESH_BIT_EXT) {
        most = adapter->mesh.maxMeshWorkGroupSize;
        total = adapter->mesh.maxMeshWorkGroupInvocations;
    } else if (shader->stage == VK_SHADER_STAGE_TASK_BIT_EXT) {
        most = adapter->mesh.maxTaskWorkGroupSize;
        total = adapter->mesh.maxTaskWorkGroupInvocations;
    }
    shader->invocations = tuff_size_mul((uint64_t)size[0] * size[1], size[2]);
    if (size[0] <= most[0] && size[1] <= most[1] && size[2] <= most[2] && shader->invocations <= total) return TUFF_OK;
    return TUFF_FAIL(TUFF_ERROR_LIMIT, "its workgroup of %ux%ux%u is beyond this device's %ux%ux%u, or its %u in all",
                     size[0], size[1], size[2], most[0], most[1], most[2], total);
}

static bool is_part_of_combined(VkDescriptorType type) {
    return type <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

static tuff_status merge_binding(gpu_interface *interface, gpu_binding binding) {
    gpu_binding *at = interface->bindings, *end = at + interface->binding_count;
    while (at < end && (at->set < binding.set || (at->set == binding.set && at->binding < binding.binding))) at++;
    if (at == end || at->set != binding.set || at->binding != binding.binding) {
        if (interface->binding_count == GPU_MAX_BINDINGS)
            return TUFF_FAIL(TUFF_ERROR_LIMIT, "a pipeline can have %d numbered slots", GPU_MAX_BINDINGS);
        memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
        *at = binding;
        interface->binding_count++;
        return TUFF_OK;
    }
    at->count = TUFF_MAX(at->count, binding.count);
    if (at->type == binding.type) return TUFF_OK;
    if (!is_part_of_combined(at->type) || !is_part_of_combined(binding.type))
        return TUFF_FAIL(TUFF_ERROR_DATA, "set %u, binding %u is declared as two kinds of slot", at->set, at->binding);
    if (at->type == VK_DESCRIPTOR_TYPE_SAMPLER) {
        at->view_type = binding.view_type;
        at->is_multisampled = binding.is_multisampled;
    }
    at->type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return TUFF_OK;
}

static tuff_status load(const tuff_device *device, const tuff_shader *source, tuff_float_rules rules,
                        gpu_shader *shader, gpu_interface *interface) {
    if (!source->code) return TUFF_FAIL(TUFF_ERROR_USAGE, "it is missing");
    shader->size = source->size;
    shader->code = malloc(source->size ? source->size : 1);
    shader->entry = strdup(source->entry ? source->entry : "main");
    if (!shader->code || !shader->entry) return TUFF_FAIL_MEMORY("its code");
    memcpy(shader->code, source->code, source->size);

    gpu_reflection reflection;
    TUFF_TRY(gpu_spirv_check(shader->code, shader->size));
    TUFF_TRY(gpu_spirv_reflect(shader->code, shader->size, shader->stage, shader->entry, &reflection));
    for (uint32_t i = 0; i < reflection.capability_count; i++)
        TUFF_TRY(check_capability(device, reflection.capabilities[i]));
    TUFF_TRY(gpu_require(device, reflection.features));
    TUFF_TRY(check_float_rules(device, rules | reflection.float_rules));
    TUFF_TRY(check_group_size(&device->adapter, reflection.group_size, shader));
    TUFF_TRY(gpu_spirv_add_float_rules(&shader->code, &shader->size, &reflection, with_tied_denormals(device, rules)));
    for (uint32_t i = 0; i < reflection.binding_count; i++) TUFF_TRY(merge_binding(interface, reflection.bindings[i]));
    interface->uses_heap |= reflection.uses_heap;
    if (reflection.uses_push_constants) interface->push_stages |= shader->stage;
    shader->constant_count = reflection.constant_count;
    shader->key = gpu_key_add_text(gpu_key_add((gpu_key){shader->stage, 0}, shader->code, shader->size), shader->entry);
    return TUFF_OK;
}

tuff_status gpu_shader_load(const tuff_device *device, const tuff_shader *source, VkShaderStageFlagBits stage,
                            tuff_float_rules rules, gpu_shader *shader, gpu_interface *interface) {
    static const char *const names[] = {"vertex",
                                        "tessellation control",
                                        "tessellation evaluation",
                                        "geometry",
                                        "fragment",
                                        "compute",
                                        "task",
                                        "mesh",
                                        "ray generation",
                                        "any-hit",
                                        "closest-hit",
                                        "miss",
                                        "intersection",
                                        "callable"};
    shader->stage = stage;
    tuff_status status = load(device, source, rules, shader, interface);
    if (status == TUFF_OK) return TUFF_OK;
    return TUFF_FAIL(status, "the %s shader: %s", names[__builtin_ctz(stage)], tuff_last_error());
}

void gpu_shader_free(gpu_shader *shader) {
    free(shader->code);
    free(shader->entry);
}

static void destroy_layout(tuff_device *device, gpu_layout *layout) {
    device->vk.DestroyPipelineLayout(device->handle, layout->handle, NULL);
    for (size_t set = 0; set < GPU_SET_COUNT; set++)
        if (set != GPU_HEAP_SET) device->vk.DestroyDescriptorSetLayout(device->handle, layout->sets[set], NULL);
    free(layout);
}

static tuff_status create_set_layout(tuff_device *device, gpu_layout *layout, uint32_t set) {
    VkDescriptorSetLayoutBinding bindings[GPU_MAX_BINDINGS];
    VkDescriptorSetLayoutCreateInfo info = {VK_TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .pBindings = bindings};
    for (const gpu_binding *slot = layout->bindings; slot < layout->bindings + layout->binding_count; slot++) {
        if (slot->set != set) continue;
        bool is_target = slot->type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
        bindings[info.bindingCount++] =
            (VkDescriptorSetLayoutBinding){slot->binding, slot->type, slot->count,
                                           is_target ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_ALL, NULL};
        layout->used_sets |= 1u << set;
    }
    return GPU_CREATE(device, CreateDescriptorSetLayout, &info, &layout->sets[set]);
}

// A limit for one stage counts every slot, since every stage sees them. The heap has taken its share of some.
static tuff_status check_slot_counts(const gpu_adapter *adapter, const gpu_layout *layout) {
    const VkPhysicalDeviceLimits *core = &adapter->properties.limits;
    const VkPhysicalDeviceVulkan12Properties *v12 = &adapter->v12;
    const tuff_limits *heap = &adapter->info.limits;
    const struct {
        const char *noun;
        VkDescriptorType type;
        uint32_t most, beside_heap;
    } kinds[] = {
        {"samplers", VK_DESCRIPTOR_TYPE_SAMPLER, core->maxPerStageDescriptorSamplers,
         v12->maxPerStageDescriptorUpdateAfterBindSamplers - heap->samplers},
        {"sampled textures", VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, core->maxPerStageDescriptorSampledImages,
         v12->maxPerStageDescriptorUpdateAfterBindSampledImages - heap->sampled_textures},
        {"storage textures", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, core->maxPerStageDescriptorStorageImages,
         v12->maxPerStageDescriptorUpdateAfterBindStorageImages - heap->storage_textures},
        {"uniform buffers", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, core->maxPerStageDescriptorUniformBuffers, UINT32_MAX},
        {"storage buffers", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, core->maxPerStageDescriptorStorageBuffers, UINT32_MAX},
        {"input attachments", VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, core->maxPerStageDescriptorInputAttachments,
         UINT32_MAX},
    };
    for (size_t i = 0; i < TUFF_COUNT(kinds); i++) {
        uint32_t count = 0, most = TUFF_MIN(kinds[i].most, kinds[i].beside_heap);
        for (const gpu_binding *slot = layout->bindings; slot < layout->bindings + layout->binding_count; slot++) {
            bool is_combined = slot->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
            if (is_combined ? is_part_of_combined(kinds[i].type) : slot->type == kinds[i].type) count += slot->count;
        }
        if (count > most)
            return TUFF_FAIL(TUFF_ERROR_LIMIT, "its slots have %u %s, and this device allows %u", count, kinds[i].noun,
                             most);
    }
    return TUFF_OK;
}

static tuff_status build_layout(tuff_device *device, gpu_layout *layout) {
    uint32_t descriptors = 0;
    for (uint32_t i = 0; i < layout->binding_count; i++) descriptors += layout->bindings[i].count;
    if (descriptors > GPU_MAX_DESCRIPTORS)
        return TUFF_FAIL(TUFF_ERROR_LIMIT, "its slots have %u elements; the limit is %d", descriptors,
                         GPU_MAX_DESCRIPTORS);
    TUFF_TRY(check_slot_counts(&device->adapter, layout));
    layout->sets[GPU_HEAP_SET] = device->heap.layout;
    for (uint32_t set = 0; set < GPU_SET_COUNT; set++)
        if (set != GPU_HEAP_SET) TUFF_TRY(create_set_layout(device, layout, set));
    VkPushConstantRange push = {layout->push_stages, 0, device->adapter.info.limits.push_constant_size};
    VkPipelineLayoutCreateInfo info = {VK_TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = GPU_SET_COUNT,
                                       .pSetLayouts = layout->sets, .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &push};
    TUFF_TRY(GPU_CREATE(device, CreatePipelineLayout, &info, &layout->handle));
    return gpu_map_add(&device->pipelines.layouts, &layout->node);
}

static tuff_status find_layout_locked(tuff_device *device, const gpu_interface *interface, const gpu_layout **found) {
    // Pushing to all stages costs NVIDIA's driver a seventh more for each draw than pushing to these.
    const VkShaderStageFlags usual =
        VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;
    VkShaderStageFlags push_stages = interface->push_stages & ~usual ? VK_SHADER_STAGE_ALL : usual;
    gpu_key key =
        gpu_key_add((gpu_key){push_stages, 0}, interface->bindings, interface->binding_count * sizeof(gpu_binding));
    *found = (const gpu_layout *)gpu_map_find(&device->pipelines.layouts, key);
    if (*found) return TUFF_OK;
    gpu_layout *layout = calloc(1, sizeof *layout);
    if (!layout) return TUFF_FAIL_MEMORY("a layout");
    layout->node.key = key;
    layout->push_stages = push_stages;
    layout->binding_count = interface->binding_count;
    memcpy(layout->bindings, interface->bindings, sizeof layout->bindings);
    tuff_status status = build_layout(device, layout);
    if (status == TUFF_OK)
        *found = layout;
    else
        destroy_layout(device, layout);
    return status;
}

tuff_status gpu_layout_find(tuff_device *device, const gpu_interface *interface, const gpu_layout **layout) {
    tuff_mutex_lock(&device->pipelines.lock);
    tuff_status status = find_layout_locked(device, interface, layout);
    tuff_mutex_unlock(&device->pipelines.lock);
    return status;
}

void gpu_layouts_destroy_all(tuff_device *device) {
    for (gpu_node *node = gpu_map_dissolve(&device->pipelines.layouts), *next; node; node = next) {
        next = node->next;
        destroy_layout(device, (gpu_layout *)node);
    }
}
