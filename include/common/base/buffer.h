/* Growing bytes; all zeros is an empty buffer. BUFFER_SLACK bytes past the capacity may be read
 * and written, so that vector loops need no tail. Their content is unspecified. */
#pragma once

#include "common/base/span.h"

#include <stdarg.h>

enum { BUFFER_SLACK = 128 };

typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);
void buffer_free(Buffer *buffer);

/* Room for `extra` bytes at the end. The caller adds what it wrote to `size`. */
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
    if (!buffer->data || extra > buffer->capacity - buffer->size)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

static inline void buffer_append(Buffer *buffer, const void *data, size_t size) {
    char *end = buffer_reserve(buffer, size);
    if (size)
        memcpy(end, data, size);
    buffer->size += size;
}

static inline void buffer_add(Buffer *buffer, Span span) {
    buffer_append(buffer, span.data, span.size);
}

static inline void buffer_add_byte(Buffer *buffer, char byte) {
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

static inline Span buffer_span(const Buffer *buffer) {
    return (Span){buffer->data, buffer->size};
}

/* The content as a C string, valid until the next change. */
static inline const char *buffer_string(Buffer *buffer) {
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

__attribute__((format(printf, 2, 3))) void buffer_format(Buffer *buffer, const char *format, ...);
__attribute__((format(printf, 2, 0))) void buffer_vformat(Buffer *buffer, const char *format,
                                                          va_list arguments);
void buffer_add_decimal(Buffer *buffer, uint64_t number);
