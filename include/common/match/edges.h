/* The edges of a trie or an automaton: a map from two numbers to a third, which is never zero. It
 * is one flat array. All zeros is an empty map that edges_reserve() makes usable. */
#pragma once

#include "common/base/span.h"

typedef struct {
    uint32_t from, by, to;
} Edge;

typedef struct {
    Edge *slots;
    size_t slot_count, count;
} Edges;

void edges_reserve(Edges *edges, size_t more);
void edges_free(Edges *edges);

/* The edge, valid until the next call. If it is new, the caller must set its `to`. */
Edge *edges_add(Edges *edges, uint32_t from, uint32_t by);

static inline Edge *edges_home(const Edges *edges, uint32_t from, uint32_t by) {
    uint64_t hash = ((uint64_t)from << 32 | by) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9u;
    return &edges->slots[(hash >> 32) * edges->slot_count >> 32];
}

/* The edge, or the empty slot where it belongs. */
static inline Edge *edges_slot(const Edges *edges, uint32_t from, uint32_t by) {
    Edge *slot = edges_home(edges, from, by);
    while (slot->to && ((slot->from ^ from) | (slot->by ^ by)))
        if (++slot == edges->slots + edges->slot_count)
            slot = edges->slots;
    return slot;
}

/* Zero where there is no such edge. */
static inline uint32_t edges_find(const Edges *edges, uint32_t from, uint32_t by) {
    return edges_slot(edges, from, by)->to;
}
