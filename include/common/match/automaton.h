/* Finds long phrases in one step per word, however they repeat themselves or each other.
 *
 * It reads the words backwards, so that its state at a word tells which phrases start there. A
 * state is the list of trie nodes that the text has reached, deepest first, and lists share their
 * tails. Without wildcards that is Aho-Corasick; with them there are too many states to build
 * ahead, so each state and step is made when the text first needs it. */
#pragma once

#include "common/match/image.h"

/* State zero is the empty list. */
typedef struct {
    uint32_t node, depth;
    uint32_t rest;   /* the state without this node */
    uint32_t term;   /* the phrase that this node completes, or zero */
    uint32_t output; /* the first state in this list that has a term, or zero */
} State;

/* All zeros but `tables` is a new automaton. */
typedef struct {
    const Tables *tables;
    ARRAY(State) states;
    Edges by_parts, steps;
    ARRAY(uint32_t) pending;
    ARRAY(uint32_t) reached; /* the state at each word of the last run */
} Automaton;

/* `hard` has an item behind the last word. */
void automaton_run(Automaton *automaton, const uint32_t *values, const uint8_t *hard, size_t count);
void automaton_free(Automaton *automaton);
