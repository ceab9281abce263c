#include "job.h"

#include "base/error.h"

typedef struct job {
    tuff_memory in, out;
    tuff_texture canvas, texel;
    tuff_sampler sampler;
    tuff_pipeline shape;
} job;

#define MAKE(handle, creation) TUFF_TRY(((handle) = (creation)).id ? TUFF_OK : tuff_last_status())

static tuff_status prepare(tuff_device *gpu, job *made) {
    tuff_graphics_desc desc = shape_desc();
    desc.view_mask = 1;
    MAKE(made->in, tuff_malloc(gpu, 4, TUFF_MEMORY_GPU));
    MAKE(made->out, tuff_malloc(gpu, 64, TUFF_MEMORY_READBACK));
    MAKE(made->canvas, tuff_texture_create(gpu, &(tuff_texture_desc){.width = 1, .usage = TUFF_USAGE_TARGET}));
    MAKE(made->texel, tuff_texture_create(gpu, &(tuff_texture_desc){.width = 1, .format = TUFF_FORMAT_R32_UINT}));
    MAKE(made->sampler, tuff_sampler_create(gpu, NULL));
    MAKE(made->shape, tuff_graphics_pipeline_create(gpu, &desc));
    TUFF_TRY(tuff_upload(gpu, made->in.gpu, &(uint32_t){40}, 4).status);
    return tuff_upload_texture(gpu, WHOLE(made->texel), &(uint32_t){9}, 0).status;
}

static tuff_status run(tuff_device *gpu, const job *made) {
    tuff_compute_desc desc = words_desc();
    tuff_pipeline words;
    MAKE(words, tuff_compute_pipeline_create(gpu, &desc));
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_timestamp(cmd, made->out.gpu + 16);
    tuff_cmd_set_pipeline(cmd, words);
    tuff_cmd_dispatch(cmd, tuff_cmd_args(cmd, &(word_args){made->out.gpu, made->in.gpu, 1, 2}, sizeof(word_args)), 1, 1,
                      1);
    tuff_cmd_begin_pass(
        cmd, &(tuff_pass_desc){.name = "job", .colors = {{.texture = made->canvas}}, .view_mask = 1, .in_parts = true});
    tuff_cmd *part = tuff_cmd_begin_part(cmd);
    tuff_cmd_set_pipeline(part, made->shape);
    tuff_cmd_draw(part, add_shape(part, shape_at(0, 0, SIDE, SIDE, 'g')), 6, 1);
    tuff_cmd_end_part(part);
    tuff_cmd_end_pass(cmd);
    tuff_split split = tuff_cmd_begin_split_barrier(cmd, TUFF_STAGE_TARGETS, TUFF_STAGE_TRANSFER);
    tuff_cmd_copy_from_texture(cmd, made->out.gpu + 4, WHOLE(made->texel), 0);
    tuff_cmd_end_split_barrier(cmd, split);
    tuff_cmd_copy_from_texture(cmd, made->out.gpu + 8, WHOLE(made->canvas), 0);
    tuff_status status = test_run(gpu, cmd);
    if (status == TUFF_OK && memcmp(made->out.cpu, (uint32_t[]){42, 9, 0xff00ff00}, 12) != 0)
        status = TUFF_FAIL(TUFF_ERROR_DATA, "the result is wrong");
    tuff_pipeline_destroy(gpu, words);
    return status;
}

tuff_status run_job(tuff_device *gpu) {
    job made = {0};
    tuff_status status = prepare(gpu, &made);
    if (status == TUFF_OK) status = run(gpu, &made);
    tuff_free(gpu, made.in);
    tuff_free(gpu, made.out);
    tuff_texture_destroy(gpu, made.canvas);
    tuff_texture_destroy(gpu, made.texel);
    tuff_sampler_destroy(gpu, made.sampler);
    tuff_pipeline_destroy(gpu, made.shape);
    return status;
}

int failure_stride(void) {
    return tuff_device_info(test_gpu())->kind == TUFF_ADAPTER_CPU ? 1 : 5;
}
