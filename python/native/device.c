#include "device.h"

enum { LEAST_SHARED_SIZE = 1 << 16, SPARE_LIFE_SECONDS = 2 };

static const char device_name[] = "tuff.device", buffer_name[] = "tuff.buffer";

static unsigned generation, open_devices;
static bool has_inherited_device;

static void note_fork(void) {
    generation++;
    has_inherited_device = open_devices > 0;
}

// A driver's exit handlers may wait for its threads, which a forked child lacks, or free what the parent still uses.
// This one runs before them, and after Python has finished.
static void leave_forked_child(int status, void *unused) {
    (void)unused;
    if (!has_inherited_device) return;
    fflush(NULL);
    _exit(status);
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

bool device_is_inherited(const device *owner) {
    return owner->generation != generation;
}

int to_device(PyObject *object, void *result) {
    return (*(device **)result = PyCapsule_GetPointer(object, device_name)) != NULL;
}

int to_buffer(PyObject *object, void *result) {
    return (*(buffer **)result = PyCapsule_GetPointer(object, buffer_name)) != NULL;
}

bool is_buffer(PyObject *object) {
    return PyCapsule_IsValid(object, buffer_name);
}

bool device_lock(device *owner) {
    if (device_is_inherited(owner)) {
        raise_status(TUFF_ERROR_SYSTEM,
                     "a device cannot be used after fork(); use multiprocessing's \"spawn\" start method");
        return false;
    }
    if (pthread_mutex_trylock(&owner->mutex) != 0) WITHOUT_GIL(pthread_mutex_lock(&owner->mutex));
    return true;
}

bool device_unlock(device *owner, const char *failure) {
    pthread_mutex_unlock(&owner->mutex);
    if (failure) raise_status(TUFF_ERROR_SYSTEM, failure);
    return !failure;
}

static void buffer_destroy(buffer *unused) {
    if (unused->mapping.pointer) cuda_unmap(unused->owner->cuda, unused->mapping);
    tuff_free(unused->owner->gpu, unused->memory);
    free(unused);
}

static void drop_spares(device *owner, time_t before) {
    while (owner->spares && owner->spares->spare_since < before) {
        buffer *oldest = owner->spares;
        owner->spares = oldest->next;
        buffer_destroy(oldest);
    }
}

static time_t seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

void device_release(device *owner) {
    if (--owner->references > 0 || device_is_inherited(owner)) return;
    drop_spares(owner, seconds_now() + 1);
    if (owner->cuda) tuff_wait_idle(owner->gpu);
    cuda_link_destroy(owner->cuda);
    if (owner->gpu) tuff_device_destroy(owner->gpu);
    open_devices -= owner->gpu != NULL;
    message_log_destroy(owner->messages);
    free(owner);
}

// Sharing memory takes milliseconds, so shared buffers are kept for the next step.
void buffer_release(buffer *held) {
    device *owner = held->owner;
    if (--held->references > 0 || device_is_inherited(owner)) return;
    if (held->mapping.pointer) {
        pthread_mutex_lock(&owner->mutex);
        buffer **end = &owner->spares;
        while (*end) end = &(*end)->next;
        *end = held;
        held->next = NULL;
        if (held->users.until == UINT64_MAX) held->users.until = cuda_moment(owner->cuda);
        held->spare_since = seconds_now();
        pthread_mutex_unlock(&owner->mutex);
    } else {
        buffer_destroy(held);
    }
    device_release(owner);
}

static void destroy_buffer_capsule(PyObject *capsule) {
    buffer_release(PyCapsule_GetPointer(capsule, buffer_name));
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

// Rounds up by at most an eighth, so that sizes which vary a little share buffers.
static uint64_t size_class(uint64_t size) {
    uint64_t step = LEAST_SHARED_SIZE;
    while (16 * step <= size) step *= 2;
    return (size + step - 1) / step * step;
}

static buffer *take_spare(device *owner, uint64_t size) {
    for (buffer **link = &owner->spares; *link; link = &(*link)->next) {
        buffer *spare = *link;
        if (spare->memory.size != size) continue;
        *link = spare->next;
        return spare;
    }
    return NULL;
}

static const char *allocate(device *owner, uint64_t size, bool is_shared, buffer **created) {
    const char *failure = is_shared && !owner->cuda ? cuda_link_create(owner->gpu, &owner->cuda) : NULL;
    if (failure) return failure;
    if (is_shared) drop_spares(owner, seconds_now() - SPARE_LIFE_SECONDS);
    const tuff_memory_desc desc = {.name = "an array of Python's", .size = size, .exportable = is_shared};
    buffer made = {.owner = owner, .memory = tuff_memory_create(owner->gpu, &desc)};
    if (!made.memory.id && owner->spares) {
        drop_spares(owner, seconds_now() + 1);
        tuff_wait_idle(owner->gpu);
        made.memory = tuff_memory_create(owner->gpu, &desc);
    }
    if (!made.memory.id) return tuff_last_error();
    *created = malloc(sizeof **created);
    failure = !*created ? "out of host memory" : is_shared ? cuda_map(owner->cuda, made.memory, &made.mapping) : NULL;
    if (!failure) {
        memcpy(*created, &made, sizeof made);
        return NULL;
    }
    free(*created);
    *created = NULL;
    tuff_free(owner->gpu, made.memory);
    return failure;
}

PyObject *buffer_create(device *owner, uint64_t size, bool is_shared) {
    if (!device_lock(owner)) return NULL;
    if (is_shared) size = size_class(size);
    buffer *held = is_shared ? take_spare(owner, size) : NULL;
    const char *failure = held ? NULL : allocate(owner, size, is_shared, &held);
    if (!device_unlock(owner, failure) || !held) return NULL;
    held->references = 1;
    owner->references++;
    PyObject *capsule = PyCapsule_New(held, buffer_name, destroy_buffer_capsule);
    if (!capsule) buffer_release(held);
    return capsule;
}

static void destroy_device_capsule(PyObject *capsule) {
    device_release(PyCapsule_GetPointer(capsule, device_name));
}

// Returns the device, its name, its UUID and its CUDA ordinal.
METHOD(device_create) {
    // Any later render may trace. GPUs without ray-tracing hardware have no ray queries, and start no slower for this.
    tuff_device_desc desc = {.name = "tuff",
                             .optional_features = TUFF_FEATURES_DEFAULT | TUFF_FEATURE_RAY_QUERIES,
                             .on_message = message_log_add};
    if (!PyArg_ParseTuple(args, "z", &desc.adapter)) return NULL;
    device *made = calloc(1, sizeof *made);
    if (!made) return PyErr_NoMemory();
    made->references = 1;
    made->generation = generation;
    pthread_mutex_init(&made->mutex, NULL);
    desc.user = made->messages = message_log_create();
    if (made->messages) WITHOUT_GIL(made->gpu = tuff_device_create(&desc));
    open_devices += made->gpu != NULL;
    if (made->gpu) on_exit(leave_forked_child, NULL);
    PyObject *capsule = made->gpu        ? PyCapsule_New(made, device_name, destroy_device_capsule)
                        : made->messages ? raise_last_error()
                                         : PyErr_NoMemory();
    if (!capsule) {
        device_release(made);
        return NULL;
    }
    const tuff_adapter_info *info = tuff_device_info(made->gpu);
    return Py_BuildValue("NNy#i", capsule, text_object(info->name), info->uuid, (Py_ssize_t)sizeof info->uuid,
                         info->cuda_ordinal);
}

METHOD(device_messages) {
    device *owner;
    return PyArg_ParseTuple(args, "O&", to_device, &owner) ? message_log_take(owner->messages) : NULL;
}

// The bytes that Tuff has taken from the device's driver.
METHOD(device_memory) {
    device *owner;
    if (!PyArg_ParseTuple(args, "O&", to_device, &owner)) return NULL;
    tuff_heap_stats heaps[TUFF_MAX_HEAPS];
    uint64_t total = 0;
    for (uint32_t i = tuff_memory_statistics(owner->gpu, heaps); i-- > 0;) total += heaps[i].reserved;
    return PyLong_FromUnsignedLongLong(total);
}

METHOD(buffer_empty) {
    device *owner;
    unsigned long long size;
    if (!PyArg_ParseTuple(args, "O&K", to_device, &owner, &size)) return NULL;
    return buffer_create(owner, size, tuff_device_info(owner->gpu)->cuda_ordinal >= 0);
}

METHOD(buffer_upload) {
    device *owner;
    host_array array;
    if (!PyArg_ParseTuple(args, "O&O&", to_device, &owner, to_packed_array, &array)) return NULL;
    uint64_t size = array.count * array.item_size;
    buffer *held;
    PyObject *capsule = buffer_create(owner, size, false);
    if (!capsule || !to_buffer(capsule, &held)) return NULL;
    if (tuff_upload(owner->gpu, held->memory.gpu, array.data, size).status == TUFF_OK) return capsule;
    raise_last_error();
    Py_DECREF(capsule);
    return NULL;
}

METHOD(buffer_download) {
    buffer *held;
    host_array array;
    if (!PyArg_ParseTuple(args, "O&O&", to_buffer, &held, to_packed_array, &array)) return NULL;
    tuff_status status;
    WITHOUT_GIL(status = tuff_download(held->owner->gpu, array.data, held->memory.gpu, array.count * array.item_size));
    return none_or_raise(status);
}

PyMethodDef device_methods[] = {
    METHOD_ROW(device_create),
    METHOD_ROW(device_messages),
    METHOD_ROW(device_memory),
    METHOD_ROW(buffer_empty),
    METHOD_ROW(buffer_upload),
    METHOD_ROW(buffer_download),
    {0},
};
