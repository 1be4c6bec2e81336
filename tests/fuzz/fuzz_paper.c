#include "common/base/codec.h"
#include "fuzz/extraction.h"

/* Form feeds part the input into the files a.tex, b.tex and so on. */
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    Buffer files = {0};
    Span rest = {data, size};
    char path[] = "a.tex";
    do {
        put_span(&files, span_of(path));
        put_span(&files, span_cut(&rest, '\f'));
    } while (rest.size && path[0]++ < 'z');
    fuzz_extraction(DOCUMENT_PAPER, SPAN(""), buffer_span(&files));
    buffer_free(&files);
    return 0;
}
