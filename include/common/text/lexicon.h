/* A set of folded words, each with a value. It is two flat arrays, so a copy of them is a lexicon
 * too. KEY_READ bytes can be read from the start of every word passed in. */
#pragma once

#include "common/base/hash.h"
#include "common/text/word_key.h"

/* A word is known by its place in `records`, which is never zero: there lie its value, its size
 * and its bytes. A slot holds such a place, and in the bits left over a part of the word's hash,
 * so that a search seldom reads another word's record. All zeros is an empty lexicon that
 * lexicon_reserve() makes usable. */
typedef struct {
    uint32_t *slots, *records;
    size_t slot_count, record_size, record_capacity, word_count;
    uint32_t place_mask;
} Lexicon;

enum { LEXICON_FIRST = 2, LEXICON_SLACK = KEY_READ / 4 };

void lexicon_reserve(Lexicon *lexicon, size_t words, size_t bytes);
void lexicon_free(Lexicon *lexicon);

/* Returns the word's place. A new word has the value zero. */
uint32_t lexicon_add(Lexicon *lexicon, Span word, uint64_t hash);

static inline uint64_t lexicon_hash(Span word) {
    return word.size <= KEY_SIZE ? key_hash(word) : hash_span(word, 0);
}

static inline Span lexicon_word(const Lexicon *lexicon, size_t place) {
    return (Span){(const char *)&lexicon->records[place + 2], lexicon->records[place + 1]};
}

/* The words lie from LEXICON_FIRST to `record_size`, in the order in which they were added. */
static inline size_t lexicon_next(const Lexicon *lexicon, size_t place) {
    return place + 2 + ((size_t)lexicon->records[place + 1] + 3) / 4;
}

static inline uint32_t *lexicon_home(const Lexicon *lexicon, uint64_t hash) {
    return &lexicon->slots[(hash >> 32) * lexicon->slot_count >> 32];
}

/* The slot that holds the word, or the empty one where it belongs. */
static inline uint32_t *lexicon_slot(const Lexicon *lexicon, Span word, uint64_t hash) {
    uint32_t *slot = lexicon_home(lexicon, hash);
    while (*slot) {
        if (((*slot ^ hash) & ~lexicon->place_mask) == 0) {
            Span held = lexicon_word(lexicon, *slot & lexicon->place_mask);
            if (held.size == word.size && !key_difference(held.data, word.data, word.size) &&
                (word.size <= KEY_SIZE || span_equal(held, word)))
                break;
        }
        if (++slot == lexicon->slots + lexicon->slot_count)
            slot = lexicon->slots;
    }
    return slot;
}

/* The word's value, or zero where it is absent. */
static inline uint32_t lexicon_find(const Lexicon *lexicon, Span word, uint64_t hash) {
    return lexicon->records[*lexicon_slot(lexicon, word, hash) & lexicon->place_mask];
}
