#include "common/match/edges.h"

#include <stdlib.h>

void edges_reserve(Edges *edges, size_t more) {
    Edges old = *edges;
    size_t count = old.count + more;
    /* A small map is kept emptier, so that a failing search mostly ends at its first slot. */
    edges->slot_count = 2 * count + LESSER(6 * count, (size_t)1 << 13) + 16;
    if (edges->slot_count > UINT32_MAX)
        out_of_memory();
    edges->slots = memory_zeroed(edges->slot_count, sizeof(Edge));
    for (size_t at = 0; at < old.slot_count; at++)
        if (old.slots[at].to)
            *edges_slot(edges, old.slots[at].from, old.slots[at].by) = old.slots[at];
    free(old.slots);
}

Edge *edges_add(Edges *edges, uint32_t from, uint32_t by) {
    if (5 * edges->count >= 3 * edges->slot_count)
        edges_reserve(edges, edges->count + 1);
    Edge *slot = edges_slot(edges, from, by);
    edges->count += !slot->to;
    slot->from = from;
    slot->by = by;
    return slot;
}

void edges_free(Edges *edges) {
    free(edges->slots);
    *edges = (Edges){0};
}
