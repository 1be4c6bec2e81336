#include "common/learn/census.h"

#include <stdlib.h>

/* A longer word is part of no n-gram, so that the places in a chain fit 32 bits. */
enum { LONGEST_CHAINED_WORD = 1 << 26 };

/* The words of a block after the last few of the block before, with a space behind each, so that
 * every n-gram is a stretch of the text. */
typedef struct {
    Buffer text;
    ARRAY(uint32_t) word_starts;
    size_t unbroken; /* how many of the last words have soft gaps between them */
    ARRAY(uint32_t) starts;
    ARRAY(uint32_t) sizes;
} Chain;

struct Census {
    WordScanner *scanner;
    TermTable *table;
    TermSums *spilled;
    Chain chain;
    size_t ngrams, table_memory, place;
    Pulse pulse;
    uint32_t document; /* counted from the last spill */
    uint64_t documents;
    bool has_spilled, reading;
};

Census *census_create(const CensusPlan *plan) {
    Census *census = NEW(Census);
    census->scanner = words_create(plan->words, plan->kernel);
    census->table = term_table_create();
    census->spilled = term_sums_create(plan->spill_path, plan->memory / 4, plan->pulse);
    census->ngrams = plan->ngrams;
    census->table_memory = plan->memory / 2;
    census->pulse = plan->pulse;
    return census;
}

void census_free(Census *census) {
    if (!census)
        return;
    words_free(census->scanner);
    term_table_free(census->table);
    term_sums_free(census->spilled);
    buffer_free(&census->chain.text);
    free(census->chain.word_starts.items);
    free(census->chain.starts.items);
    free(census->chain.sizes.items);
    free(census);
}

static void keep_last_words(Chain *chain, size_t most) {
    size_t kept = LESSER(chain->unbroken, most), first = chain->word_starts.count - kept;
    uint32_t *starts = chain->word_starts.items;
    uint32_t from = kept ? starts[first] : (uint32_t)chain->text.size;
    chain->text.size -= from;
    if (kept)
        memmove(chain->text.data, chain->text.data + from, chain->text.size);
    for (size_t at = 0; at < kept; at++)
        starts[at] = starts[first + at] - from;
    chain->word_starts.count = kept;
}

/* The n-grams of two words or more that end in the block. */
static WordBlock chain_block(Chain *chain, const WordBlock *block, size_t ngrams) {
    keep_last_words(chain, ngrams - 1);
    ARRAY_RESERVE(chain->starts, block->count * ngrams);
    ARRAY_RESERVE(chain->sizes, block->count * ngrams);
    size_t count = 0;
    for (size_t at = 0; at < block->count; at++) {
        if (block->sizes[at] > LONGEST_CHAINED_WORD) {
            chain->unbroken = 0;
            continue;
        }
        chain->unbroken = block->hard[at] ? 1 : LESSER(chain->unbroken + 1, ngrams);
        ARRAY_PUSH(chain->word_starts, (uint32_t)chain->text.size);
        buffer_add(&chain->text, word_at(block, at));
        for (size_t words = 2; words <= chain->unbroken; words++, count++) {
            uint32_t start = chain->word_starts.items[chain->word_starts.count - words];
            chain->starts.items[count] = start;
            chain->sizes.items[count] = (uint32_t)chain->text.size - start;
        }
        buffer_add_byte(&chain->text, ' ');
    }
    return (WordBlock){count, chain->text.data, chain->starts.items, chain->sizes.items, NULL};
}

/* With `split`, the current document has terms in more than one spill. */
static bool spill(Census *census, bool split, Error *error) {
    census->has_spilled = true;
    TermCount term;
    uint32_t last_document;
    for (size_t place = 0; term_table_next(census->table, &place, &term, &last_document);) {
        bool in_split = split && last_document == census->document;
        if (!term_sums_add(census->spilled, term, in_split ? census->documents : 0, error))
            return false;
    }
    term_table_clear(census->table);
    census->document = 1;
    return true;
}

bool census_count(Census *census, Span text, Row *row, Error *error) {
    census->document++;
    census->documents++;
    census->chain.unbroken = 0;
    bool split = false;
    size_t next_pulse = PULSE_BYTES;
    words_start(census->scanner, text);
    for (WordBlock block; words_next(census->scanner, &block);) {
        row->words += block.count;
        term_table_add(census->table, &block, census->document);
        if (census->ngrams > 1) {
            WordBlock ngrams = chain_block(&census->chain, &block, census->ngrams);
            term_table_add(census->table, &ngrams, census->document);
        }
        if (term_table_is_full(census->table, census->table_memory)) {
            split |= !words_at_end(census->scanner);
            if (!spill(census, split, error))
                return false;
        }
        if (words_progress(census->scanner) >= next_pulse) {
            next_pulse += PULSE_BYTES;
            if (!pulse_beat(census->pulse))
                break;
        }
    }
    row->invalid_bytes = words_saw_invalid(census->scanner);
    /* The rest of a split document must not share its counts with a later one. */
    return !(split || census->document == UINT32_MAX) || spill(census, split, error);
}

bool census_has_spilled(const Census *census) {
    return census->has_spilled;
}

SorterEvent census_next(Census *census, TermCount *term, Error *error) {
    uint32_t last_document;
    if (!census->has_spilled)
        return term_table_next(census->table, &census->place, term, &last_document) ? SORTER_PAIR
                                                                                    : SORTER_END;
    if (!census->reading && !spill(census, false, error))
        return SORTER_FAILED;
    census->reading = true;
    return term_sums_next(census->spilled, term, error);
}
