/* jansson for users' bytes, with its allocations checked. */
#pragma once

#include "common/base/buffer.h"

#include <jansson.h>

/* Makes jansson allocate through memory.h, so that none of its calls fails for lack of memory. */
void json_check_allocations(void);

/* Bytes that are not UTF-8 are written \xNN. */
json_t *json_of_bytes(Span bytes);
json_t *json_of_strings(const Strings *strings);
json_t *json_of_count(uint64_t count);

/* `flags` are those of json_dumps(). Any value may stand at the top. */
void json_append(Buffer *out, const json_t *value, size_t flags);
void json_append_string(Buffer *out, Span bytes);
