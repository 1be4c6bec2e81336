#include "common/base/tally.h"

#include <stdio.h>
#include <stdlib.h>

void tally_add(Tally *tally, Span name, uint64_t count) {
    bool fits = name.size < TALLY_NAME_SIZE && !(name.size && memchr(name.data, 0, name.size));
    if (!fits)
        name = SPAN("other");
    for (size_t at = 0; at < tally->count; at++) {
        if (span_is(name, tally->entries[at].name)) {
            tally->entries[at].count += count;
            return;
        }
    }
    if (tally->count >= TALLY_NAMES && !span_is(name, "other")) {
        tally_add(tally, SPAN("other"), count);
        return;
    }
    snprintf(tally->entries[tally->count].name, TALLY_NAME_SIZE, "%.*s", SPAN_ARGS(name));
    tally->entries[tally->count++].count = count;
}

void tally_encode(const Tally *tally, Buffer *out) {
    for (size_t at = 0; at < tally->count; at++) {
        put_span(out, span_of(tally->entries[at].name));
        put_number(out, tally->entries[at].count);
    }
}

void tally_add_encoded(Tally *tally, Span encoded) {
    for (Cursor in = {encoded, false}; in.rest.size;) {
        Span name = get_span(&in);
        tally_add(tally, name, get_number(&in));
    }
}

static int by_count(const void *left, const void *right) {
    const TallyEntry *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->name, b->name);
}

void tally_sort(Tally *tally) {
    qsort(tally->entries, tally->count, sizeof *tally->entries, by_count);
}
