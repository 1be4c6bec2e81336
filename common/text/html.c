/* A page is read a stretch at a time. A first pass lists the stretch's stops, the bytes that may
 * mean something. A second takes the text up to each stop and, in nearly all cases, the tag up to
 * the next, with no branch that depends on the tag. All else goes to the full tokenizer. */
#include "common/text/html.h"

#include "common/text/ascii.h"
#include "common/text/decode.h"
#include "common/text/html_syntax.h"
#include "common/text/references.h"

enum { STRETCH = 4096, STOPS_AT_ONCE = 8 };

typedef struct {
    const HtmlElements *elements;
    HtmlPage *page;
    Pace *pace;
    const char *end;
    char *out;
    size_t open[HTML_COUNTERS];
    size_t foreign; /* open `svg` and `math` elements */
    bool in_body;
    struct {
        char *from; /* where `out` returns to when the element ends; NULL outside one */
        uint8_t counter;
        size_t divs;
    } hidden;
} Reader;

/* An end tag that closes nothing makes no gap. */
static inline char *count_tag(size_t *open, HtmlElement element, bool closing, char *out) {
    size_t before = open[element.counter], acts = (before != 0) | !closing;
    open[element.counter] = before + acts - 2 * (acts & closing);
    *out = element.gap;
    return out + (acts & (element.gap != 0));
}

static void put_text(Reader *reader, const char *at, const char *end) {
    reader->out = mempcpy(reader->out, at, (size_t)(end - at));
}

static void put_escapable_text(Reader *reader, const char *at, const char *end) {
    while (at < end) {
        const char *next = ascii_find(at, end, '&');
        put_text(reader, at, next);
        if (next < end)
            next = reference_decode(next, end, &reader->out);
        at = pace_add(reader->pace, next - at) ? next : end;
    }
}

/* Reads the content of an element that holds no markup, up to its end tag. */
static const char *read_raw_text(Reader *reader, const char *at, Span name, HtmlRole role) {
    const char *end = reader->end;
    if (role == ROLE_SCRIPT)
        return html_script_end(at, end, reader->pace);
    if (role != ROLE_PLAINTEXT)
        end = html_raw_text_end(at, end, name, reader->pace);
    if (role == ROLE_ESCAPABLE)
        put_escapable_text(reader, at, end);
    else if (role != ROLE_STYLE && (role != ROLE_NOFRAMES || reader->in_body))
        put_text(reader, at, end);
    return end;
}

/* Whether reading stops here. */
static bool note_charset(HtmlPage *page, const HtmlTag *tag) {
    Span charset = html_meta_charset(tag);
    if (charset.size && encoding_is_known(charset))
        page->charset = charset;
    else if (!page->unknown_charset.size)
        page->unknown_charset = charset;
    return page->charset.size > 0;
}

static const char *start_element(Reader *reader, const char *at, const HtmlTag *tag,
                                 HtmlElement element) {
    switch (element.role) {
    case ROLE_INLINE:
        return at;
    case ROLE_BLOCK:
    case ROLE_BREAK:
        reader->foreign = 0;
        return at;
    case ROLE_BODY:
        reader->in_body = true;
        return at;
    case ROLE_META:
        return reader->page->seeks_charset && note_charset(reader->page, tag) ? reader->end : at;
    case ROLE_HIDDEN:
        if (!reader->hidden.from) {
            reader->hidden.from = reader->out;
            reader->hidden.counter = element.counter;
            /* A template outlasts every end tag but its own. */
            reader->hidden.divs =
                span_is_nocase(tag->name, "template") ? 0 : reader->open[HTML_DIV_COUNTER];
        }
        return at;
    case ROLE_FOREIGN:
        reader->foreign += !tag->self_closed;
        return at;
    default:
        if (reader->foreign && element.role != ROLE_SCRIPT && element.role != ROLE_STYLE)
            return at;
        return read_raw_text(reader, at, tag->name, element.role);
    }
}

static void end_element(Reader *reader, HtmlElement element) {
    if (element.role == ROLE_FOREIGN && reader->foreign)
        reader->foreign--;
    else if (element.role == ROLE_BLOCK)
        reader->foreign = 0;
    if (!reader->hidden.from)
        return;
    bool closed = reader->open[reader->hidden.counter] == 0;
    if (closed || reader->open[HTML_DIV_COUNTER] < reader->hidden.divs) {
        reader->out = reader->hidden.from;
        if (!closed)
            *reader->out++ = element.gap;
        reader->open[reader->hidden.counter] = 0;
        reader->hidden.from = NULL;
    }
}

static const char *read_tag(Reader *reader, const char *at) {
    HtmlTag tag;
    at = html_read_tag(at, reader->end, &tag, reader->pace);
    if (!tag.whole)
        return at;
    HtmlElement element = html_element(reader->elements, tag.name);
    reader->out = count_tag(reader->open, element, tag.closing, reader->out);
    if (tag.closing) {
        end_element(reader, element);
        return at;
    }
    if (tag.self_closed && element.role >= ROLE_HIDDEN &&
        (reader->foreign || reader->page->is_xml)) {
        reader->open[element.counter]--;
        return at;
    }
    return start_element(reader, at, &tag, element);
}

static const char *read_markup(Reader *reader, const char *at) {
    const char *end = reader->end;
    char next = (char)(at + 1 < end ? at[1] : 0);
    if (ascii_is_letter(next) || (next == '/' && at + 2 < end && ascii_is_letter(at[2])))
        return read_tag(reader, at);
    if (ascii_starts(at, end, "<!--"))
        return html_skip_comment(at + 4, end, reader->pace);
    if ((reader->foreign || reader->page->is_xml) && ascii_starts(at, end, "<![CDATA[")) {
        const char *close = ascii_find_text(at, end, "]]>");
        put_text(reader, at + strlen("<![CDATA["), close);
        return ascii_skip_past(close, end, "]]>");
    }
    if (next == '!' || next == '?' || (next == '/' && at + 2 < end))
        return ascii_skip_past(at, end, ">");
    *reader->out++ = '<';
    return at + 1;
}

/* Reads whatever starts at a stop, and returns what follows it. */
static const char *read_stop(Reader *reader, const char *at) {
    if (*at == '<')
        return read_markup(reader, at);
    if (*at == '&')
        return reference_decode(at, reader->end, &reader->out);
    if (*at)
        *reader->out++ = *at;
    return at + 1;
}

/* A bit for each of 64 bytes that is `<`, `>`, `&`, `'` or NUL. */
static inline uint64_t stop_bits(const char *at) {
    uint64_t bits = 0;
    for (int part = 0; part < 64; part += 16) {
        Sixteen bytes = sixteen_load(at + part);
        bits |= sixteen_bits((Sixteen)(((bytes | 2) == '>') | ((bytes | 1) == '\'') | (bytes == 0)))
                << part;
    }
    return bits;
}

/* Compilers call a function for their own where the processor may lack the instruction. */
static inline size_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56;
}

/* Writes a fixed number of stops at a time, some of them void, to keep the loop predictable. */
static size_t list_stops(const char *text, size_t size, uint16_t *stops) {
    size_t count = 0;
    for (size_t block = 0; block < size; block += 64) {
        uint64_t bits = stop_bits(text + block);
        if (size - block < 64)
            bits &= (UINT64_C(1) << (size - block)) - 1;
        uint16_t *next = stops + count;
        count += count_bits(bits);
        do
            for (int turn = 0; turn < STOPS_AT_ONCE; turn++, bits &= bits - 1)
                *next++ = (uint16_t)(block + (size_t)__builtin_ctzll(bits | UINT64_C(1) << 63));
        while (bits);
    }
    return count;
}

/* Whether `close`, the first stop after the `<` at `open`, is outside a quoted value: it is, unless
 * the last quote before it could open one. */
static bool is_outside_quotes(const char *open, const char *close) {
    while (close > open && *close != '"')
        close--;
    return close == open || (close[-1] != '=' && (uint8_t)close[-1] > ' ');
}

/* The element, if `open` to `close`, two stops in a row, is the tag of one with a quick slot. */
static inline const HtmlElement *quick_element(const HtmlElements *elements, const char *open,
                                               const char *close) {
    const char *name = open + 1 + (open[1] == '/');
    uint64_t word;
    memcpy(&word, name, sizeof word);
    /* Letters have the bit 0x40, and what may follow a name does not. */
    int bits = __builtin_ctzll((~word & 0x4040404040404040u) | UINT64_C(0x40) << 56) - 6;
    char after = (char)(word >> bits);
    word = (word | 0x2020202020202020u) & ((UINT64_C(1) << bits) - 1);
    const HtmlQuickSlot *slot = &elements->quick[html_quick_place(word)];

    bool known = (*open == '<') & (*close == '>') & (slot->name == word);
    bool ends_value =
        (after == ' ') & (close[-1] == '"') & (close[-2] != '=') & ((uint8_t)close[-2] > ' ');
    if (__builtin_expect(known & ((after == '>') | ends_value), 1))
        return &slot->element;
    bool ends_name = ascii_is_space(after) || after == '/';
    return known && ends_name && is_outside_quotes(open, close) ? &slot->element : NULL;
}

/* Copies more than it must, into the room that html_extract() leaves. */
static inline char *copy_text(char *out, const char *at, const char *end) {
    size_t size = (size_t)(end - at), done = 0;
    do
        memcpy(out + done, at + done, 64);
    while ((done += 64) < size);
    return out + size;
}

/* Returns where the next stretch starts, which is later than `limit` if markup crosses it. */
static const char *read_stretch(Reader *reader, const char *start, const char *limit) {
    uint16_t stops[STRETCH + STOPS_AT_ONCE + 1];
    size_t count = list_stops(start, (size_t)(limit - start), stops);
    stops[count] = count ? stops[count - 1] : 0;

    const HtmlElements *elements = reader->elements;
    const char *at = start;
    char *out = reader->out;
    bool is_plain = !reader->foreign && !reader->hidden.from;
    for (size_t next = 0; next < count;) {
        const char *open = start + stops[next], *close = start + stops[next + 1];
        out = copy_text(out, at, open);
        const HtmlElement *element =
            close - open >= 2 ? quick_element(elements, open, close) : NULL;
        if (element && is_plain) {
            out = count_tag(reader->open, *element, open[1] == '/', out);
            at = close + 1;
            next += 2;
            continue;
        }
        reader->out = out;
        at = read_stop(reader, open);
        if (at >= limit)
            return at;
        out = reader->out;
        is_plain = !reader->foreign && !reader->hidden.from;
        while (next < count && start + stops[next] < at)
            next++;
    }
    reader->out = copy_text(out, at, limit);
    return limit;
}

void html_extract(const HtmlElements *elements, HtmlPage *page, Buffer *out, Pace *pace) {
    Span text = page->text;
    Reader reader = {.elements = elements, .page = page, .pace = pace};
    reader.end = text.data + text.size;
    /* Only character references grow, by a fifth at most. */
    reader.out = buffer_reserve(out, text.size + text.size / 5 + 1);
    reader.open[HTML_BREAK_COUNTER] = SIZE_MAX / 2;

    for (const char *at = text.data;
         at < reader.end && pace_add(pace, LESSER(reader.end - at, STRETCH));)
        at = read_stretch(&reader, at, at + LESSER(reader.end - at, STRETCH));
    out->size = (size_t)((reader.hidden.from ? reader.hidden.from : reader.out) - out->data);
}
