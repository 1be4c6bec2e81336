#include "common/text/word_cache.h"

#include <stdlib.h>

struct WordCache {
    const KernelOps *ops;
    const Lexicon *lexicon;
    uint32_t (*otherwise)(const void *context, Span word);
    const void *context;
    void *memory;
    CacheSlot *slots;
    uint32_t places[BLOCK_WORDS + KERNEL_SLACK], missed[BLOCK_WORDS + KERNEL_SLACK];
    uint64_t hashes[BLOCK_WORDS];
};

WordCache *word_cache_create(Kernel kernel, const Lexicon *lexicon,
                             uint32_t (*otherwise)(const void *context, Span word),
                             const void *context) {
    WordCache *cache = NEW(WordCache);
    cache->ops = kernel_ops(kernel);
    cache->lexicon = lexicon;
    cache->otherwise = otherwise;
    cache->context = context;
    char *memory = cache->memory = memory_zeroed(CACHE_SLOTS + 1, sizeof(CacheSlot));
    cache->slots = (CacheSlot *)(memory + -(uintptr_t)memory % sizeof(CacheSlot));
    return cache;
}

void word_cache_free(WordCache *cache) {
    if (cache)
        free(cache->memory);
    free(cache);
}

/* Each pass asks for the memory that the next one reads, so that the waits overlap. */
void word_cache_look_up(WordCache *cache, const WordBlock *block, uint32_t *values) {
    const Lexicon lexicon = *cache->lexicon;
    size_t misses = cache->ops->probe(cache->slots, block, cache->places, values, cache->missed);
    for (size_t miss = 0; miss < misses; miss++) {
        cache->hashes[miss] = lexicon_hash(word_at(block, cache->missed[miss]));
        __builtin_prefetch(lexicon_home(&lexicon, cache->hashes[miss]));
    }
    for (size_t miss = 0; miss < misses; miss++) {
        uint32_t slot = *lexicon_home(&lexicon, cache->hashes[miss]);
        __builtin_prefetch(&lexicon.records[slot & lexicon.place_mask]);
    }
    for (size_t miss = 0; miss < misses; miss++) {
        uint32_t at = cache->missed[miss];
        Span word = word_at(block, at);
        uint32_t value = lexicon_find(&lexicon, word, cache->hashes[miss]);
        if (cache->otherwise && !value)
            value = cache->otherwise(cache->context, word);
        values[at] = value;
        /* A key without padding could be the start of a longer word. */
        if (word.size < KEY_SIZE) {
            WordKey key = key_of(word);
            CacheSlot *slot = &cache->slots[cache->places[at]];
            memcpy(slot, &key, sizeof key);
            slot->value = value;
        }
    }
}
