/* A seeded corpus, the inputs SAMPLE_INPUTS, with a dictionary `dict.txt`, and what its result must
 * be, known from how it was made. */
#pragma once

#include "common/base/buffer.h"

#define SAMPLE_INPUTS "more z.tar.gz in"

typedef struct {
    Buffer documents; /* documents.csv */
    Buffer entries;   /* matrix.mtx after its two first lines */
    size_t rows, errors;
} Sample;

Sample sample_create(uint64_t seed);
void sample_free(Sample *sample);
