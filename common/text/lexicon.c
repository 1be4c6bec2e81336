#include "common/text/lexicon.h"

#include <stdlib.h>

static uint32_t slot_for(const Lexicon *lexicon, size_t place, uint64_t hash) {
    return ((uint32_t)hash & ~lexicon->place_mask) | (uint32_t)place;
}

void lexicon_reserve(Lexicon *lexicon, size_t words, size_t bytes) {
    words += lexicon->word_count;
    lexicon->record_size = GREATER(lexicon->record_size, (size_t)LEXICON_FIRST);
    lexicon->record_capacity = lexicon->record_size + 3 * words + bytes / 4 + 64;
    if (lexicon->record_capacity > UINT32_MAX)
        out_of_memory();
    lexicon->records =
        memory_resize(lexicon->records, lexicon->record_capacity + LEXICON_SLACK, sizeof(uint32_t));
    lexicon->records[0] = lexicon->records[1] = 0;
    lexicon->place_mask = UINT32_MAX >> __builtin_clz((uint32_t)lexicon->record_capacity);

    /* Most searches in a small lexicon fail, and are quickest where the first slot is empty. */
    free(lexicon->slots);
    lexicon->slot_count = 2 * words + LESSER(6 * words, (size_t)1 << 15) + 64;
    lexicon->slots = memory_zeroed(lexicon->slot_count, sizeof(uint32_t));
    for (size_t place = LEXICON_FIRST; place < lexicon->record_size;
         place = lexicon_next(lexicon, place)) {
        Span word = lexicon_word(lexicon, place);
        uint64_t hash = lexicon_hash(word);
        *lexicon_slot(lexicon, word, hash) = slot_for(lexicon, place, hash);
    }
}

uint32_t lexicon_add(Lexicon *lexicon, Span word, uint64_t hash) {
    uint32_t *slot = lexicon_slot(lexicon, word, hash);
    if (*slot)
        return *slot & lexicon->place_mask;
    size_t place = lexicon->record_size;
    if (place + 3 + word.size / 4 > lexicon->record_capacity ||
        5 * lexicon->word_count >= 3 * lexicon->slot_count) {
        lexicon_reserve(lexicon, lexicon->word_count + 1, 4 * place + word.size);
        slot = lexicon_slot(lexicon, word, hash);
    }
    *slot = slot_for(lexicon, place, hash);
    lexicon->records[place] = 0;
    lexicon->records[place + 1] = (uint32_t)word.size;
    WordKey key = key_of(word);
    memcpy(&lexicon->records[place + 2], &key, sizeof key);
    if (word.size > KEY_SIZE) {
        lexicon->records[place + 2 + word.size / 4] = 0;
        memcpy(&lexicon->records[place + 2], word.data, word.size);
    }
    lexicon->record_size = lexicon_next(lexicon, place);
    lexicon->word_count++;
    return (uint32_t)place;
}

void lexicon_free(Lexicon *lexicon) {
    free(lexicon->slots);
    free(lexicon->records);
    *lexicon = (Lexicon){0};
}
