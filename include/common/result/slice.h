/* Lays out one slice of the order into the result's files, or only measures it. */
#pragma once

#include "common/result/format.h"

enum { DOCUMENTS_FILE, PROBLEMS_FILE, MATRIX_FILE, SHEET_FILES };

const Format *sheet_format(const Sheet *sheet, size_t file);

typedef struct {
    StreamSum streams[SHEET_FILES][MOST_STREAMS];
} SliceSums;

typedef struct {
    const Sheet *sheet;
    const Order *order;
    Journals *journals;
    Slice slice;
    Pulse pulse;
} SliceJob;

/* The sizes of the text files' parts. */
bool slice_measure(const SliceJob *job, SliceSums *sums, Error *error);

/* `starts` holds where each text file's part begins. The files exist. */
bool slice_write(const SliceJob *job, const char *directory, const uint64_t *starts,
                 SliceSums *sums, Error *error);
