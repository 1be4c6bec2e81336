#include "common/match/automaton.h"

#include <stdlib.h>

/* What was learnt is forgotten past this many steps and states, beside those of the trie itself. */
enum { REMEMBERED = 1 << 19 };

static uint32_t prepend(Automaton *automaton, uint32_t node, uint32_t depth, uint32_t rest) {
    Edge *known = edges_add(&automaton->by_parts, node, rest);
    if (!known->to) {
        known->to = (uint32_t)automaton->states.count;
        uint32_t term = edges_find(&automaton->tables->long_phrases, node, 0);
        uint32_t output = term ? known->to : automaton->states.items[rest].output;
        ARRAY_PUSH(automaton->states, (State){node, depth, rest, term, output});
    }
    return known->to;
}

/* Puts before `list` the children of the state's first node; those of the root for state zero. */
static uint32_t extend(Automaton *automaton, uint32_t state, uint32_t symbol, uint32_t list) {
    const Tables *tables = automaton->tables;
    State first = automaton->states.items[state];
    bool hard = state && (symbol & 1);
    for (uint32_t token = symbol >> 1; token; token = follow(tables->wider_in_phrase, token)) {
        uint32_t child = edges_find(&tables->long_phrases, first.node, phrase_symbol(token, hard));
        if (child)
            list = prepend(automaton, child, first.depth + 1, list);
    }
    return list;
}

/* A list's step builds on that of its tail. Steps are stored plus one, as zero means unknown. */
static uint32_t step(Automaton *automaton, uint32_t state, uint32_t symbol) {
    uint32_t known;
    while (!(known = edges_find(&automaton->steps, state, symbol))) {
        ARRAY_PUSH(automaton->pending, state);
        if (!state)
            break;
        state = automaton->states.items[state].rest;
    }
    uint32_t next = known ? known - 1 : 0;
    while (automaton->pending.count) {
        state = automaton->pending.items[--automaton->pending.count];
        next = extend(automaton, state, symbol, next);
        edges_add(&automaton->steps, state, symbol)->to = next + 1;
    }
    return next;
}

static void start_afresh(Automaton *automaton) {
    edges_free(&automaton->by_parts);
    edges_free(&automaton->steps);
    edges_reserve(&automaton->steps, 1024);
    automaton->states.count = 0;
    ARRAY_PUSH(automaton->states, (State){0});
}

void automaton_run(Automaton *automaton, const uint32_t *values, const uint8_t *hard,
                   size_t count) {
    size_t learnt = automaton->steps.count + automaton->states.count;
    if (!learnt || learnt > REMEMBERED + 4 * automaton->tables->long_phrases.count)
        start_afresh(automaton);
    ARRAY_RESERVE(automaton->reached, count);
    uint32_t state = 0;
    for (size_t at = count; at-- > 0;) {
        uint32_t symbol = phrase_symbol(word_id(values[at]), state && hard[at + 1]);
        state = values[at] & WORD_CONTINUES ? step(automaton, state, symbol) : 0;
        automaton->reached.items[at] = state;
    }
}

void automaton_free(Automaton *automaton) {
    edges_free(&automaton->by_parts);
    edges_free(&automaton->steps);
    free(automaton->states.items);
    free(automaton->pending.items);
    free(automaton->reached.items);
}
