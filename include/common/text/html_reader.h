/* Private to html.c: the state of a page that is being read, and the reading of any markup. */
#pragma once

#include "common/text/html.h"
#include "common/text/html_elements.h"

typedef struct {
    const HtmlElements *elements;
    HtmlPage *page;
    Pace *pace;
    const char *end;
    char *out;
    ptrdiff_t open[HTML_COUNTERS];
    size_t foreign; /* open `svg` and `math` elements */
    bool in_body;
    struct {
        char *from; /* where `out` returns to when the element ends; NULL outside one */
        uint8_t counter;
        ptrdiff_t divs;
    } hidden;
} HtmlReader;

/* Reads the markup, reference or plain byte at `at`, and returns what follows it. */
const char *html_read_stop(HtmlReader *reader, const char *at);
