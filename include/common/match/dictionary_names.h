/* Numbers distinct spellings in order of first appearance. The spans must outlive it. All zeros
 * is an empty set. */
#pragma once

#include "common/base/span.h"

typedef struct {
    ARRAY(Span) spellings;
    uint32_t *slots; /* a spelling's number plus one, or 0 */
    size_t slot_count;
} Names;

#define NAME_ABSENT UINT32_MAX

uint32_t names_find(const Names *names, Span name);

/* The name's number, which is a new one if the name is new. */
uint32_t names_add(Names *names, Span name);

void names_free(Names *names);
