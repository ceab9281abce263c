// The threads that build pipelines, and waiting for them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/device.h"

void gpu_pipelines_init(gpu_pipelines *pipelines) {
    tuff_mutex_init(&pipelines->lock);
    tuff_mutex_init(&pipelines->save_lock);
    for (size_t i = 0; i < GPU_MAX_WORKERS; i++) tuff_condition_init(&pipelines->workers[i].has_job);
    tuff_condition_init(&pipelines->has_progress);
}

void gpu_pipelines_release(gpu_pipelines *pipelines) {
    tuff_condition_destroy(&pipelines->has_progress);
    for (size_t i = 0; i < GPU_MAX_WORKERS; i++) tuff_condition_destroy(&pipelines->workers[i].has_job);
    tuff_mutex_destroy(&pipelines->save_lock);
    tuff_mutex_destroy(&pipelines->lock);
}

tuff_status gpu_pipelines_start(tuff_device *device, const tuff_device_desc *desc) {
    uint32_t count = desc->pipeline_threads ? desc->pipeline_threads : tuff_os_core_count() - 1;
    device->pipelines.most_workers = TUFF_MAX(TUFF_MIN(count, (uint32_t)GPU_MAX_WORKERS), 1u);
    return gpu_caches_open(device, desc);
}

void gpu_pipelines_stop(tuff_device *device) {
    gpu_pipelines *pipelines = &device->pipelines;
    tuff_mutex_lock(&pipelines->lock);
    pipelines->is_stopping = true;
    for (size_t i = 0; i < GPU_MAX_WORKERS; i++) tuff_condition_wake_all(&pipelines->workers[i].has_job);
    tuff_mutex_unlock(&pipelines->lock);
    for (uint32_t i = 0; i < pipelines->worker_count; i++) tuff_thread_join(&pipelines->workers[i].thread);
    gpu_map_dissolve(&pipelines->pipelines);
}

void gpu_pipelines_shut_down(tuff_device *device) {
    gpu_map_dissolve(&device->pipelines.libraries);
    gpu_layouts_destroy_all(device);
    gpu_caches_close(device);
}

static void dequeue(gpu_pipelines *pipelines, gpu_variant *job) {
    gpu_job_queue *queue = job->queue;
    if (!queue) return;
    *(job->earlier_job ? &job->earlier_job->later_job : &queue->first) = job->later_job;
    *(job->later_job ? &job->later_job->earlier_job : &queue->last) = job->earlier_job;
    job->queue = NULL;
    pipelines->queued_jobs--;
}

// Releases the lock while the driver works. A failed optimisation leaves the linked pipeline in use.
static void run_job(tuff_device *device, gpu_variant *job) {
    gpu_pipelines *pipelines = &device->pipelines;
    gpu_pipeline *pipeline = job->pipeline;
    bool is_first_build = job->queue == &pipelines->to_build;
    dequeue(pipelines, job);
    pipeline->builders++;
    pipelines->running_jobs++;
    pipelines->optimizing_jobs += !is_first_build;
    tuff_mutex_unlock(&pipelines->lock);
    VkPipeline handle = VK_NULL_HANDLE;
    tuff_status status = gpu_device_check(device);
    if (status == TUFF_OK)
        status =
            is_first_build ? gpu_variant_compile(device, job, &handle) : gpu_variant_optimize(device, job, &handle);
    tuff_mutex_lock(&pipelines->lock);
    if (status == TUFF_OK) job->handle = handle;
    if (is_first_build && status != TUFF_OK) snprintf(job->error, sizeof job->error, "%s", tuff_last_error());
    if (is_first_build) job->status = status;
    if (is_first_build && job->linked && !pipeline->is_abandoned) gpu_variant_enqueue(device, job);
    if (--pipeline->builders == 0 && pipeline->is_abandoned) {
        tuff_mutex_unlock(&pipelines->lock);
        gpu_pipeline_free(device, pipeline);
        tuff_mutex_lock(&pipelines->lock);
    }
    pipelines->running_jobs--;
    pipelines->optimizing_jobs -= !is_first_build;
    tuff_condition_wake_all(&pipelines->has_progress);
}

// Half of the workers stay free for pipelines that somebody is waiting for.
static gpu_variant *next_job(const gpu_pipelines *pipelines) {
    if (pipelines->to_build.first) return pipelines->to_build.first;
    return pipelines->optimizing_jobs * 2 < pipelines->most_workers ? pipelines->to_optimize.first : NULL;
}

static void work(void *argument) {
    gpu_worker *self = argument;
    gpu_pipelines *pipelines = &self->device->pipelines;
    tuff_mutex_lock(&pipelines->lock);
    while (!pipelines->is_stopping) {
        gpu_variant *job = next_job(pipelines);
        self->is_asleep = !job;
        if (job)
            run_job(self->device, job);
        else
            tuff_condition_wait(&self->has_job, &pipelines->lock);
    }
    tuff_mutex_unlock(&pipelines->lock);
}

// If no thread can be started, those who wait do the work.
static void call_worker(tuff_device *device) {
    gpu_pipelines *pipelines = &device->pipelines;
    gpu_worker *worker = pipelines->workers, *end = worker + pipelines->worker_count;
    while (worker < end && !worker->is_asleep) worker++;
    if (worker < end) {
        worker->is_asleep = false;
        tuff_condition_wake_all(&worker->has_job);
    } else if (pipelines->worker_count < pipelines->most_workers && !pipelines->is_stopping) {
        worker->device = device;
        pipelines->worker_count += tuff_thread_start(&worker->thread, work, worker) == TUFF_OK;
    }
}

void gpu_variant_enqueue(tuff_device *device, gpu_variant *variant) {
    gpu_pipelines *pipelines = &device->pipelines;
    gpu_job_queue *queue = variant->queue = variant->linked ? &pipelines->to_optimize : &pipelines->to_build;
    variant->earlier_job = queue->last;
    variant->later_job = NULL;
    *(queue->last ? &queue->last->later_job : &queue->first) = variant;
    queue->last = variant;
    pipelines->queued_jobs++;
    if (next_job(pipelines)) call_worker(device);
}

static gpu_variant *variant_for(gpu_pipeline *pipeline, const gpu_blend *blend) {
    if (memcmp(&pipeline->first.blend, blend, sizeof *blend) == 0) return &pipeline->first;
    gpu_variant *variant = pipeline->others;
    while (variant && memcmp(&variant->blend, blend, sizeof *blend) != 0) variant = variant->next;
    return variant;
}

tuff_status gpu_variant_find(tuff_device *device, gpu_pipeline *pipeline, const gpu_blend *blend,
                             gpu_variant **variant) {
    *variant = variant_for(pipeline, blend);
    if (*variant) return TUFF_OK;
    tuff_mutex_lock(&device->pipelines.lock);
    *variant = variant_for(pipeline, blend);
    gpu_variant *added = *variant ? NULL : malloc(sizeof *added);
    if (added) {
        *added = (gpu_variant){.pipeline = pipeline, .next = pipeline->others, .blend = *blend, .status = TUFF_TIMEOUT};
        *variant = pipeline->others = added;
        gpu_variant_enqueue(device, added);
    }
    tuff_mutex_unlock(&device->pipelines.lock);
    return *variant ? TUFF_OK : TUFF_FAIL_MEMORY("a pipeline's variant");
}

tuff_status gpu_variant_wait(tuff_device *device, gpu_variant *variant, uint64_t timeout_ns) {
    gpu_pipelines *pipelines = &device->pipelines;
    if (variant->handle) return TUFF_OK;
    // A poll takes no lock, so that a draw which skips never waits for a thread that was preempted.
    if (timeout_ns) {
        uint64_t deadline = tuff_size_add(tuff_os_now_ns(), timeout_ns);
        tuff_mutex_lock(&pipelines->lock);
        if (variant->queue == &pipelines->to_build && timeout_ns == TUFF_FOREVER) run_job(device, variant);
        while (variant->status == TUFF_TIMEOUT &&
               tuff_condition_wait_until(&pipelines->has_progress, &pipelines->lock, deadline)) {
        }
        tuff_mutex_unlock(&pipelines->lock);
    }
    tuff_status status = variant->status;
    if (status == TUFF_OK || status == TUFF_TIMEOUT) return status;
    return TUFF_FAIL(status, "the pipeline \"%s\" failed: %s", variant->pipeline->name, variant->error);
}

tuff_status tuff_pipeline_wait(tuff_device *device, tuff_pipeline pipeline, uint64_t timeout_ns) {
    GPU_TRY(gpu_device_check(device));
    gpu_pin pin;
    gpu_pin_hold(device, &pin);
    gpu_pipeline *found = gpu_object_find(device, GPU_PIPELINE, pipeline.id);
    tuff_status status = found ? gpu_variant_wait(device, &found->first, timeout_ns) : TUFF_ERROR_USAGE;
    gpu_pin_release(device, &pin);
    if (status == TUFF_TIMEOUT) tuff_error_set(status, "the pipeline is still being built");
    return gpu_blame(__func__, status);
}

void tuff_pipelines_finish(tuff_device *device) {
    if (!device) return;
    gpu_pipelines *pipelines = &device->pipelines;
    tuff_mutex_lock(&pipelines->lock);
    while (pipelines->queued_jobs || pipelines->running_jobs) {
        if (pipelines->queued_jobs)
            run_job(device, pipelines->to_build.first ? pipelines->to_build.first : pipelines->to_optimize.first);
        else
            tuff_condition_wait(&pipelines->has_progress, &pipelines->lock);
    }
    tuff_mutex_unlock(&pipelines->lock);
}

void gpu_pipeline_destroy(tuff_device *device, gpu_object *object) {
    gpu_pipelines *pipelines = &device->pipelines;
    gpu_pipeline *pipeline = (gpu_pipeline *)object;
    tuff_mutex_lock(&pipelines->lock);
    dequeue(pipelines, &pipeline->first);
    for (gpu_variant *variant = pipeline->others; variant; variant = variant->next) dequeue(pipelines, variant);
    bool is_busy = pipeline->is_abandoned = pipeline->builders != 0;
    tuff_condition_wake_all(&pipelines->has_progress);
    tuff_mutex_unlock(&pipelines->lock);
    if (!is_busy) gpu_pipeline_free(device, pipeline);
}
