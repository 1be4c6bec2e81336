#include "common/match/phrases.h"

#include <stdlib.h>

void phrases_start(PhraseFinder *finder, const uint32_t *values, const uint8_t *hard,
                   size_t count) {
    finder->values = values;
    finder->hard = hard;
    if (finder->automaton.tables->long_phrases.count)
        automaton_run(&finder->automaton, values, hard, count);
}

static void find_long(PhraseFinder *finder, size_t from, size_t to) {
    const State *states = finder->automaton.states.items;
    for (size_t at = from; at < to; at++)
        for (uint32_t state = states[finder->automaton.reached.items[at]].output; state;
             state = states[states[state].rest].output)
            ARRAY_PUSH(finder->found,
                       (PhraseMatch){(uint32_t)at, states[state].depth, states[state].term});
}

static void open_starts(PhraseFinder *finder, size_t from, size_t to) {
    const uint32_t *values = finder->values, *wider = finder->automaton.tables->wider_in_phrase;
    uint32_t starts[PHRASE_STARTS + 1];
    size_t count = 0;
    _Static_assert(WORD_CONTINUES == 2 * WORD_STARTS, "a shift pairs the flags");
    for (size_t at = from; at < to; at++) {
        starts[count] = (uint32_t)at;
        count += (values[at] & values[at + 1] >> 1 & WORD_STARTS) / WORD_STARTS;
    }
    finder->open.count = 0;
    for (size_t at = 0; at < count; at++)
        for (uint32_t token = word_id(values[starts[at]]); token; token = follow(wider, token))
            ARRAY_PUSH(finder->open, (PhraseProbe){starts[at], token, 0});
}

/* Takes all open phrases one word further. The edges are fetched first, so that with a large
 * dictionary the waits for memory overlap. */
static void advance(PhraseFinder *finder, uint32_t length) {
    const Tables *tables = finder->automaton.tables;
    const Edges edges = tables->short_phrases;
    finder->probes.count = 0;
    for (size_t index = 0; index < finder->open.count; index++) {
        PhraseProbe probe = finder->open.items[index];
        size_t last = probe.at + length - 1;
        for (uint32_t token = word_id(finder->values[last]); token;
             token = follow(tables->wider_in_phrase, token)) {
            probe.by = phrase_symbol(token, finder->hard[last]);
            __builtin_prefetch(edges_home(&edges, probe.node, probe.by));
            ARRAY_PUSH(finder->probes, probe);
        }
    }
    size_t count = finder->probes.count, open = 0, found = finder->found.count;
    ARRAY_RESERVE(finder->open, count + 1);
    ARRAY_RESERVE(finder->found, found + count + 1);
    for (size_t index = 0; index < count; index++) {
        PhraseProbe probe = finder->probes.items[index];
        uint32_t to = edges_find(&edges, probe.node, probe.by), node = to >> 1;
        finder->found.items[found] = (PhraseMatch){probe.at, length, node};
        found += node - 1 < tables->entry_count;
        finder->open.items[open] = (PhraseProbe){probe.at, node, 0};
        open += to & (finder->values[probe.at + length] / WORD_CONTINUES) & 1;
    }
    finder->open.count = open;
    finder->found.count = found;
}

static int by_preference(const void *left, const void *right, void *strictness) {
    const PhraseMatch *a = left, *b = right;
    uint32_t strict_a = follow(strictness, a->term), strict_b = follow(strictness, b->term);
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    if (strict_a != strict_b)
        return strict_a > strict_b ? -1 : 1;
    return (a->term > b->term) - (a->term < b->term);
}

/* Only wildcards make matches of one start and length, and only a choice among them needs order. */
static void break_ties(PhraseMatch *matches, size_t count, uint32_t *strictness) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && matches[end].at == matches[first].at &&
               matches[end].length == matches[first].length)
            end++;
        if (end - first > 1)
            qsort_r(matches + first, end - first, sizeof *matches, by_preference, strictness);
    }
}

/* The long matches come first and longest first; the short ones follow, shortest first. */
static void sort_by_start(PhraseFinder *finder, size_t from, size_t to, size_t long_count) {
    const PhraseMatch *found = finder->found.items;
    size_t count = finder->found.count;
    uint32_t places[PHRASE_STARTS + 1];
    memset(places, 0, (to - from + 1) * sizeof *places);
    for (size_t at = 0; at < count; at++)
        places[found[at].at - from + 1]++;
    for (size_t at = 1; at < to - from; at++)
        places[at] += places[at - 1];
    ARRAY_RESERVE(finder->sorted, count);
    for (size_t at = 0; at < long_count; at++)
        finder->sorted.items[places[found[at].at - from]++] = found[at];
    for (size_t at = count; at-- > long_count;)
        finder->sorted.items[places[found[at].at - from]++] = found[at];
}

size_t phrases_find(PhraseFinder *finder, size_t from, size_t to, const PhraseMatch **matches) {
    const Tables *tables = finder->automaton.tables;
    finder->found.count = 0;
    if (tables->long_phrases.count)
        find_long(finder, from, to);
    size_t long_count = finder->found.count;
    if (tables->short_phrases.count)
        open_starts(finder, from, to);
    for (uint32_t length = 2; finder->open.count; length++)
        advance(finder, length);

    PhraseMatch *found = finder->found.items;
    size_t count = finder->found.count, ordered = GREATER(long_count, 1);
    while (ordered < count && found[ordered - 1].at < found[ordered].at)
        ordered++;
    if (ordered < count) {
        sort_by_start(finder, from, to, long_count);
        found = finder->sorted.items;
    }
    if (tables->strictness)
        break_ties(found, count, tables->strictness);
    *matches = found;
    return count;
}

void phrases_free(PhraseFinder *finder) {
    automaton_free(&finder->automaton);
    free(finder->open.items);
    free(finder->probes.items);
    free(finder->found.items);
    free(finder->sorted.items);
}
