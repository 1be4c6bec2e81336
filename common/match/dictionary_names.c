#include "common/match/dictionary_names.h"

#include "common/base/hash.h"

#include <stdlib.h>

static uint32_t *slot_of(const Names *names, Span name) {
    for (size_t at = hash_span(name, 0);; at++) {
        uint32_t *slot = &names->slots[at & (names->slot_count - 1)];
        if (!*slot || span_equal(names->spellings.items[*slot - 1], name))
            return slot;
    }
}

static void grow(Names *names) {
    free(names->slots);
    names->slot_count = GREATER(4 * names->slot_count, 8);
    names->slots = memory_zeroed(names->slot_count, sizeof *names->slots);
    for (uint32_t number = 0; number < names->spellings.count; number++)
        *slot_of(names, names->spellings.items[number]) = number + 1;
}

uint32_t names_find(const Names *names, Span name) {
    return names->slots ? *slot_of(names, name) - 1 : NAME_ABSENT;
}

uint32_t names_add(Names *names, Span name) {
    if (!names->slots || 2 * names->spellings.count >= names->slot_count)
        grow(names);
    uint32_t *slot = slot_of(names, name);
    if (!*slot) {
        ARRAY_PUSH(names->spellings, name);
        *slot = (uint32_t)names->spellings.count;
    }
    return *slot - 1;
}

void names_free(Names *names) {
    free(names->spellings.items);
    free(names->slots);
    *names = (Names){0};
}
