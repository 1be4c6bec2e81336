#include "common/match/window.h"

#include <stdlib.h>

void window_init(Window *window, const Tables *tables, Kernel kernel, Pulse pulse) {
    *window = (Window){.tables = tables, .pulse = pulse, .finder.automaton.tables = tables};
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
    window->base = window->size = window->done = window->ready = 0;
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
    window->done = window->ready = 0;
}

static void add_block(Window *window, const WordBlock *block) {
    size_t size = window->size;
    window->size += block->count;
    ARRAY_RESERVE(window->values, window->size + KERNEL_SLACK);
    word_cache_look_up(window->cache, block, window->values.items + size);
    window->values.items[window->size] = 0;
    if (window->tables->longest_phrase > 1) {
        ARRAY_RESERVE(window->hard, window->size + 1);
        memcpy(window->hard.items + size, block->hard, block->count);
        window->hard.items[window->size] = 0;
    }
    if (window->placed) {
        ARRAY_RESERVE(window->places, window->size);
        for (size_t at = 0; at < block->count; at++)
            window->places.items[size + at] = words_place(window->scanner, at);
    }
}

/* At least half of the words held become ready, so that none is moved or searched often. */
static bool refill(Window *window) {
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
    window->ready = window->ended ? window->size : window->size - ahead;
    if (ahead && window->ready)
        phrases_start(&window->finder, window->values.items, window->hard.items, window->size);
    return window->ready > 0;
}

bool window_next(Window *window, Stretch *stretch) {
    if (window->done == window->ready && !refill(window))
        return false;
    *stretch = (Stretch){.base = window->base,
                         .from = window->done,
                         .to = LESSER(window->ready, window->done + PHRASE_STARTS),
                         .values = window->values.items,
                         .places = window->places.items};
    if (window->tables->longest_phrase > 1)
        stretch->match_count =
            phrases_find(&window->finder, stretch->from, stretch->to, &stretch->matches);
    window->done = stretch->to;
    return true;
}
