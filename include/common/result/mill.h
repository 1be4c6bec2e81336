/* Turns a batch into a record: all the work on a document that needs no row number. Profilers
 * and workers both run it. */
#pragma once

#include "common/result/record.h"
#include "common/text/extract.h"

/* What a command makes of a document: counts, a label, or nothing but a side effect. */
typedef struct {
    /* The row is valid until the next call. It starts as zeros. */
    void (*row)(void *context, const Prose *prose, Row *row);
    void *context;
} Profiling;

/* A document's known label, empty where it has none. All zeros gives none. */
typedef struct {
    Span (*label)(void *context, const Prose *prose);
    void *context;
    const char *missing; /* the warning on a document without one */
} Labelling;

#define INVALID_BYTES_WARNING                                                                      \
    "holds bytes that are invalid in its encoding, which separate words; name the encoding with "  \
    "--encoding"

typedef struct Mill Mill;

Mill *mill_create(const ExtractRules *rules, Profiling profiling, Labelling labelling, uint32_t run,
                  Pulse pulse);
void mill_free(Mill *mill);

/* Appends the record, and returns its totals. It is void if the pulse has said to stop. */
Totals mill_batch(Mill *mill, Span batch, Buffer *out);
