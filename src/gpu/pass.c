// Passes, and the parts in which several threads record one.
#include "gpu/cmd.h"

typedef struct attachments {
    VkRenderingAttachmentInfo colors[TUFF_MAX_COLOR_TARGETS], depth;
    uint32_t width, height, layers; // that all of them have
} attachments;

static tuff_status find_target(tuff_cmd *cmd, tuff_texture handle, bool is_depth, attachments *all,
                               const gpu_texture **found) {
    const gpu_texture *texture = *found = gpu_object_find(cmd->device, GPU_TEXTURE, handle.id);
    if (!texture) return TUFF_ERROR_USAGE;
    if (!(texture->desc.usage & TUFF_USAGE_TARGET))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "\"%s\" was created without TUFF_USAGE_TARGET", texture->name);
    if (gpu_format_is_depth(texture->format) != is_depth)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "\"%s\" (%s) cannot be a %s target", texture->name, texture->format->name,
                         is_depth ? "depth" : "colour");
    all->width = TUFF_MIN(all->width, texture->desc.width);
    all->height = TUFF_MIN(all->height, texture->desc.height);
    all->layers = TUFF_MIN(all->layers, texture->desc.layers);
    return TUFF_OK;
}

static tuff_status attach(tuff_cmd *cmd, const gpu_texture *texture, tuff_load load, VkRenderingAttachmentInfo *info) {
    static const VkAttachmentLoadOp loads[] = {VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_LOAD_OP_LOAD,
                                               VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    uint32_t *samples = &cmd->pass.targets.samples;
    if (load > TUFF_LOAD_DISCARD) return TUFF_FAIL(TUFF_ERROR_USAGE, "%d is no way to load a target", load);
    if (*samples && *samples != texture->desc.samples)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "\"%s\" differs from the other targets in samples", texture->name);
    *samples = texture->desc.samples;
    info->imageView = texture->mip_view;
    info->imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    info->loadOp = loads[load];
    return TUFF_OK;
}

static VkClearColorValue clear_color(const gpu_format *format, const float color[4]) {
    VkClearColorValue value;
    for (size_t i = 0; i < 4; i++) {
        double wide = color[i];
        if (format->kind == GPU_FORMAT_UINT)
            value.uint32[i] = wide > 0 ? (uint32_t)TUFF_MIN(wide, UINT32_MAX) : 0;
        else if (format->kind == GPU_FORMAT_SINT)
            value.int32[i] = wide > INT32_MIN ? (int32_t)TUFF_MIN(wide, INT32_MAX) : INT32_MIN;
        else
            value.float32[i] = color[i];
    }
    return value;
}

static tuff_status add_color(tuff_cmd *cmd, uint32_t index, const tuff_color_target *target, attachments *all) {
    VkRenderingAttachmentInfo *info = &all->colors[index];
    *info = (VkRenderingAttachmentInfo){VK_TYPE(RENDERING_ATTACHMENT_INFO)};
    if (!target->texture.id) return TUFF_OK;
    const gpu_texture *texture, *resolve;
    TUFF_TRY(find_target(cmd, target->texture, false, all, &texture));
    TUFF_TRY(attach(cmd, texture, target->load, info));
    info->clearValue.color = clear_color(texture->format, target->clear);
    cmd->pass.colors[index] = texture;
    cmd->pass.targets.colors[index] = texture->format->vulkan;
    cmd->pass.targets.color_count = index + 1;
    if (!target->resolve.id) return TUFF_OK;
    TUFF_TRY(find_target(cmd, target->resolve, false, all, &resolve));
    if (texture->desc.samples == 1 || resolve->desc.samples > 1 || resolve->format != texture->format)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "a resolve takes a multisampled target and a plain one of the same format");
    info->resolveMode =
        gpu_format_is_integer(texture->format) ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT : VK_RESOLVE_MODE_AVERAGE_BIT;
    info->resolveImageView = resolve->mip_view;
    info->resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL;
    return TUFF_OK;
}

static tuff_status add_depth(tuff_cmd *cmd, const tuff_depth_target *target, attachments *all) {
    all->depth = (VkRenderingAttachmentInfo){VK_TYPE(RENDERING_ATTACHMENT_INFO),
                                             .clearValue.depthStencil = {target->clear, target->clear_stencil}};
    if (!target->texture.id) return TUFF_OK;
    if (!(target->clear >= 0 && target->clear <= 1))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "the clear depth must be from 0 to 1");
    const gpu_texture *texture;
    TUFF_TRY(find_target(cmd, target->texture, true, all, &texture));
    cmd->pass.targets.depth = texture->format->vulkan;
    if (texture->format->kind == GPU_FORMAT_STENCIL) cmd->pass.targets.stencil = texture->format->vulkan;
    return attach(cmd, texture, target->load, &all->depth);
}

static tuff_status settle_size(tuff_cmd *cmd, const tuff_pass_desc *desc, attachments *all) {
    gpu_pass *pass = &cmd->pass;
    bool has_targets = pass->targets.samples != 0;
    if (!has_targets && !(desc->width && desc->height))
        return TUFF_FAIL(TUFF_ERROR_USAGE,
                         "a pass with no targets needs a width and a height; check that their creation worked");
    pass->width = desc->width ? desc->width : all->width;
    pass->height = desc->height ? desc->height : all->height;
    if (pass->width > all->width || pass->height > all->height)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "the pass is %ux%u, and can be at most %ux%u", pass->width, pass->height,
                         all->width, all->height);
    if ((uint64_t)desc->view_mask >> TUFF_MIN(all->layers, cmd->device->adapter.info.limits.views))
        return TUFF_FAIL(TUFF_ERROR_USAGE,
                         "the view mask names more layers than the targets have, or the device has views");
    pass->targets.view_mask = desc->view_mask;
    if (!has_targets) all->layers = 1;
    return TUFF_OK;
}

static tuff_status begin_pass(tuff_cmd *cmd, const tuff_pass_desc *desc) {
    if (!desc) return TUFF_FAIL(TUFF_ERROR_USAGE, "the descriptor is NULL");
    if (desc->in_parts) TUFF_TRY(gpu_queries_check_closed(cmd, false));
    const VkPhysicalDeviceLimits *limits = &cmd->device->adapter.properties.limits;
    attachments all = {.width = limits->maxFramebufferWidth,
                       .height = limits->maxFramebufferHeight,
                       .layers = limits->maxFramebufferLayers};
    cmd->pass = (gpu_pass){0};
    for (uint32_t i = 0; i < TUFF_MAX_COLOR_TARGETS; i++) TUFF_TRY(add_color(cmd, i, &desc->colors[i], &all));
    TUFF_TRY(add_depth(cmd, &desc->depth, &all));
    TUFF_TRY(settle_size(cmd, desc, &all));
    const gpu_targets *targets = &cmd->pass.targets;
    VkRenderingInfo info = {VK_TYPE(RENDERING_INFO),
                            .flags = desc->in_parts ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0,
                            .renderArea.extent = {cmd->pass.width, cmd->pass.height},
                            .layerCount = all.layers,
                            .viewMask = targets->view_mask,
                            .colorAttachmentCount = targets->color_count,
                            .pColorAttachments = all.colors,
                            .pDepthAttachment = targets->depth ? &all.depth : NULL,
                            .pStencilAttachment = targets->stencil ? &all.depth : NULL};
    TUFF_TRY(gpu_marker_begin(cmd, desc->name, true));
    cmd->vk->CmdBeginRendering(cmd->buffer, &info);
    cmd->can ^= GPU_OUTSIDE_PASS | GPU_INSIDE_PASS | (desc->in_parts ? GPU_CAN_COMMAND : 0);
    gpu_cmd_reset_draw_state(cmd);
    return TUFF_OK;
}

void tuff_cmd_begin_pass(tuff_cmd *cmd, const tuff_pass_desc *desc) {
    GPU_RECORD(cmd, GPU_OUTSIDE_PASS | GPU_CAN_GRAPHICS, begin_pass(cmd, desc));
}

static tuff_status execute_parts(tuff_cmd *cmd) {
    for (; cmd->executed_parts < cmd->parts.count; cmd->executed_parts++) {
        const tuff_cmd *part = cmd->parts.items[cmd->executed_parts];
        if (part->state != GPU_CMD_ENDED)
            return TUFF_FAIL(TUFF_ERROR_USAGE, "a part is still open; call tuff_cmd_end_part");
        if (part->status != TUFF_OK) return TUFF_FAIL(part->status, "in a part: %s", part->error);
        if (part->queries.count && cmd->kind == GPU_CMD_REUSABLE)
            return TUFF_FAIL(TUFF_ERROR_USAGE, "the parts of a reusable list cannot have queries or timestamps");
        for (size_t i = 0; i < part->queries.count; i++)
            if (!TUFF_ARRAY_PUSH(&cmd->queries, part->queries.items[i])) return TUFF_ERROR_OUT_OF_MEMORY;
        cmd->vk->CmdExecuteCommands(cmd->buffer, 1, &part->buffer);
    }
    gpu_cmd_forget_bindings(cmd);
    return TUFF_OK;
}

static tuff_status end_pass(tuff_cmd *cmd) {
    if (cmd->kind == GPU_CMD_PART)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "a part cannot end the pass; call tuff_cmd_end_part");
    TUFF_TRY(gpu_queries_check_closed(cmd, true));
    if (!(cmd->can & GPU_CAN_COMMAND)) TUFF_TRY(execute_parts(cmd));
    cmd->vk->CmdEndRendering(cmd->buffer);
    cmd->can = (cmd->can & ~(uint32_t)GPU_INSIDE_PASS) | GPU_OUTSIDE_PASS | GPU_CAN_COMMAND;
    TUFF_TRY(gpu_marker_end(cmd, true));
    return gpu_cmd_done(cmd);
}

void tuff_cmd_end_pass(tuff_cmd *cmd) {
    GPU_RECORD(cmd, GPU_INSIDE_PASS, end_pass(cmd));
}

static tuff_status begin_part(tuff_cmd *cmd, tuff_cmd **made) {
    if (cmd->can & GPU_CAN_COMMAND) return TUFF_FAIL(TUFF_ERROR_USAGE, "the pass was not begun with `in_parts`");
    if (!TUFF_ARRAY_RESERVE(&cmd->parts, cmd->parts.count + 1)) return TUFF_ERROR_OUT_OF_MEMORY;
    tuff_cmd *part;
    TUFF_TRY(gpu_cmd_open(cmd->device, cmd->queue, TUFF_QUEUE_GRAPHICS, GPU_CMD_PART, &part));
    cmd->parts.items[cmd->parts.count++] = part;
    part->pass = cmd->pass;
    part->pin.serial = cmd->pin.serial; // its list's pin covers it
    part->skips_pending = cmd->skips_pending;
    gpu_targets *targets = &part->pass.targets;
    if (!targets->samples) targets->samples = 1;
    gpu_cmd_reset_draw_state(part);
    VkCommandBufferInheritanceRenderingInfo rendering = {VK_TYPE(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO),
                                                         .viewMask = targets->view_mask,
                                                         .colorAttachmentCount = targets->color_count,
                                                         .pColorAttachmentFormats = targets->colors,
                                                         .depthAttachmentFormat = targets->depth,
                                                         .stencilAttachmentFormat = targets->stencil,
                                                         .rasterizationSamples =
                                                             (VkSampleCountFlagBits)targets->samples};
    VkCommandBufferInheritanceInfo inheritance = {VK_TYPE(COMMAND_BUFFER_INHERITANCE_INFO), .pNext = &rendering};
    VkCommandBufferBeginInfo begin = {VK_TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                      .flags =
                                          VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT |
                                          (cmd->kind == GPU_CMD_REUSABLE ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
                                                                         : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT),
                                      .pInheritanceInfo = &inheritance};
    TUFF_TRY(gpu_check(cmd->device, cmd->vk->BeginCommandBuffer(part->buffer, &begin), "begin a part"));
    *made = part;
    return TUFF_OK;
}

tuff_cmd *tuff_cmd_begin_part(tuff_cmd *cmd) {
    tuff_cmd *part = NULL;
    GPU_RECORD(cmd, GPU_INSIDE_PASS, begin_part(cmd, &part));
    return part;
}

void tuff_cmd_end_part(tuff_cmd *part) {
    if (!part || part->state != GPU_CMD_RECORDING) return;
    part->call = __func__;
    if (part->kind == GPU_CMD_PART)
        gpu_cmd_finish(part);
    else
        gpu_cmd_fail(part, TUFF_FAIL(TUFF_ERROR_USAGE, "the list is not a part"));
}
