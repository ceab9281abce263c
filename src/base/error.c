#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local tuff_status last_status;
static _Thread_local char last_text[TUFF_ERROR_CAPACITY];

void tuff_error_set(tuff_status status, const char *format, ...) {
    char text[TUFF_ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(last_text, text, strlen(text) + 1);
    last_status = status;
}

const char *tuff_last_error(void) {
    return last_text;
}

tuff_status tuff_last_status(void) {
    return last_status;
}

const char *tuff_status_name(tuff_status status) {
    switch (status) {
    case TUFF_OK: return "ok";
    case TUFF_ERROR_USAGE: return "wrong usage";
    case TUFF_ERROR_DATA: return "bad data";
    case TUFF_ERROR_UNSUPPORTED: return "unsupported";
    case TUFF_ERROR_LIMIT: return "past a limit";
    case TUFF_ERROR_OUT_OF_MEMORY: return "out of memory";
    case TUFF_ERROR_SYSTEM: return "system error";
    case TUFF_ERROR_NO_DEVICE: return "no device";
    case TUFF_ERROR_DEVICE_LOST: return "device lost";
    case TUFF_ERROR_SURFACE_LOST: return "surface lost";
    case TUFF_TIMEOUT: return "timeout";
    case TUFF_CANCELLED: return "cancelled";
    case TUFF_SKIP_FRAME: return "frame skipped";
    }
    return "unknown status";
}
