#include "common/base/error.h"

#include "common/base/codec.h"

#include <stdio.h>

void error_set(Error *error, const char *format, ...) {
    /* The arguments may include the message that is being replaced. */
    Error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void warnings_add(Warnings *warnings, const char *name, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    put_span(&warnings->encoded, span_of(name));
    put_span(&warnings->encoded, buffer_span(&text));
    warnings->count++;
    buffer_free(&text);
}
