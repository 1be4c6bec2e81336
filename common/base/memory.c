#include "common/base/memory.h"

#include "common/base/buffer.h"

#include <stdlib.h>
#include <sys/mman.h>

void *memory_checked(void *block) {
    if (!block)
        out_of_memory();
    return block;
}

void *memory_zeroed(size_t count, size_t size) {
    return memory_checked(calloc(GREATER(count, 1), GREATER(size, 1)));
}

void *memory_resize(void *block, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        out_of_memory();
    return memory_checked(realloc(block, GREATER(bytes, 1)));
}

void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    *capacity = GREATER(wanted, *capacity + *capacity / 2 + 8);
    return memory_resize(items, *capacity, size);
}

char *memory_format(const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    buffer_string(&text);
    return text.data;
}

void prefer_huge_pages(void *block, size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    size_t skipped = -(uintptr_t)block % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise((char *)block + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}
