#include "common/match/window.h"

#include <stdlib.h>

void window_init(Window *window, const Tables *tables, Kernel kernel, Pulse pulse) {
    *window = (Window){.tables = tables, .pulse = pulse, .finder.automaton.tables = tables};
    window->finder.ops = kernel_ops(kernel);
    window->scanner = words_create(&tables->rules, kernel);
    window->cache = word_cache_create(kernel, &tables->words,
                                      tables->stem_count ? tables_find_stem : NULL, tables);
}

void window_free(Window *window) {
    words_free(window->scanner);
    word_cache_free(window->cache);
    phrases_free(&window->finder);
    free(window->values.items);
    free(window->hard.items);
    free(window->places.items);
}

void window_start(Window *window, Span text, bool placed) {
    (placed ? words_start_placed : words_start)(window->scanner, text);
    window->base = window->size = window->done = 0;
    window->next_beat = PULSE_BYTES;
    window->placed = placed;
    window->ended = false;
}

static void forget_done(Window *window) {
    size_t done = window->done, kept = window->size - done;
    if (done && kept) {
        memmove(window->values.items, window->values.items + done, kept * sizeof(uint32_t));
        memmove(window->hard.items, window->hard.items + done, kept);
        if (window->placed)
            memmove(window->places.items, window->places.items + done, kept * sizeof(WordPlace));
    }
    window->base += done;
    window->size = kept;
    window->done = 0;
}

static void add_block(Window *window, const WordBlock *block) {
    size_t size = window->size;
    window->size += block->count;
    ARRAY_RESERVE(window->values, window->size + 1 + KERNEL_SLACK);
    word_cache_look_up(window->cache, block, window->values.items + size);
    window->values.items[window->size] = 0;
    if (window->tables->longest_phrase > 1) {
        ARRAY_RESERVE(window->hard, window->size);
        memcpy(window->hard.items + size, block->hard, block->count);
    }
    if (window->placed) {
        ARRAY_RESERVE(window->places, window->size);
        for (size_t at = 0; at < block->count; at++)
            window->places.items[size + at] = words_place(window->scanner, at);
    }
}

/* A stretch takes at least half of the words held, so that none is moved or searched often. */
bool window_next(Window *window, Stretch *stretch) {
    size_t ahead = window->tables->longest_phrase - 1;
    if (window->ended)
        return false;
    forget_done(window);
    do {
        WordBlock block;
        words_next(window->scanner, &block);
        add_block(window, &block);
        window->ended = words_at_end(window->scanner);
        if (words_progress(window->scanner) >= window->next_beat) {
            window->next_beat = words_progress(window->scanner) + PULSE_BYTES;
            if (!pulse_beat(window->pulse))
                return false;
        }
    } while (!window->ended && window->size <= 2 * ahead);
    window->done = window->ended ? window->size : window->size - ahead;
    *stretch = (Stretch){.base = window->base,
                         .size = window->done,
                         .values = window->values.items,
                         .places = window->places.items};
    if (ahead) {
        PhraseText text = {window->values.items, window->hard.items, window->size, window->done};
        stretch->match_count = phrases_find(&window->finder, text, &stretch->matches);
    }
    return true;
}
