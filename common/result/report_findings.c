/* What a run found, as against how it went. */
#include "common/result/report.h"

#include "common/result/page.h"

#include <math.h>
#include <stdlib.h>

enum {
    TOP_COLUMNS = 25,
    PROBLEMS_SHOWN = 100, /* of each severity */
    CLASSES_SHOWN = 60,
    /* The chief reads alone, so of a larger journal it takes this much, in even slices. */
    SAMPLE_BYTES = 256 << 20,
    SAMPLE_SLICES = 64,
};

typedef struct {
    Span name;
    double sum;
    uint64_t documents;
} Column;

typedef struct {
    Column *columns;
    size_t count;
    bool labels;
    uint64_t rows;
    RowRoom room;
} Sums;

static bool add_row(void *context, const Item *item, Position position, Error *error) {
    (void)position, (void)error;
    Sums *sums = context;
    if (item->kind != ITEM_ROW)
        return true;
    Row row = item_row(item, &sums->room);
    for (size_t at = 0; at < row.size && row.columns[at] < sums->count; at++) {
        sums->columns[row.columns[at]].sum += sums->labels ? 1 : row_value(&row, at);
        sums->columns[row.columns[at]].documents++;
    }
    sums->rows++;
    return true;
}

static bool sum_columns(Sums *sums, const Rows *rows, Error *error) {
    uint64_t stride = rows->order->journal_bytes / SAMPLE_BYTES + 1;
    uint64_t slices = stride > 1 ? SAMPLE_SLICES * stride : 1;
    bool good = true;
    for (uint64_t slice = 0; good && slice < slices; slice += stride)
        good = order_visit(rows->order, rows->journals, (Slice){slice, slices}, add_row, sums,
                           rows->pulse, error);
    row_room_free(&sums->room);
    return good;
}

static int by_sum(const void *first, const void *second) {
    const Column *a = first, *b = second;
    if (fabs(a->sum) != fabs(b->sum))
        return fabs(a->sum) < fabs(b->sum) ? 1 : -1;
    return span_compare(a->name, b->name);
}

static void add_columns(Buffer *page, const Sums *sums) {
    page_start_table(page, sums->labels ? "<Label|Documents|<" : "<Term|Total|Documents|<");
    for (const Column *column = sums->columns;
         column < sums->columns + LESSER(sums->count, TOP_COLUMNS); column++) {
        buffer_add(page, SPAN("<tr><td class=text>"));
        page_add_text(page, column->name);
        if (column->sum < 0 || column->sum > 0x1p53 || column->sum != floor(column->sum))
            buffer_format(page, "<td>%.6g", column->sum);
        else if (!sums->labels)
            buffer_format(page, "<td>%s", count_figure((uint64_t)column->sum).text);
        buffer_format(page, "<td>%s<td class=bar>", count_figure(column->documents).text);
        page_add_bar(page, "busy", fabs(column->sum) / GREATER(fabs(sums->columns->sum), 1e-300));
    }
    buffer_add(page, SPAN("</table>\n"));
}

bool report_add_top_columns(Buffer *page, const Rows *rows, Span names, bool labels, Error *error) {
    ARRAY(Column) columns = {0};
    while (names.size)
        ARRAY_PUSH(columns, (Column){.name = span_cut(&names, '\n')});
    if (columns.count == 0)
        return true;
    Sums sums = {columns.items, columns.count, .labels = labels};
    bool good = sum_columns(&sums, rows, error);
    sums.count = 0;
    for (size_t at = 0; at < columns.count; at++)
        if (columns.items[at].documents)
            columns.items[sums.count++] = columns.items[at];
    qsort(columns.items, sums.count, sizeof *columns.items, by_sum);
    char *note = memory_format("%s of %s occur in %s%s document%s.%s",
                               count_figure(sums.count).text, count_figure(columns.count).text,
                               sums.rows < rows->order->totals.rows ? "an even sample of " : "",
                               count_figure(sums.rows).text, plural(sums.rows),
                               labels ? "" : " Totals are before --weight.");
    page_add_heading(page, labels ? "Labels" : "Top terms", note);
    if (sums.count)
        add_columns(page, &sums);
    free(note);
    free(columns.items);
    return good;
}

typedef struct {
    Buffer errors, warnings;
    uint64_t error_count, warning_count, errors_wanted;
} Problems;

static void add_problem(Problems *problems, bool is_error, Span name, Span text) {
    if (++*(is_error ? &problems->error_count : &problems->warning_count) > PROBLEMS_SHOWN)
        return;
    Buffer *rows = is_error ? &problems->errors : &problems->warnings;
    buffer_format(rows, "<tr><td class=left>%s<td class=text>", is_error ? "error" : "warning");
    page_add_text(rows, name);
    buffer_add(rows, SPAN("<td class=text>"));
    page_add_text(rows, text);
    buffer_add_byte(rows, '\n');
}

static bool visit_problem(void *context, const Item *item, Position position, Error *error) {
    (void)position, (void)error;
    Problems *problems = context;
    add_problem(problems, item->kind == ITEM_ERROR, item->name, item->problem);
    return problems->error_count < problems->errors_wanted ||
           problems->warning_count < PROBLEMS_SHOWN;
}

bool report_add_problems(Buffer *page, const Rows *rows, Span warnings, Error *error) {
    const Totals *totals = &rows->order->totals;
    Problems problems = {.errors_wanted = LESSER(totals->errors, PROBLEMS_SHOWN)};
    for (Cursor in = {warnings, false}; in.rest.size;) {
        Span name = get_span(&in);
        add_problem(&problems, false, name, get_span(&in));
    }
    uint64_t all_warnings = problems.warning_count + totals->warnings;
    bool good = order_visit_problems(rows->order, rows->journals, visit_problem, &problems,
                                     rows->pulse, error);
    char *note = memory_format(
        "%s error%s (input that was not read whole) and %s warning%s.%s",
        count_figure(totals->errors).text, plural(totals->errors), count_figure(all_warnings).text,
        plural(all_warnings),
        GREATER(totals->errors, all_warnings) > PROBLEMS_SHOWN ? " These are the first." : "");
    page_add_heading(page, "Problems", note);
    if (totals->errors + all_warnings) {
        page_start_table(page, "<Severity|<Name|<Problem");
        buffer_add(page, buffer_span(&problems.errors));
        buffer_add(page, buffer_span(&problems.warnings));
        buffer_add(page, SPAN("</table>\n"));
    }
    free(note);
    buffer_free(&problems.errors);
    buffer_free(&problems.warnings);
    return good;
}

static void add_class(Buffer *page, const Evaluation *evaluation, size_t number) {
    Span name = name_set_at(&evaluation->classes, number);
    buffer_add(page, SPAN("<th>"));
    page_add_text(page, name.size ? name : SPAN("(none)"));
}

static void add_confusion_row(Buffer *page, const Evaluation *evaluation, size_t truth,
                              size_t shown) {
    const uint64_t *counts = evaluation->counts + truth * name_set_count(&evaluation->classes);
    ClassScores scores = evaluation_scores(evaluation, truth);
    buffer_add(page, SPAN("<tr>"));
    add_class(page, evaluation, truth);
    for (size_t predicted = 0; predicted < shown; predicted++) {
        if (counts[predicted] == 0) {
            buffer_add(page, SPAN("<td>"));
            continue;
        }
        /* The root lets a few confusions show beside a full diagonal. */
        buffer_format(page, "<td style=\"background:rgba(%s,%.2f)\">%s",
                      predicted == truth ? "42,111,201" : "240,160,48",
                      0.6 * sqrt((double)counts[predicted] / (double)scores.documents),
                      count_figure(counts[predicted]).text);
    }
    buffer_format(page, "<td>%.3f<td>%.3f<td>%.3f\n", scores.precision, scores.recall, scores.f1);
}

void report_add_confusions(Buffer *page, const Evaluation *evaluation) {
    size_t count = name_set_count(&evaluation->classes), shown = LESSER(count, CLASSES_SHOWN);
    uint64_t right = 0, all = 0;
    for (size_t at = 0; at < count * count; at++) {
        all += evaluation->counts[at];
        right += at % (count + 1) ? 0 : evaluation->counts[at];
    }
    if (all == 0)
        return;
    char *note = memory_format(
        "A row for each true class, a column for each predicted one. %s of %s are right: an "
        "accuracy of %.1f%%.%s",
        count_figure(right).text, count_figure(all).text, 100.0 * (double)right / (double)all,
        shown < count ? " Only the first classes are shown." : "");
    page_add_heading(page, "Confusion matrix", note);
    free(note);
    buffer_add(page, SPAN("<div class=scroll><table class=matrix><thead><tr><th>"));
    for (size_t predicted = 0; predicted < shown; predicted++)
        add_class(page, evaluation, predicted);
    buffer_add(page, SPAN("<th>Precision<th>Recall<th>F1<tbody>\n"));
    for (size_t truth = 0; truth < shown; truth++)
        add_confusion_row(page, evaluation, truth, shown);
    buffer_add(page, SPAN("</table></div>\n"));
}
