/* A function that can fail returns false (or NULL) and leaves in an Error one sentence for the
 * user: lower case, no full stop, naming the file and the flag that helps. Nothing under
 * common/ prints it; whoever does passes it through printable.h. */
#pragma once

#include "common/base/buffer.h"

typedef struct {
    char message[2048];
} Error;

__attribute__((format(printf, 2, 3))) void error_set(Error *error, const char *format, ...);

/* `return FAIL(error, "...", ...);` */
#define FAIL(...) (error_set(__VA_ARGS__), false)

/* Remarks on an input that was used all the same: for each a put_span() of the file's name and
 * one of the text. All zeros is an empty list. */
typedef struct {
    Buffer encoded;
    size_t count;
} Warnings;

__attribute__((format(printf, 3, 4))) void warnings_add(Warnings *warnings, const char *name,
                                                        const char *format, ...);
