#include "common/match/dictionary.h"

#include "common/base/file.h"

#include <stdlib.h>
#include <unistr.h>

void dictionary_from_list(Dictionary *dictionary, const char *name, Span list) {
    *dictionary = (Dictionary){0};
    ARRAY_PUSH(dictionary->paths, name);
    for (uint32_t line = 1; list.size; line++) {
        Span text = span_trim(span_cut_line(&list));
        if (line == 1 && span_starts(text, DICTIONARY_RULES_MARK))
            dictionary->noted_rules = span_from(text, strlen(DICTIONARY_RULES_MARK));
        if (!text.size || text.data[0] == '#')
            continue;
        uint32_t column = (uint32_t)dictionary->columns.count;
        ARRAY_PUSH(dictionary->entries, (Entry){text, 1, column, line, 0, false});
        ARRAY_PUSH(dictionary->columns, text);
    }
}

bool dictionary_load(Dictionary *dictionary, const DictionaryRequest *request, Warnings *warnings,
                     Error *error) {
    (void)warnings;
    *dictionary = (Dictionary){0};
    if (request->paths.count != 1)
        return FAIL(error, "give one dictionary");
    const char *path = request->paths.items[0];
    Buffer bytes = {0};
    bool read = file_read(path, 1u << 30, &bytes, error);
    Span text = buffer_span(&bytes);
    if (span_starts(text, "\xef\xbb\xbf"))
        text = span_from(text, 3);
    dictionary_from_list(dictionary, path, text);
    ARRAY_PUSH(dictionary->owned, bytes.data);
    if (!read)
        return false;
    if (u8_check((const uint8_t *)text.data, text.size))
        return FAIL(error, "%s is not UTF-8; name its encoding with --dictionary-encoding", path);
    buffer_format(&dictionary->summary, "%s: plain list, %zu terms\n", path,
                  dictionary->entries.count);
    return dictionary->entries.count || FAIL(error, "the dictionary %s has no entries", path);
}

void dictionary_free(Dictionary *dictionary) {
    for (size_t at = 0; at < dictionary->owned.count; at++)
        free(dictionary->owned.items[at]);
    free(dictionary->owned.items);
    free(dictionary->entries.items);
    free(dictionary->columns.items);
    free(dictionary->paths.items);
    buffer_free(&dictionary->summary);
    *dictionary = (Dictionary){0};
}
