#include "common/match/phrases.h"

#include <stdlib.h>

/* The steps that the walks may take for each word. Chinese, a word a character, needs up to five.
 */
enum { STEPS_PER_WORD = 12, FREE_STEPS = 256 };

static bool open_starts(PhraseFinder *finder, PhraseText text, size_t budget) {
    const uint32_t *wider = finder->automaton.tables->wider_in_phrase;
    _Static_assert(WORD_CONTINUES == 2 * WORD_STARTS, "find_pairs() takes one flag for both");
    ARRAY_RESERVE(finder->places, text.starts + KERNEL_SLACK);
    const uint32_t *places = finder->places.items;
    size_t count =
        finder->ops->find_pairs(text.values, text.starts, WORD_STARTS, finder->places.items);
    finder->open.count = 0;
    for (size_t at = 0; at < count && finder->open.count <= budget; at++)
        for (uint32_t token = word_id(text.values[places[at]]); token; token = follow(wider, token))
            ARRAY_PUSH(finder->open, (PhraseProbe){places[at], token, 0});
    return finder->open.count <= budget;
}

/* Lists the edges that take the open phrases to `length` words, and asks for their memory. */
static bool plan_steps(PhraseFinder *finder, PhraseText text, uint32_t length, size_t budget) {
    const uint32_t *wider = finder->automaton.tables->wider_in_phrase;
    const Edges edges = finder->automaton.tables->phrases;
    size_t count = 0;
    ARRAY_RESERVE(finder->probes, budget);
    for (size_t index = 0, open = finder->open.count; index < open; index++) {
        PhraseProbe probe = finder->open.items[index];
        size_t last = probe.at + length - 1;
        uint32_t token = word_id(text.values[last]);
        do {
            if (count == budget)
                return false;
            probe.by = phrase_symbol(token, text.hard[last]);
            __builtin_prefetch(edges_home(&edges, probe.node, probe.by));
            finder->probes.items[count++] = probe;
        } while ((token = follow(wider, token)));
    }
    finder->probes.count = count;
    return true;
}

static void take_steps(PhraseFinder *finder, PhraseText text, uint32_t length) {
    const Tables *tables = finder->automaton.tables;
    const Edges edges = tables->phrases;
    size_t count = finder->probes.count, open = 0, found = finder->found.count;
    ARRAY_RESERVE(finder->open, count + 1);
    ARRAY_RESERVE(finder->found, found + count + 1);
    for (size_t index = 0; index < count; index++) {
        PhraseProbe probe = finder->probes.items[index];
        uint32_t to = edges_find(&edges, probe.node, probe.by), node = to >> 1;
        finder->found.items[found] = (PhraseMatch){probe.at, length, node};
        found += is_term(tables, node);
        finder->open.items[open] = (PhraseProbe){probe.at, node, 0};
        open += to & (text.values[probe.at + length] / WORD_CONTINUES) & 1;
    }
    finder->open.count = open;
    finder->found.count = found;
}

static bool walk(PhraseFinder *finder, PhraseText text) {
    size_t budget = STEPS_PER_WORD * text.size + FREE_STEPS;
    finder->found.count = 0;
    if (!open_starts(finder, text, budget))
        return false;
    for (uint32_t length = 2; finder->open.count; length++) {
        if (!plan_steps(finder, text, length, budget))
            return false;
        budget -= finder->probes.count;
        take_steps(finder, text, length);
    }
    return true;
}

static void run_automaton(PhraseFinder *finder, PhraseText text) {
    automaton_start(&finder->automaton);
    finder->found.count = 0;
    for (uint32_t at = 0, state = 0; at < text.size; at++) {
        uint32_t symbol = phrase_symbol(word_id(text.values[at]), text.hard[at]);
        bool in_phrase = text.values[at] & (WORD_STARTS | WORD_CONTINUES);
        state = in_phrase ? automaton_step(&finder->automaton, state, symbol) : 0;
        const State *states = finder->automaton.states.items;
        for (const State *match = &states[states[state].output];
             match != states && at + 1 - match->depth < text.starts;
             match = &states[states[match->rest].output])
            ARRAY_PUSH(finder->found,
                       (PhraseMatch){at + 1 - match->depth, match->depth, match->node});
    }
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

/* The matches at one start were found shortest first. */
static void sort_by_start(PhraseFinder *finder, size_t starts) {
    const PhraseMatch *found = finder->found.items;
    size_t count = finder->found.count;
    uint32_t *ends = finder->places.items;
    memset(ends, 0, starts * sizeof *ends);
    for (size_t at = 0; at < count; at++)
        ends[found[at].at]++;
    for (size_t at = 1; at < starts; at++)
        ends[at] += ends[at - 1];
    ARRAY_RESERVE(finder->sorted, count);
    for (size_t at = 0; at < count; at++)
        finder->sorted.items[--ends[found[at].at]] = found[at];
}

size_t phrases_find(PhraseFinder *finder, PhraseText text, const PhraseMatch **matches) {
    if (!walk(finder, text))
        run_automaton(finder, text);
    PhraseMatch *found = finder->found.items;
    size_t count = finder->found.count, ordered = 1;
    if (count > UINT32_MAX)
        out_of_memory();
    while (ordered < count && found[ordered - 1].at < found[ordered].at)
        ordered++;
    if (ordered < count) {
        sort_by_start(finder, text.starts);
        found = finder->sorted.items;
    }
    if (finder->automaton.tables->strictness)
        break_ties(found, count, finder->automaton.tables->strictness);
    *matches = found;
    return count;
}

void phrases_free(PhraseFinder *finder) {
    automaton_free(&finder->automaton);
    free(finder->places.items);
    free(finder->open.items);
    free(finder->probes.items);
    free(finder->found.items);
    free(finder->sorted.items);
}
