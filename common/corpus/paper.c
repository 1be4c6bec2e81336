/* --preset arxiv. An archive's TeX files make one paper. An archive that shows no TeX of its own
 * may be a collection, as arXiv's bulk tars are: its compressed members, its archives and its
 * folders that are named by an identifier are then papers each. */
#include "common/corpus/source_state.h"

static SourceEvent lacks_tex(Source *source, const char *what) {
    return source_problem(source, SOURCE_WARNING, "the paper has no row, as it %s%s%s",
                          what ? "is " : "holds no TeX file", what ? what : "",
                          what ? " and not TeX" : "");
}

SourceEvent paper_of_one_file(Source *source, Buffer *into, size_t start) {
    Span content = span_from(buffer_span(into), start), opening = span_trim(content);
    const char *other = sniff_binary(content);
    if (span_starts_nocase(opening, "<html") || span_starts_nocase(opening, "<!doctype html"))
        other = "HTML";
    if (other)
        return lacks_tex(source, other);

    Buffer front = {0};
    put_span(&front, SPAN("main.tex"));
    put_number(&front, content.size);
    buffer_reserve(into, front.size);
    memmove(into->data + start + front.size, into->data + start, content.size);
    memcpy(into->data + start, front.data, front.size);
    into->size += front.size;
    buffer_free(&front);
    source->record.type = DOCUMENT_PAPER;
    return SOURCE_DOCUMENT;
}

static bool has_begun(const Paper *paper) {
    return paper->files.size || paper->problem.size;
}

SourceEvent paper_finish(Source *source, Buffer *into) {
    Paper *paper = &source->inner->paper;
    source->name.size = source->inner->name_size;
    if (!has_begun(paper))
        return paper->held_papers ? STEP_AGAIN : lacks_tex(source, NULL);
    if (paper->folder.size) {
        buffer_add_byte(&source->name, '/');
        buffer_add(&source->name, buffer_span(&paper->folder));
    }
    SourceEvent event = paper->problem.size ? SOURCE_ERROR : SOURCE_DOCUMENT;
    source->record.type = DOCUMENT_PAPER;
    buffer_add(into, buffer_span(&paper->files));
    buffer_add(&source->record.problem, buffer_span(&paper->problem));
    paper->files.size = paper->problem.size = 0;
    paper->held_papers = true;
    return event;
}

/* The path up to the first folder that is named by an identifier, or nothing. */
static Span folder_of(const Paper *paper, Span path) {
    for (Span rest = path; rest.size && !paper->alone;) {
        Span part = span_cut(&rest, '/');
        if (rest.size && naming_is_arxiv_id(part))
            return (Span){path.data, (size_t)(part.data - path.data) + part.size};
    }
    return SPAN("");
}

/* `into` only lends its room. */
static void gather(Source *source, Span path, Buffer *into) {
    Paper *paper = &source->inner->paper;
    Buffer reason = {0};
    Stream *raw = source_member_bytes(source, &reason);
    if (raw) {
        size_t start = into->size;
        Layer layer;
        layer_open(&layer, raw, into);
        if (source_read_whole(source, layer.stream, into, start, &reason) == SOURCE_DOCUMENT) {
            put_span(&paper->files, path);
            put_span(&paper->files, span_from(buffer_span(into), start));
        }
        layer_close(&layer);
    }
    if (reason.size)
        buffer_format(&paper->problem, "its file %.*s: %s", SPAN_ARGS(path),
                      buffer_string(&reason));
    else if (paper->files.size > source->rules->max_document_size)
        refuse_size(source->rules, &paper->problem);
    buffer_free(&reason);
}

static bool may_be_paper(const Naming *naming) {
    return naming->archive || (naming->compressed && !naming->known &&
                               !naming_ends_in(naming->stem, "ps eps pdf svg dat csv fits bib"));
}

static bool is_pdf_paper(Span path) {
    Span name = naming_own_name(path);
    return span_ends_nocase(name, ".pdf") && naming_is_arxiv_id((Span){name.data, name.size - 4});
}

SourceEvent paper_take_member(Source *source, const Naming *naming, Buffer *into) {
    Container *container = source->inner;
    Paper *paper = &container->paper;
    Span path = container->member.path, folder = folder_of(paper, path);
    bool is_tex = naming_ends_in(naming->stem, "tex ltx latex");
    bool moved_on = !span_equal(folder, buffer_span(&paper->folder));
    if (has_begun(paper) && moved_on && (is_tex || paper->folder.size)) {
        container->member_waits = true;
        return paper_finish(source, into);
    }
    if (is_tex) {
        paper->folder.size = 0;
        buffer_add(&paper->folder, folder);
        path.size = (size_t)(naming->stem.data - path.data) + naming->stem.size;
        if (!paper->problem.size)
            gather(source, span_from(path, folder.size ? folder.size + 1 : 0), into);
        return STEP_AGAIN;
    }
    if (!paper->alone && !folder.size) {
        if (may_be_paper(naming) && (!has_begun(paper) || naming_is_arxiv_id(naming->stem))) {
            paper->held_papers = true;
            return source_enter_member(source, naming, into);
        }
        if (is_pdf_paper(path)) {
            paper->held_papers = true;
            return lacks_tex(source, "a PDF file");
        }
    }
    naming_tally(path, &source->passed_over);
    return STEP_AGAIN;
}
