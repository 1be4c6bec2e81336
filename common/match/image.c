#include "common/match/image.h"

#include <stdlib.h>

/* One array of the tables: where its pointer is, and its size in bytes. */
typedef struct {
    void *pointer;
    size_t size;
} Section;

enum { SECTION_COUNT = 13 };

typedef struct {
    Section sections[SECTION_COUNT];
} Layout;

typedef struct {
    Tables tables;
    size_t offsets[SECTION_COUNT]; /* zero for an array that is absent */
} Header;

/* The stop words come first, since they alone belong to the caller. */
static Layout layout_of(Tables *tables) {
    size_t by_id = tables->id_count * sizeof(uint32_t);
    return (Layout){{
        {&tables->rules.stop_words.data, tables->rules.stop_words.size},
        {&tables->words.slots, tables->words.slot_count * sizeof(uint32_t)},
        {&tables->words.records, tables->words.record_size * sizeof(uint32_t)},
        {&tables->stems.slots, tables->stems.slot_count * sizeof(Edge)},
        {&tables->stem_values, tables->stem_count * sizeof(uint32_t)},
        {&tables->wider, by_id},
        {&tables->wider_in_phrase, by_id},
        {&tables->same, by_id},
        {&tables->columns, by_id},
        {&tables->weights, tables->id_count * sizeof(double)},
        {&tables->strictness, by_id},
        {&tables->members.slots, tables->members.slot_count * sizeof(Edge)},
        {&tables->phrases.slots, tables->phrases.slot_count * sizeof(Edge)},
    }};
}

static void *array_of(Section section) {
    void *array;
    memcpy(&array, section.pointer, sizeof array);
    return array;
}

/* Keeps the next array aligned, and lets a key be read from the last word of a lexicon. */
static size_t padding_after(Section section) {
    return KEY_READ + -section.size % sizeof(double);
}

void image_write(const Tables *tables, Buffer *image) {
    Header header = {*tables, {0}};
    Layout layout = layout_of(&header.tables);
    size_t size = sizeof header;
    for (size_t at = 0; at < SECTION_COUNT; at++) {
        if (array_of(layout.sections[at])) {
            header.offsets[at] = size;
            size += layout.sections[at].size + padding_after(layout.sections[at]);
        }
    }
    char *bytes = buffer_reserve(image, size);
    image->size = size;
    for (size_t at = 0; at < SECTION_COUNT; at++) {
        Section section = layout.sections[at];
        if (!header.offsets[at])
            continue;
        memcpy(bytes + header.offsets[at], array_of(section), section.size);
        memset(bytes + header.offsets[at] + section.size, 0, padding_after(section));
        memset(section.pointer, 0, sizeof(void *));
    }
    memcpy(bytes, &header, sizeof header);
}

void image_read(Tables *tables, Span image) {
    Header header;
    memcpy(&header, image.data, sizeof header);
    *tables = header.tables;
    Layout layout = layout_of(tables);
    for (size_t at = 0; at < SECTION_COUNT; at++) {
        const char *array = header.offsets[at] ? image.data + header.offsets[at] : NULL;
        memcpy(layout.sections[at].pointer, &array, sizeof array);
    }
}

void tables_free(Tables *tables) {
    Layout layout = layout_of(tables);
    for (size_t at = 1; at < SECTION_COUNT; at++)
        free(array_of(layout.sections[at]));
}

uint32_t tables_find_stem(const void *context, Span word) {
    const Tables *tables = context;
    uint32_t node = 0;
    for (size_t at = 0; at < word.size; at++) {
        uint32_t next = edges_find(&tables->stems, node, (uint8_t)word.data[at]);
        if (!next)
            break;
        node = next;
    }
    return tables->stem_values[node];
}
