/* One rank's count of all terms in the documents that it sees: words, and runs of up to `ngrams`
 * words with soft gaps, joined by spaces. These are the phrases that the matcher finds. */
#pragma once

#include "common/learn/term_sums.h"
#include "common/match/row.h"

typedef struct {
    const WordRules *words;
    Kernel kernel;
    size_t ngrams;
    size_t memory; /* of which a quarter is left for the merge */
    const char *spill_path;
    Pulse pulse;
} CensusPlan;

typedef struct Census Census;

Census *census_create(const CensusPlan *plan);
void census_free(Census *census);

/* BUFFER_SLACK bytes after `text` can be read. The row gets no entries. */
bool census_count(Census *census, Span text, Row *row, Error *error);

bool census_has_spilled(const Census *census);

/* After the last document: each term once, in no useful order, valid until the next call. */
SorterEvent census_next(Census *census, TermCount *term, Error *error);
