#include "common/match/totals.h"

#include <stdlib.h>

void totals_init(Totals *totals, size_t limit) {
    *totals = (Totals){.counts = memory_zeroed(limit, sizeof(uint64_t)),
                       .touched = memory_zeroed(limit + KERNEL_SLACK, sizeof(uint32_t))};
    totals->set.ranks = memory_zeroed(limit / 64 + 1, sizeof(uint32_t));
    for (size_t level = 0; level < COUNT_OF(totals->set.bits); level++) {
        limit = limit / 64 + 1;
        totals->set.bits[level] = memory_zeroed(limit, sizeof(uint64_t));
    }
    totals->set.top_words = limit;
}

void totals_free(Totals *totals) {
    for (size_t level = 0; level < COUNT_OF(totals->set.bits); level++)
        free(totals->set.bits[level]);
    free(totals->set.ranks);
    free(totals->counts);
    free(totals->touched);
    free(totals->numbers.items);
    free(totals->sums.items);
}

void totals_add_each(Totals *totals, const uint32_t *values, size_t count, unsigned shift) {
    /* A copy, whose size the compiler can keep in a register. */
    Totals local = {.counts = totals->counts, .touched = totals->touched, .size = totals->size};
    for (size_t at = 0; at < count; at++)
        totals_add(&local, values[at] >> shift, 1);
    totals->size = local.size;
}

size_t totals_take(Totals *totals, const KernelOps *ops, uint32_t base) {
    size_t size = totals->size;
    ARRAY_RESERVE(totals->numbers, size + KERNEL_SLACK);
    ARRAY_RESERVE(totals->sums, size);
    uint32_t *numbers = totals->numbers.items;
    uint64_t *counts = totals->counts, *sums = totals->sums.items;
    ops->order(&totals->set, totals->touched, size, numbers);
    for (size_t at = 0; at < size; at++) {
        uint32_t number = numbers[at];
        sums[at] = counts[number];
        counts[number] = 0;
        numbers[at] = number - base;
    }
    totals->size = 0;
    return size;
}
