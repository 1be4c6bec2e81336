/* Finds every phrase of a dictionary in a window of looked-up words. */
#pragma once

#include "common/match/automaton.h"

/* The most words that phrases_find() takes at once. */
enum { PHRASE_STARTS = 1024 };

typedef struct {
    uint32_t at, length; /* in words of the window */
    uint32_t term;
} PhraseMatch;

typedef struct {
    uint32_t at, node, by;
} PhraseProbe;

/* All zeros but `automaton.tables` is a new finder. */
typedef struct {
    Automaton automaton;
    const uint32_t *values;
    const uint8_t *hard;
    ARRAY(PhraseProbe) open, probes;
    ARRAY(PhraseMatch) found, sorted;
} PhraseFinder;

/* Behind the `count` words, `values` holds a zero and `hard` any item. */
void phrases_start(PhraseFinder *finder, const uint32_t *values, const uint8_t *hard, size_t count);

/* The matches that start from word `from` and before word `to`, in order of their starts. At one
 * start the longest comes first, then the strictest, then the first in the dictionary. They are
 * valid until the next call. */
size_t phrases_find(PhraseFinder *finder, size_t from, size_t to, const PhraseMatch **matches);

void phrases_free(PhraseFinder *finder);
