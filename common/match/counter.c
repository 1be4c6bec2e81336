#include "common/match/counter.h"

#include "common/match/totals.h"
#include "common/match/window.h"

#include <stdlib.h>

typedef struct {
    uint32_t id;
    uint64_t count;
} IdCount;

/* Words are numbered on from one document to the next, so that nothing here needs a reset. */
typedef struct {
    uint64_t free_from; /* the first word behind the last match chosen */
    uint64_t displaced; /* single words that were counted although they lie in a chosen phrase */
    uint64_t visit;     /* the last token that was counted here */
} Column;

/* Single words are counted by token, whatever the kind of dictionary, and spread over entries or
 * categories once for each document. A single word never keeps a phrase from being chosen, so
 * phrases only correct those counts. */
struct Counter {
    Tables tables;
    const KernelOps *ops;
    Window window;
    Totals by_id, by_column;
    Column *columns;
    ARRAY(IdCount) shared;
    uint64_t first_word, visits;
    uint64_t covered_to, hits;
    double score;
    ARRAY(uint32_t) selected;
};

Counter *counter_create(Span image, Kernel kernel, Pulse pulse) {
    Counter *counter = NEW(Counter);
    const Tables *tables = &counter->tables;
    image_read(&counter->tables, image);
    counter->ops = kernel_ops(kernel);
    window_init(&counter->window, tables, kernel, pulse);
    size_t columns = tables->kind == DICTIONARY_CATEGORIES ? tables->column_count : 1;
    totals_init(&counter->by_id, tables->id_count);
    totals_init(&counter->by_column, columns);
    counter->columns = memory_zeroed(columns, sizeof(Column));
    return counter;
}

void counter_free(Counter *counter) {
    if (!counter)
        return;
    window_free(&counter->window);
    totals_free(&counter->by_id);
    totals_free(&counter->by_column);
    free(counter->columns);
    free(counter->shared.items);
    free(counter->selected.items);
    free(counter);
}

static uint64_t number_of(const Counter *counter, const Stretch *stretch, size_t at) {
    return counter->first_word + stretch->base + at;
}

/* Takes the words for a column, unless an earlier match there reaches them. */
static bool claim(Column *column, uint64_t first, uint32_t length) {
    if (column->free_from > first)
        return false;
    column->free_from = first + length;
    return true;
}

/* Adds to the hits those words of a phrase that are no hits already. */
static void cover(Counter *counter, const Stretch *stretch, PhraseMatch match) {
    uint64_t base = number_of(counter, stretch, 0), end = base + match.at + match.length;
    for (uint64_t word = GREATER(counter->covered_to, base + match.at); word < end; word++)
        counter->hits += !(stretch->values[word - base] & WORD_COUNTS);
    counter->covered_to = GREATER(counter->covered_to, end);
}

static void count_term_phrases(Counter *counter, const Stretch *stretch) {
    for (size_t at = 0; at < stretch->match_count; at++)
        __builtin_prefetch(&counter->by_id.counts[stretch->matches[at].term]);
    for (size_t at = 0; at < stretch->match_count; at++) {
        totals_add(&counter->by_id, stretch->matches[at].term, 1);
        cover(counter, stretch, stretch->matches[at]);
    }
}

static bool counts_in(const Tables *tables, uint32_t value, uint32_t column) {
    if (value & WORD_COUNTS)
        for (uint32_t token = word_id(value); token; token = follow(tables->wider, token))
            if (edges_find(&tables->members, token, column))
                return true;
    return false;
}

static void count_category_phrases(Counter *counter, const Stretch *stretch) {
    const Tables *tables = &counter->tables;
    for (size_t at = 0; at < stretch->match_count; at++) {
        PhraseMatch match = stretch->matches[at];
        for (uint32_t entry = match.term; entry; entry = follow(tables->same, entry)) {
            uint32_t index = tables->columns[entry];
            Column *column = &counter->columns[index];
            if (!claim(column, number_of(counter, stretch, match.at), match.length))
                continue;
            totals_add(&counter->by_column, index, 1);
            for (size_t word = match.at; word < match.at + match.length; word++)
                column->displaced += counts_in(tables, stretch->values[word], index);
            cover(counter, stretch, match);
        }
    }
}

/* A word without a weight adds zero, which changes no sum. */
static void add_word_weights(Counter *counter, const Stretch *stretch, size_t from, size_t to) {
    uint64_t base = number_of(counter, stretch, 0), free_from = counter->columns->free_from;
    double score = counter->score;
    for (size_t at = GREATER(base + from, free_from) - base; at < to; at++)
        score += counter->tables.weights[word_id(stretch->values[at])];
    counter->score = score;
}

static void add_weights(Counter *counter, const Stretch *stretch) {
    size_t from = 0;
    for (size_t at = 0; at < stretch->match_count; at++) {
        PhraseMatch match = stretch->matches[at];
        add_word_weights(counter, stretch, from, match.at);
        from = match.at;
        if (claim(counter->columns, number_of(counter, stretch, match.at), match.length)) {
            counter->score += counter->tables.weights[match.term];
            cover(counter, stretch, match);
        }
    }
    add_word_weights(counter, stretch, from, stretch->size);
}

static void count_stretch(Counter *counter, const Stretch *stretch) {
    ARRAY_RESERVE(counter->selected, stretch->size + KERNEL_SLACK);
    uint32_t *selected = counter->selected.items;
    size_t count = counter->ops->select(stretch->values, stretch->size, WORD_COUNTS, selected);
    counter->hits += count;
    if (counter->tables.kind == DICTIONARY_WEIGHTS) {
        add_weights(counter, stretch);
        return;
    }
    totals_add_each(&counter->by_id, selected, count, WORD_FLAG_BITS);
    if (counter->tables.kind == DICTIONARY_TERMS)
        count_term_phrases(counter, stretch);
    else
        count_category_phrases(counter, stretch);
}

/* Passes each count on to the entries that mean the same, and to wider wildcards. */
static void share_counts(Counter *counter) {
    const Tables *tables = &counter->tables;
    Totals *totals = &counter->by_id;
    size_t count = 0;
    ARRAY_RESERVE(counter->shared, totals->size + 1);
    for (size_t at = 0; at < totals->size; at++) {
        uint32_t id = totals->touched[at];
        counter->shared.items[count] = (IdCount){id, totals->counts[id]};
        count += (follow(tables->same, id) | follow(tables->wider, id)) != 0;
    }
    for (size_t at = 0; at < count; at++) {
        IdCount own = counter->shared.items[at];
        for (uint32_t token = own.id; token; token = follow(tables->wider, token))
            for (uint32_t entry = token; entry; entry = follow(tables->same, entry))
                if (entry != own.id)
                    totals_add(totals, entry, own.count);
    }
}

static void finish_terms(Counter *counter, Row *row) {
    Totals *totals = &counter->by_id;
    if (counter->tables.same || counter->tables.wider)
        share_counts(counter);
    row->size = totals_take(totals, counter->ops, 1);
    row->columns = totals->numbers.items;
    row->counts = totals->sums.items;
    while (row->size && !is_term(&counter->tables, row->columns[row->size - 1] + 1))
        row->size--;
}

/* Several wildcards of one category may match a word, which still counts once there. */
static void add_to_categories(Counter *counter, uint32_t id, uint64_t count) {
    const Tables *tables = &counter->tables;
    uint64_t visit = ++counter->visits;
    for (uint32_t token = id; token; token = follow(tables->wider, token)) {
        for (uint32_t entry = token; is_term(tables, entry); entry = follow(tables->same, entry)) {
            Column *column = &counter->columns[tables->columns[entry]];
            if (column->visit != visit)
                totals_add(&counter->by_column, tables->columns[entry], count);
            column->visit = visit;
        }
    }
}

static void finish_categories(Counter *counter, Row *row) {
    Totals *tokens = &counter->by_id, *totals = &counter->by_column;
    for (size_t at = 0; at < tokens->size; at++) {
        uint32_t id = tokens->touched[at];
        add_to_categories(counter, id, tokens->counts[id]);
        tokens->counts[id] = 0;
    }
    tokens->size = 0;
    row->size = totals_take(totals, counter->ops, 0);
    row->columns = totals->numbers.items;
    row->counts = totals->sums.items;
    for (size_t at = 0; at < row->size; at++) {
        totals->sums.items[at] -= counter->columns[row->columns[at]].displaced;
        counter->columns[row->columns[at]].displaced = 0;
    }
}

static void start_document(Counter *counter, Span text, bool placed) {
    counter->first_word += counter->window.base + counter->window.size;
    counter->hits = 0;
    counter->score = 0;
    window_start(&counter->window, text, placed);
}

void counter_count(Counter *counter, Span text, Row *row) {
    static const uint32_t SCORE_COLUMN = 0;
    Window *window = &counter->window;
    start_document(counter, text, false);
    for (Stretch stretch; window_next(window, &stretch);)
        count_stretch(counter, &stretch);
    *row = (Row){.words = window->base + window->size,
                 .hits = counter->hits,
                 .invalid_bytes = words_saw_invalid(window->scanner)};
    if (counter->tables.kind == DICTIONARY_TERMS) {
        finish_terms(counter, row);
    } else if (counter->tables.kind == DICTIONARY_CATEGORIES) {
        finish_categories(counter, row);
    } else {
        row->size = counter->score != 0;
        row->columns = &SCORE_COLUMN;
        row->fractions = &counter->score;
    }
}

typedef struct {
    void (*visit)(void *context, const Hit *hit);
    void *context;
} Visitor;

static void explain_match(Counter *counter, const Stretch *stretch, PhraseMatch match,
                          Visitor visitor) {
    const Tables *tables = &counter->tables;
    Hit hit = {0, stretch->places[match.at].start,
               stretch->places[match.at + match.length - 1].end};
    for (uint32_t entry = match.term; entry; entry = follow(tables->same, entry)) {
        hit.entry = entry - 1;
        if (tables->kind == DICTIONARY_TERMS ||
            claim(&counter->columns[follow(tables->columns, entry)],
                  number_of(counter, stretch, match.at), match.length))
            visitor.visit(visitor.context, &hit);
    }
}

void counter_explain(Counter *counter, Span text, void (*visit)(void *context, const Hit *hit),
                     void *context) {
    const Tables *tables = &counter->tables;
    Visitor visitor = {visit, context};
    start_document(counter, text, true);
    for (Stretch stretch; window_next(&counter->window, &stretch);) {
        size_t next = 0;
        for (uint32_t at = 0; at < stretch.size; at++) {
            for (; next < stretch.match_count && stretch.matches[next].at == at; next++)
                explain_match(counter, &stretch, stretch.matches[next], visitor);
            for (uint32_t token = word_id(stretch.values[at]); token;
                 token = follow(tables->wider, token))
                if (is_term(tables, token))
                    explain_match(counter, &stretch, (PhraseMatch){at, 1, token}, visitor);
        }
    }
}
